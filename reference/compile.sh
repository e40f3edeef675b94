#!/bin/sh
# Builds the reference parser into target/, beside this script.
set -eu
CDPATH='' cd -- "$(dirname -- "$0")"
exec cargo build --release --locked --package cminus-reference --target-dir target
