#!/bin/bash
# Bug: prints [return-stmt [;]] for a return with no value.
sed 's/) return result;/) return add(result, node(";"));/' parser.c | cc -x c -o parser -
