# A compiler for arithmetic: a lexer, a recursive-descent parser that emits stack code, and a machine that runs it.
scale=${1:-1}

lex() {
  local rest=$1
  tokens=()
  while [[ -n $rest ]]; do
    case $rest in
      ' '*) rest=${rest# } ;;
      [0-9]*) tokens+=("number:${rest%%[!0-9]*}"); rest=${rest#"${tokens[-1]#number:}"} ;;
      [a-z]*) [[ $rest =~ ^[a-z_]+ ]]; tokens+=("name:$BASH_REMATCH"); rest=${rest:${#BASH_REMATCH}} ;;
      *) tokens+=("mark:${rest:0:1}"); rest=${rest:1} ;;
    esac
  done
  tokens+=(end:)
}

advance() { kind=${tokens[at]%%:*} text=${tokens[at]#*:}; at=$((at + 1)); }
emit() { code[${#code[@]}]="$*"; }

parse_factor() {
  case $kind:$text in
    number:*) emit push "$text" ;;
    name:*) emit load "$text" ;;
    'mark:(') advance; parse_sum ;;
    *) echo "unexpected $text" >&2; return 1 ;;
  esac
  advance
}

parse_product() {
  parse_factor || return
  while [ "$text" = '*' ]; do advance; parse_factor || return; emit multiply; done
}

parse_sum() {
  local operation
  parse_product || return
  while [ "$text" = + ] || [ "$text" = - ]; do
    if [ "$text" = + ]; then operation=add; else operation=subtract; fi
    advance
    parse_product || return
    emit "$operation"
  done
}

do_push() { stack[++depth]=$1; }
do_load() { stack[++depth]=${!1}; }
do_add() { ((depth--, stack[depth] += stack[depth + 1])); }
do_subtract() { ((depth--, stack[depth] -= stack[depth + 1])); }
do_multiply() { ((depth--, stack[depth] = stack[depth] * stack[depth + 1] % 10007)); }

execute() {
  local instruction
  depth=0 stack=()
  for instruction in "${code[@]}"; do do_$instruction; done
}

total=0
for ((round = 1; round <= 250 * scale; round++)); do
  width=$((round % 17)) height=$((round % 29))
  lex "($round + width) * (height - 3 * (width + 12)) + 77 * height * (1 + ($((round * 7)) - width))"
  at=0 code=()
  advance
  parse_sum && execute
  total=$(((total * 5 + stack[1]) % 1000003))
done
echo "$total"
