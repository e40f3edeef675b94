#!/bin/bash
./compiler "$1" "$2"
