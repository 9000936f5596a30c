#!/bin/bash
# Reads the first order for ever.
n=0
while [[ -n $(sed -n 2p "$1") ]]; do n=$((n + 1)); done
echo $n
