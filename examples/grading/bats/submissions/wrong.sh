#!/bin/bash
# Counts every order.
tail -n +2 "$1" | wc -l
