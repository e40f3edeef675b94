#!/bin/bash
# Bug: a negative condition counts as false.
sed 's/"bnez /"bgtz /' compiler.c | cc -x c -o compiler -
