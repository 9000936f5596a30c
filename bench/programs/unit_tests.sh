# A test framework: it finds its tests by name, runs each in a subshell with set-up and traps, and reports in TAP.
scale=${1:-1}

fail() {
  echo "# ${FUNCNAME[2]}, line ${BASH_LINENO[1]}: $*"
  exit 1
}
assert_equal() { [[ $1 == "$2" ]] || fail "expected $(printf %q "$1"), got $(printf %q "$2")"; }
assert_status() { ((status == $1)) || fail "status $status"; }
assert_line() { [[ ${lines[$1]} == $2 ]] || fail "line $1 is ${lines[$1]}"; }

run() {
  local flags=$-
  set +e
  output=$("$@" 2>&1)
  status=$?
  [[ $flags != *e* ]] || set -e
  mapfile -t lines <<<"$output"
}

trim() {
  local text=${1#"${1%%[![:space:]]*}"}
  printf '%s\n' "${text%"${text##*[![:space:]]}"}"
}
join_by() { local IFS=$1; shift; echo "$*"; }
count_to() { local n; for ((n = 1; n <= $1; n++)); do echo "item $n"; done; return $(($1 % 2)); }

set_up() { scratch=scratch.$1; echo "$1" >"$scratch"; }
tear_down() { rm -f "$scratch"; }

for ((n = 1; n <= 120 * scale; n++)); do
  eval "test_case_$n() {
    assert_equal 'a  $n' \"\$(trim '   a  $n  ')\"
    assert_equal 'x,y,$n' \"\$(join_by , x y \"\$(<\"\$scratch\")\")\"
    run count_to $((n % 9 + 2))
    assert_line 1 'item [0-9]'
    assert_status $((n % 2))
  }"
done

number=0
for name in $(declare -F | while read -r _ _ name; do [[ $name == test_case_* ]] && echo "$name"; done); do
  report=$(
    set -e
    trap tear_down EXIT
    set_up "${name##*_}"
    "$name"
  )
  if (($? == 0)); then echo "ok $((++number)) $name"; else printf 'not ok %d %s\n%s\n' $((++number)) "$name" "$report"; fi
done | cksum
