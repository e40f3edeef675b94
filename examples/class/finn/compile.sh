#!/bin/bash
# Bug: prints [return-stmt [;]] for a return with no value. It is in a file of its own, so that
# --locate has a line to point to.
cc -o parser parser.c
