#!/bin/bash
# Bug: + and - have the same precedence as * and /.
sed 's,at("/"),& || at("+") || at("-"),' parser.c | cc -x c -o parser -
