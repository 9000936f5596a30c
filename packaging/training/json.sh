# Records in JSON, as a stream and as one document.
set -e
jq -nc 'range(8000) | {id: ., name: "user \(. * 7919 % 1009) é", active: (. % 3 != 0), score: (. * 37 % 1000 / 10),
  tags: [range(. % 4) | "t\(.)"], address: {city: (["Oslo", "Lima", "Pune"][. % 3]), zip: (. % 977 | tostring)}}' >lines
jq -s . lines >all

jq -r 'select(.active and .score > 40) | [.id, .name, .address.city] | @csv' lines | tail -1
jq -c '.score |= floor | del(.address.zip) | .tags += ["seen"] | with_entries(select(.value != false))' lines | wc -c
jq -c 'group_by(.address.city) | map({city: .[0].address.city, mean: (map(.score) | add / length)})' all
jq -c 'reduce .[] as {$name, $score} ({}; .[$name] += $score) | to_entries | sort_by(-.value) | .[:2]' all
jq -c '[.[].tags[]] | unique, (map(ascii_upcase) | join(",") | split(",") | length)' all
jq '[.[] | .name | select(test("[0-9]{3}")) | sub("user (?<n>\\d+)"; "#\(.n)")] | length' all
jq '[.. | numbers] | max, ([paths] | length)' all
jq -S 'def twice(f): f | f; map(try (if .id % 5 == 0 then error("no") else .score | twice(. + 1) end) catch null)' all | wc -l
