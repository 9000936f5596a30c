#!/bin/bash
# The checker step: prints the name of each point earned. The right count and report come on stdin, which the
# submission never sees. It uses only builtins, since a submission could have replaced any file in /usr/bin.
read -r count
mapfile -t wanted
got=()
[[ -f out/report.txt ]] && mapfile -t got < out/report.txt

declare -A missing
for line in "${wanted[@]}"; do missing[$line]=1; done
for line in "${got[@]}"; do [[ $line ]] && missing[$line]=0; done
[[ ${#got[@]} == "${#wanted[@]}" && ${missing[*]} != *1* ]] && echo totals
[[ ${got[*]} == "${wanted[*]}" ]] && echo order
[[ -f out/count.txt && $(< out/count.txt) == "$count" ]] && echo count
[[ -f orders.csv && $(< orders.csv) == "$(< "$FIXTURE/orders.csv")" ]] && echo input-kept
shopt -s dotglob
left=(*)
[[ ${left[*]} == 'orders.csv out' ]] && echo tidy
exit 0
