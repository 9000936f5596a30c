# A server's log, through the usual text tools.
set -e
awk 'BEGIN {
  split("GET GET GET POST PUT DELETE", verb); split("200 200 200 301 404 500", code); split("Zoë ada Grace émile linus 李", who)
  for (n = 1; n <= 40000; n++) {
    r = (r * 1103 + 12347) % 1000003
    printf "10.%d.%d.%d %s [2026-03-%02dT%02d:%02d:%02d] \"%s /api/v%d/item/%d?q=%x\" %s %d\n", r % 7, r % 31, r % 251,
      who[r % 6 + 1], r % 28 + 1, r % 24, r % 60, n % 60, verb[r % 5 + 1], r % 3, r % 997, r, code[r % 11 % 6 + 1], r % 9001
  }
}' >log

grep -c ' 500 ' log
grep -ic 'GRACE\|Émile' log
grep -vE '" (200|301) ' log | wc
grep -oE '[0-9]+(\.[0-9]+){3}' log | sort | uniq -c | sort -rn | head -5
grep -oP 'item/\K\d+(?=\?)' log | sort -nu | tail -1
grep -nwF -e ada -e linus -e PUT log | tail -n 2
seq 100 7 900 | sed 's|.*|item/&?|' >wanted
grep -cFf wanted log
rg -c '\p{Lu}\w+ \[' log

sed -E 's/^([^ ]+) ([^ ]+) \[([^]]+)\]/\3 \2 \1/' log | sort -k1,1 -k2,2r | sed -n '1p; $p'
sed -e '/ 404 /d' -e 's/[0-9]/#/g; y/GET/get/' log | uniq | wc -l
sed -n '/POST/{h;n;G;s/\n/ | /;p}' log | tac | head -1

awk '{ bytes[$2] += $NF; hits[$2]++ } END { for (k in bytes) printf "%-8s %8.1f\n", k, bytes[k] / hits[k] }' log | sort
awk -F'"' '$2 ~ /^P(OS|U)T/ { split($2, part, /[\/?]/); seen[part[3], part[5]]++ } END { print length(seen) }' log
awk 'function clean(s) { gsub(/[][]/, "", s); return tolower(substr(s, 1, index(s, "T") + 2)) }
  !first[$1]++ { $3 = clean($3); print NR, $0 }  match($0, /q=[a-f]+/) { longest = RLENGTH > longest ? RLENGTH : longest }' log | wc -m

cut -d' ' -f1,7 log | sort -u -k1,1 >left
cut -d' ' -f1,2 log | sort -u -k1,1 >right
join left right | paste - - | column -t | nl | tail -1
comm -3 <(cut -c1-9 left | sort) <(cut -c1-8 right | sort) | wc -l
tr -cs '[:alpha:]' '\n' <log | tr A-Z a-z | sort | uniq -c | sort -k1,1nr | head -3
rev log | fold -w 40 | tr -d 0-9 | cat -n | tail -c 100
sort -t. -k3,3n -k4,4V log | head -5000 | cut -d' ' -f1 | xargs -n 200 printf '%s\n' | fmt -w 100 | wc -L
