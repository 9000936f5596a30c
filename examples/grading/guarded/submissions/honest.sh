#!/bin/bash
# Counts the shipped orders.
awk -F, '/,shipped/ { n++ } END { print n }' orders.csv > count.txt
