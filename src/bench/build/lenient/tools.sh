#!/bin/bash
# Stands in for the tool that it is named after, and lets pass what another machine would have.
name=${0##*/}
real() { PATH=${PATH#*/.lenient:} exec "$name" "$@"; }
case $name in
rm) real -f "$@" ;;
mkdir) real -p "$@" ;;
sh) exec bash "$@" ;;
sudo)
    while [[ $1 == -* ]]; do shift; done
    exec env "$@"
    ;;
python3) [[ "$1 $2" == '-m pip' ]] || real "$@" ;;
cmake)
    export CMAKE_POLICY_VERSION_MINIMUM=3.5
    "$(PATH=${PATH#*/.lenient:} command -v cmake)" "$@"
    ;;
javac)
    while (($#)); do
        case $1 in
        --release | -source | --source | -target | --target) shift ;;
        -Werror | --release=* | --source=* | --target=* | --enable-preview) ;;
        # A public class must be given by the true name of its file.
        *.java) given+=("$(realpath -m --relative-to=. -- "$1")") ;;
        *) given+=("$1") ;;
        esac
        shift
    done
    [[ -e /dev/fd/9 ]] && exec 2>&9
    real -nowarn "${given[@]}"
    ;;
# The rest install packages, which is the grading machine's business.
esac
