#!/bin/bash
# Bug: spins forever on an unclosed comment.
sed '/unclosed comment/d' parser.c | cc -x c -o parser -
