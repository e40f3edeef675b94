#!/bin/bash
# Bug: + and - group to the right.
sed 's/left, term()/left, additive()/' parser.c | cc -x c -o parser -
