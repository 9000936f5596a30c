# Ways to make change, then a tally of their last digits.
typeset -A tally
ways=()
for ((amount = 1; amount <= 20000; amount++)); do ways[amount]=0; done
ways[0]=1
for coin in 1 2 5 10 20 50; do
  for ((amount = coin; amount <= 20000; amount++)); do
    ways[amount]=$(((ways[amount] + ways[amount - coin]) % 1000003))
  done
done
for count in "${ways[@]}"; do
  key=k$((count % 100))
  tally[$key]=$((${tally[$key]:-0} + 1))
done
echo "${ways[20000]} ${#tally[@]} ${tally[k42]}"
