#!/bin/bash
cc -o parser parser.c
