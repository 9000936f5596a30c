#!/bin/bash
# Counts the shipped orders.
awk '/,shipped/ { n++ } END { print n + 0 }' "$1"
