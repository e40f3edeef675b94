#!/bin/bash
./parser $1 $2
