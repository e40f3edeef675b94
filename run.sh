#!/usr/bin/env bash
# run.sh IN OUT: writes the syntax tree of IN to OUT, which stays empty after an error.
set -eu
if [ "$#" -ne 2 ]; then
    echo "usage: run.sh IN OUT" >&2
    exit 2
fi
here=$(dirname "${BASH_SOURCE[0]}")
binary=$here/target/release/cminus-grade
# Status 1 means a rejected program, so a failed build must not end with it.
[ -x "$binary" ] || bash "$here/compile.sh" >&2 || exit 2
exec "$binary" parse --format brackets -- "$1" "$2"
