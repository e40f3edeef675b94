#!/usr/bin/env bash
# Checks your parser on the course's visible cases, as your instructor's run will.
#
#     bash check.sh FOLDER
#
# FOLDER is what you will hand in, with its run.sh; a zip of it will do too. It is not changed.
set -eu

fail() {
    echo "check.sh: $1" >&2
    exit 2
}

[ $# = 1 ] || fail "give the folder or zip that you will hand in: bash check.sh FOLDER"
[ "$(uname -sm)" = "Linux x86_64" ] || fail "this kit needs x86-64 Linux; on Windows, use WSL"
kit=$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")/cminus-kit
[ -d "$kit/suite" ] || fail "$kit is missing; unzip the whole kit, and leave check.sh in it"

# The program runs from a copy, since the kit may have lost its run bits or be read-only.
copy=$(mktemp -d)
trap 'rm -rf -- "$copy"' EXIT
for file in "$kit"/bin/* "$kit"/lib/*; do
    if [ -f "$file" ]; then install -m 700 -- "$file" "$copy"; fi
done
program=("$copy/cminus-grade")
for loader in "$copy"/ld-*; do
    if [ -f "$loader" ]; then program=("$loader" --library-path "$copy" "${program[@]}"); fi
done

out=$kit/report
[ -w "$kit" ] || out=$(mktemp -d)
"${program[@]}" check-kit --kit "$kit" --out "$out" -- "$1"
