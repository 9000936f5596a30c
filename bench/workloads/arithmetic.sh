# Euclid's algorithm on every pair below 250.
coprime=0
for ((x = 1; x < 250; x++)); do
  for ((y = 1; y < 250; y++)); do
    a=$x b=$y
    while ((b != 0)); do ((rest = a % b, a = b, b = rest)); done
    if ((a == 1)); then coprime=$((coprime + 1)); fi
  done
done
echo "$coprime"
