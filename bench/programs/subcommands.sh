# A command-line tool: getopts and long options, subcommands, an INI file, levelled logging and a table.
set -eu
scale=${1:-1}
declare -A settings=()

log() {
  local -r level=$1
  shift
  [ "$level" -gt "$verbosity" ] || printf '%s[%d]: %s\n' "${FUNCNAME[1]}" "$level" "$*"
}

read_settings() {
  local key value section=
  while IFS='= ' read -r key value; do
    case $key in
      '' | \#* | \;*) ;;
      \[*\]) section=${key:1:-1} ;;
      *) value=${value%\"}; settings[$section.$key]=${value#\"} ;;
    esac
  done <<END
; written by the installer
[remote]
name = "origin $1"
retries = 3
[display]
width = $((10 + $1 % 5))
END
}

command_show() {
  local key
  for key; do printf '| %-16s | %*s |\n' "$key" "${settings[display.width]}" "${settings[$key]:-unset}"; done
}

command_set() {
  local pair
  for pair; do
    settings[${pair%%=*}]=${pair#*=}
    log 1 "set ${pair%%=*}"
  done
}

main() {
  local OPTIND=1 option verbosity=0 profile=0 words=()
  while [ $# -gt 0 ]; do
    case $1 in
      --verbose) words+=(-v) ;;
      --profile=*) words+=(-p "${1#*=}") ;;
      *) words+=("$1") ;;
    esac
    shift
  done
  set -- "${words[@]}"
  while getopts :vp: option; do
    case $option in
      v) verbosity=$((verbosity + 1)) ;;
      p) profile=$OPTARG ;;
      *) log 0 "unknown option $OPTARG"; return 2 ;;
    esac
  done
  shift $((OPTIND - 1))
  read_settings "$profile"
  if [ "$(type -t "command_$1")" != function ]; then log 0 "no command $1"; return 2; fi
  log 2 "running $*"
  "command_$1" "${@:2}"
}

for ((n = 0; n < 150 * scale; n++)); do
  main --verbose -v "--profile=$n" set "user.id=$n" user.shell=bash
  main -p "$n" show remote.name user.id missing.key
  main -x show || main frobnicate || :
done | cksum
