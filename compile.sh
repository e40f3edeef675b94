#!/usr/bin/env bash
# Builds the bundled parser, as the handout's compile.sh does for a student's.
set -eu
cd "$(dirname "${BASH_SOURCE[0]}")"
exec cargo build --release --locked --package cminus-grade --target-dir target
