# shellcheck shell=bash
# The subcommands and the options are read from `fuelsh --help`. Anything else is a file.
_fuelsh() {
  local pattern
  if [[ $2 == -* ]]; then
    pattern='s/^  (--[a-z-]+).*/\1/p'
  elif ((COMP_CWORD == 1)); then
    pattern='s/^ +fuelsh ([a-z]+) .*/\1/p'
  else
    return 0
  fi
  mapfile -t COMPREPLY < <(
    compgen -W "$("${1/#~\//$HOME/}" --help | sed -En "$pattern" | sort -u)" -- "$2"
    compgen -f -- "$2"
  )
}
complete -o default -o filenames -F _fuelsh fuelsh
