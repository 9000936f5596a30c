# Many small pipelines and substitutions, as ordinary scripts have.
total=0
for ((i = 0; i < 300; i++)); do
  name=$(echo "user$i:x:$((1000 + i))" | cut -d: -f1 | tr a-z A-Z)
  total=$((total + $(echo "$name" | wc -c)))
done
echo "$total"
