#!/bin/bash
cc -o compiler compiler.c
