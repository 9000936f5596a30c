#compdef fuelsh
# The subcommands and the options are read from `fuelsh --help`. Anything else is a file.
local -a names
if [[ $PREFIX == -* ]]; then
  names=(${(f)"$(${~words[1]} --help | sed -En 's/^  (--[a-z-]+)( [^ ]+)? +(.*)/\1:\3/p')"})
  _describe option names
  return
fi
if ((CURRENT == 2)); then
  names=(${(f)"$(${~words[1]} --help | sed -En 's/^ +fuelsh ([a-z]+) .*  (.*)/\1:\2/p')"})
  _describe subcommand names
fi
_files
