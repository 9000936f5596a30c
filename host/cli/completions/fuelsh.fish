# The subcommands and the options are read from `fuelsh --help`. Anything else is a file.
fuelsh --help | string replace -rf '^ +fuelsh ([a-z]+) .*  (.*)' '$1 $2' | while read -l name meaning
    complete -c fuelsh -n __fish_use_subcommand -a $name -d $meaning
end
fuelsh --help | string replace -rf '^  --([a-z-]+)(?: \S+)? +(.*)' '$1 $2' | while read -l name meaning
    complete -c fuelsh -l $name -d $meaning
end
