#!/bin/bash
# Bug: writes "syntax error" into OUT, which must stay empty.
sed 's/exit(1);/fputs("syntax error", out); &/' parser.c | cc -x c -o parser -
