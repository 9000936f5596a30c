# A Markdown renderer: it reads lines, keeps a state, and rewrites spans with patterns and regular expressions.
scale=${1:-1}

sample() {
  local n
  for ((n = 1; n <= $1; n++)); do
    printf '%s\n' "## Section $n: fish & chips" '' "Some *plain* text with \`code <$n>\` and a [link](page$n.html)," \
      "which goes on for **two** lines — naïvely." '' "- first of $n" '- second, *stressed*' '' '```' "if (a < $n) b();" '```'
  done
}

escape() { span=${1//&/\&amp;}; span=${span//</\&lt;}; span=${span//>/\&gt;}; }

wrap_pairs() {
  local mark=$1 tag=$2 before inside
  while [[ $span == *"$mark"*"$mark"* ]]; do
    before=${span%%"$mark"*} span=${span#*"$mark"}
    inside=${span%%"$mark"*}
    span="$before<$tag>$inside</$tag>${span#*"$mark"}"
  done
}

inline() {
  local link='(.*)\[([^]]+)\]\(([^)]+)\)(.*)'
  escape "$1"
  wrap_pairs '`' code
  wrap_pairs '**' strong
  wrap_pairs '*' em
  while [[ $span =~ $link ]]; do
    span="${BASH_REMATCH[1]}<a href=\"${BASH_REMATCH[3]}\">${BASH_REMATCH[2]}</a>${BASH_REMATCH[4]}"
  done
}

enter() {
  [[ $block != "$1" ]] || return 0
  [[ -z $block ]] || echo "</$block>"
  block=$1
  [[ -z $block ]] || echo "<$block>"
}

render() {
  local line block='' marks anchor
  while IFS= read -r line; do
    if [[ $line == '```'* ]]; then
      if [[ $block == pre ]]; then enter ''; else enter pre; fi
      continue
    fi
    case $block:$line in
      pre:*) escape "$line"; echo "$span" ;;
      *:) enter '' ;;
      *:'#'*)
        marks=${line%% *} anchor=${line#* }
        anchor=${anchor,,}
        inline "${line#* }"
        printf '<h%d id="%s">%s</h%d>\n' "${#marks}" "${anchor//[^a-z0-9]/-}" "$span" "${#marks}"
        ;;
      *:'- '*) enter ul; inline "${line:2}"; echo "<li>$span</li>" ;;
      *) enter p; inline "$line"; echo "$span" ;;
    esac
  done
  enter ''
}

sample $((400 * scale)) | render | cksum
