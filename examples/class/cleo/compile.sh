#!/bin/bash
# Bug: prints func-declaration for fun-declaration.
sed 's/fun-declaration/func-declaration/' parser.c | cc -x c -o parser -
