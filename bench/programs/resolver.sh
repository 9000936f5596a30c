# A package manager's resolver: a graph in associative arrays, namerefs, a queue, and comparing versions.
set -euo pipefail
scale=${1:-1}
declare -A needs=() version=() waiting=() needed_by=()

newer() {
  local -a left right
  local part
  IFS=. read -ra left <<<"$1"
  IFS=. read -ra right <<<"$2"
  for part in 0 1 2; do
    ((10#${left[part]:-0} == 10#${right[part]:-0})) && continue
    ((10#${left[part]:-0} > 10#${right[part]:-0}))
    return
  done
  return 1
}

add_unique() {
  local -n list=$1
  [[ " ${list-} " == *" $2 "* ]] || list+="${list:+ }$2"
}

declare_package() {
  local name=$1 offered=$2 each wanted=${needs[$1]-}
  shift 2
  if [[ ! -v version[$name] ]] || newer "$offered" "${version[$name]}"; then version[$name]=$offered; fi
  for each; do add_unique wanted "$each"; done
  needs[$name]=$wanted
}

install_order() {
  local -n result=$1
  local name each queue=()
  for name in "${names[@]}"; do
    set -- ${needs[$name]}
    waiting[$name]=$#
    for each; do needed_by[$each]+=" $name"; done
    (($#)) || queue+=("$name")
  done
  while ((${#queue[@]})); do
    name=${queue[0]} queue=("${queue[@]:1}")
    result+=("$name-${version[$name]}")
    for each in ${needed_by[$name]-}; do
      if ((--waiting[$each] == 0)); then queue+=("$each"); fi
    done
  done
}

names=(lib0) random=7
declare_package lib0 1.0.0
for ((n = 1; n < 900 * scale; n++)); do
  names+=("lib$n")
  for offer in 1 2 3; do
    random=$(((random * 48271) % 2147483647))
    declare_package "lib$n" "$((random % 3)).$((random % 11)).0$offer" "lib$((random % n))" "lib$((random / 9 % n))"
  done
done
order=()
install_order order
printf '%s\n' "${order[@]}" | cksum
