#!/bin/bash
# Bug: only five parameters have places of their own.
sed 's/8 + 4L \* i;/8 + 4L * (i < 5 ? i : 4);/' compiler.c | cc -x c -o compiler -
