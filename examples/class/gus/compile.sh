#!/bin/bash
# Bug: the arguments of a call come out in reverse order.
sed 's/add(list, expression());/Node *a = expression(); a->next = list->first; list->first = a;/' parser.c | cc -x c -o parser -
