#!/bin/bash
# Bug: does not build, because parser.c lacks a semicolon.
cc -o parser parser.c
