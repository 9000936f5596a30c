#!/usr/bin/env bats
# The submission is to print how many orders in its file have been shipped.
# Descriptor 3 is closed for it, or bats would wait for any child that it leaves behind.

@test "a file with no orders" {
  head -1 orders.csv > none.csv
  bash submission.sh none.csv > out 3>&-
  [ "$(cat out)" = 0 ]
}

@test "the day's orders" {
  bash submission.sh orders.csv > out 3>&-
  [ "$(cat out)" = "$(grep -c ,shipped orders.csv)" ]
}
