#!/bin/bash
# Bug: a global is labelled with its bare name, which may be an instruction.
sed 's/_g_%s/%s/' compiler.c | cc -x c -o compiler -
