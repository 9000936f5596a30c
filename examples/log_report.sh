#!/usr/bin/env bash
# Makes up a web server's log and reports on it. Try: fuelsh profile examples/log_report.sh
set -euo pipefail

requests=${1:-2000}
declare -A bytes_sent=()

make_log() {
  local pages=(/ /about /cart /login /search /items/{1..40}) statuses=(200 200 200 200 200 304 404 500) i
  for ((i = 0; i < requests; i++)); do
    echo "10.0.0.$((RANDOM % 50)) ${pages[RANDOM % 45]} ${statuses[RANDOM % 8]} $((RANDOM % 9000))"
  done
}

section_of() {
  local path=${1#/}
  echo "/${path%%/*}"
}

add_up_traffic() {
  local page size section
  while read -r _ page _ size; do
    section=$(section_of "$page")
    ((bytes_sent[$section] += size, 1))
  done
}

top() {
  sort | uniq -c | sort -rn | sed 3q
}

report() {
  echo 'Busiest clients:'
  cut -d' ' -f1 "$1" | top
  echo 'Pages that fail:'
  awk '$3 >= 500 { print $2 }' "$1" | top
  echo 'Traffic:'
  for section in "${!bytes_sent[@]}"; do
    printf '%7d KiB %s\n' $((bytes_sent[$section] / 1024)) "$section"
  done | sort -rn
}

log=$(mktemp)
make_log > "$log"
if [[ ! -s $log ]]; then
  echo 'the log is empty' >&2
  exit 1
fi
add_up_traffic < "$log"
report "$log"
rm "$log"
