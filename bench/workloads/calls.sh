# The towers of Hanoi.
moves=0
function move {
  typeset discs=$1 from=$2 to=$3 spare=$4
  if [ "$discs" -eq 0 ]; then return; fi
  move $((discs - 1)) "$from" "$spare" "$to"
  moves=$((moves + 1))
  move $((discs - 1)) "$spare" "$to" "$from"
}
move 15 left right middle
echo "$moves"
