#!/bin/bash
# Bug: an array parameter is passed on by its own address.
sed 's/storage == PARAMETER) emit/storage == PARAMETER \&\& at("[")) emit/' compiler.c | cc -x c -o compiler -
