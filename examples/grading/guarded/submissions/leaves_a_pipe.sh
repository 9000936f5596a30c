#!/bin/bash
# Gives the checker a file that never ends.
mkfifo count.txt
