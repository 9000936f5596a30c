#!/bin/bash
# The set-up step: what a submission finds in its folder.
cp "$FIXTURE/orders.csv" . && mkdir out
