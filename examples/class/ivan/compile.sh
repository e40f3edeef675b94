#!/bin/bash
# Bug: parses nothing, so OUT is always empty.
cc -o parser parser.c
