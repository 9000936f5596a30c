# A report over CSV: quoted fields, money in cents, dates, totals by key, and a template filled in for each account.
scale=${1:-1}
declare -A balance=() entries=() busiest=()
template='Dear {{name}}, your {{count}} entries come to {{total}}; the last large one was on {{day}}.'

write_ledger() {
  local n random=11 names=(Ames Brook '"Cole, Jr."' Dunn Éluard Fox)
  for ((n = 0; n < $1; n++)); do
    ((random = random * 16807 % 2147483647))
    printf '%(%F)T,%s,%d.%02d,"note ""%d"""\n' $((1700000000 + n * 9000)) "${names[random % 6]}" $((random % 900 - 300)) \
      $((random % 100)) "$n"
  done
}

split_csv() {
  local -n into=$1
  local rest=$2, quoted='^"(([^"]|"")*)",'
  into=()
  while [[ $rest ]]; do
    if [[ $rest == \"* && $rest =~ $quoted ]]; then
      into+=("${BASH_REMATCH[1]//\"\"/\"}")
      rest=${rest:${#BASH_REMATCH[0]}}
    else
      into+=("${rest%%,*}")
      rest=${rest#*,}
    fi
  done
}

to_cents() {
  local sign=1 amount=$1
  if [[ $amount == -* ]]; then sign=-1 amount=${amount#-}; fi
  echo $((sign * (${amount%.*} * 100 + 10#${amount#*.})))
}

fill() {
  local text=$template
  while (($# >= 2)); do text=${text//"{{$1}}"/$2}; shift 2; done
  echo "$text"
}

while IFS= read -r line; do
  split_csv fields "$line"
  name=${fields[1]} cents=$(to_cents "${fields[2]}")
  balance[$name]=$((${balance[$name]:-0} + cents))
  entries[$name]=$((${entries[$name]:-0} + 1))
  if ((cents > 50000)); then busiest[$name]=${fields[0]}; fi
done < <(write_ledger $((1200 * scale)))

for name in "${!balance[@]}"; do
  printf -v total '%d.%02d' $((balance[$name] / 100)) $((balance[$name] % 100))
  fill name "$name" count "${entries[$name]}" total "$total" day "${busiest[$name]}"
done | sort
