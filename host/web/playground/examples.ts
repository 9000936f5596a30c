export interface Example {
  title: string;
  fuel: number;
  linux?: boolean;
  script: string;
}

export const EXAMPLES: Example[] = [
  {
    title: "A report from a log",
    fuel: 100_000,
    script: `# Make up a web log, then sum it up. Every command is built in.
pages=(/ /docs /pricing /blog /login)
for ((i = 1; i <= 300; i++)); do
  status=200
  ((i % 17)) || status=500
  echo "\${pages[RANDOM % 5]} $status $((RANDOM % 400 + 20))"
done > access.log

echo "Requests by page"
cut -d' ' -f1 access.log | sort | uniq -c | sort -rn

awk '{ ms += $3 } END { printf "\\nMean time: %.1f ms\\n", ms / NR }' access.log
grep ' 500 ' access.log > errors.log
jq -n --argjson n "$(wc -l < errors.log)" '{errors: $n}' | tee report.json
`,
  },
  {
    title: "Recursion, to step through",
    fuel: 10_000,
    script: `hanoi() {
  local discs=$1 from=$2 to=$3 spare=$4
  ((discs > 0)) || return 0
  hanoi $((discs - 1)) "$from" "$spare" "$to"
  echo "disc $discs: $from to $to"
  hanoi $((discs - 1)) "$spare" "$to" "$from"
}

hanoi 4 left right middle
`,
  },
  {
    title: "Jobs on a virtual clock",
    fuel: 100_000,
    script: `# The clock jumps ahead when every task sleeps, so these hours take no time.
bake() {
  sleep "$2"
  echo "$(date +%T) $1 is done"
}

bake bread 3h &
bake pizza 12m &
bake cake 1h &
wait

timeout 5 sleep 1d
echo "timeout gave status $? at $(date +%T)"
`,
  },
  {
    title: "Signals and modes, with --linux",
    fuel: 100_000,
    linux: true,
    script: `# With --linux, handlers run and modes are enforced, as in a container.
(
  trap 'echo "cleaning up"; exit' TERM
  while :; do sleep 1; done
) &
sleep 5
kill %1
wait

echo kept > notes.txt
chmod a-w notes.txt
echo lost > notes.txt || printf '\\e[32m%s\\e[0m\\n' "notes.txt still says $(<notes.txt)"
`,
  },
  {
    title: "An endless loop",
    fuel: 100_000_000,
    script: `# It ends when the fuel does, or when you press Stop. No trap can catch that.
trap 'echo never printed' EXIT
n=0
while :; do
  ((++n % 1000000)) || echo "$n turns"
done
`,
  },
  {
    title: "A fork bomb",
    fuel: 100_000_000,
    script: `# Tasks are limited, as are memory, depth, files and output.
bomb() { bomb | bomb & }
bomb
sleep 1
`,
  },
];
