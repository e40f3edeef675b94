#!/bin/sh
# Usage: run.sh IN OUT. Writes the syntax tree of IN to OUT, or nothing if IN is not C-.
set -eu
here=$(dirname -- "$0")
parser=$here/target/release/cminus-reference
if [ ! -x "$parser" ]; then
    echo "cminus-reference is not built: run $here/compile.sh first" >&2
    exit 2
fi
exec "$parser" "$@"
