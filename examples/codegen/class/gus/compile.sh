#!/bin/bash
# Bug: only eight parameters have places of their own.
sed 's/8 + 4L \* i;/8 + 4L * (i < 8 ? i : 7);/' compiler.c | cc -x c -o compiler -
