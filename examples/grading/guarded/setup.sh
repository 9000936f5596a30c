#!/bin/bash
# As root: works out the answer before the submission can change the orders, and keeps it where only root can look.
grep -c ',shipped' orders.csv > /root/answer
