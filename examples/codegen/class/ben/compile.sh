#!/bin/bash
# Bug: registers are not saved around a call.
sed 's/saved = held < REGISTERS ? held : REGISTERS/saved = 0/' compiler.c | cc -x c -o compiler -
