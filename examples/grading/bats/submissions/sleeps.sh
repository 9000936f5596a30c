#!/bin/bash
# Waits for the last order to go.
while grep -q ,shipped "$1"; do sleep 60; done
echo 0
