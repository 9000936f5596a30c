# A framework of modules: many small files are written, sourced through a search path, and called through hooks.
scale=${1:-1}
root=$(mktemp -d)
trap 'rm -r "$root"' EXIT
mkdir "$root/core" "$root/extra"
declare -A loaded=()
hooks=()

write_module() {
  cat >"$root/$1/$2.sh" <<END
# The module $2.
$3
$2::describe() {
  local -a parts=("\${BASH_SOURCE[0]##*/}" "\$@")
  if [[ \${#parts[@]} -gt 3 && -z \${TERSE:-} ]]; then printf '%s\n' "\${parts[@]}" | sort | head -n 3; else echo "\${parts[*]}"; fi
}
$2::clean() {
  local file
  for file in "\${1:?}"/*.$2; do [ -e "\$file" ] && rm -- "\$file"; done
}
$2::on_event() {
  case \$1 in
    start | resume) seen_$2=\$((\${seen_$2:-0} + 1)) ;;
    stop) trail+=\${seen_$2:-0} ;;
    *) return 1 ;;
  esac
}
hooks+=($2::on_event)
END
}

import() {
  local name folder
  for name; do
    [[ -z ${loaded[$name]-} ]] || continue
    for folder in "$root"/*/; do
      if [[ -r $folder$name.sh ]]; then loaded[$name]=1; source "$folder$name.sh"; continue 2; fi
    done
    echo "no module $name" >&2
    return 1
  done
}

announce() {
  local hook
  for hook in "${hooks[@]}"; do declare -F "$hook" >/dev/null && "$hook" "$@"; done
}

write_module core base0 ''
for ((n = 1; n < 100 * scale; n++)); do write_module extra "base$n" "import base$((n / 2)) base$((n / 3))"; done
for ((n = 100 * scale - 1; n > 0; n--)); do import "base$n"; done
for ((n = 0; n < 25; n++)); do
  for event in start pause resume stop; do announce "$event"; done
done
base7::describe one two
cksum <<<"$trail"
