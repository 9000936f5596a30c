// Scripts aimed at what WebAssembly does differently: its call stack, its pauses, its address space and its C library.
const raw = String.raw;
const deep = { depth: 20_000 };

export const portCases = [
  { name: "a function that never stops calling itself", script: "f() { f; }; f" },
  { name: "functions, far deeper than the engine's stack", script: "f() { f; }; f", limits: deep },
  { name: "substitutions, far deeper than the engine's stack", script: "f() { echo $(f); }; f", limits: deep },
  { name: "eval, far deeper than the engine's stack", script: `x='eval "$x"'; eval "$x"`, limits: deep },
  { name: "shells inside shells", script: "echo 'bash again' >again; bash again", limits: { depth: 3000 } },
  { name: "commands that run commands", script: "$(printf 'env command %.0s' {1..300}) echo end" },
  { name: "a builtin that runs itself", script: "$(printf 'builtin %.0s' {1..3000}) echo end" },
  { name: "a variable whose value names itself", script: "x=x; echo $((x))" },
  { name: "a pause at the bottom of a deep stack", script: "f() { if (($1)); then f $(($1 - 1)); else seq 3 | cat; fi; }; f 990" },
  { name: "deep awk calls", script: "awk 'function f(n) { return n ? f(n - 1) + 1 : 0 } BEGIN { print f(50000) }'" },
  { name: "deep awk syntax", script: `awk "BEGIN { print $(printf '(%.0s' {1..9000})1$(printf ')%.0s' {1..9000}) }"` },
  { name: "deep jq values", script: "jq -n 'reduce range(50000) as $i (0; [.]) | [. == ., (flatten | length), (tojson | length)]'" },
  { name: "deep jq syntax", script: `jq -nc "$(printf '(%.0s' {1..9000})1$(printf ')%.0s' {1..9000})"` },
  { name: "deep bc syntax", script: `bc <<<"$(printf '(%.0s' {1..9000})1$(printf ')%.0s' {1..9000})"` },
  { name: "deep test syntax", script: `test $(printf '( %.0s' {1..9000}) a $(printf ') %.0s' {1..9000}); echo $?` },
  { name: "deep find syntax", script: `find . $(printf '( %.0s' {1..9000}) -true $(printf ') %.0s' {1..9000})` },
  { name: "a deep regular expression", script: `grep -cE "$(printf '(%.0s' {1..900})a$(printf ')*%.0s' {1..900})" <<<a` },
  { name: "a deep glob", script: `shopt -s extglob; p=$(printf '@(%.0s' {1..2000})a$(printf ')%.0s' {1..2000}); [[ a == $p ]]` },
  { name: "as many tasks as are allowed, and one more", script: "while :; do sleep 9 & done" },
  {
    name: "pauses after a signal has been caught",
    script: "(trap 'seq 30000 | tail -1' EXIT; kill $BASHPID); timeout 1 sleep 2 || seq 30000 | wc -l; yes | head -1",
  },
  {
    name: "pauses after an error has been caught",
    script: `for i in {1..40}; do awk 'BEGIN { 1 / 0 }'; awk '{{'; jq -n '[['; eval 'if'; done 2>&1 | sort | uniq -c`,
  },
  { name: "a string longer than the address space", script: "printf -v x %2147483647s; echo ${#x}" },
  { name: "counts beyond 32 bits", script: "x=abc; echo ${x:4294967297} ${x:0:4294967297}; seq 3 | head -n 4294967297 | cut -c 1-4294967296" },
  { name: "a file beyond 32 bits", script: "truncate -s 4294967297 f; wc -c f" },
  {
    name: "large strings and lists",
    script: `seq 200000 >f; mapfile -t a <f; x="\${a[*]}"; y=\${x// /--}; echo \${#y}; sort -r f | tr '\\n' , | sed s/,/--/g | cut -d- -f3`,
  },
  { name: "long sorted listings", script: "touch $(seq 300 | rev); for n in *; do declare v$n; done; ls -r | cksum; tree | cksum; declare -p | wc -l" },
  {
    name: "the digits of x86's long double",
    script: raw`printf '%.30f %.25g %a %.2A %#.0a %a %.20a\n' 0.1 1e400 0.1 15.999 1 0 3
      seq -f %.25f 0.1 0.1 0.4; seq -f %a 0.1 0.7 1; seq 1e19 1e19 3e19; seq -f %.21e 1e-4000 1 1
      numfmt --format %.18f 0.1; numfmt --from=si --to=iec --round=up 1.1K 0.3M 1.001G; numfmt --from=si 1.1K 2.3M 8.2G
      printf '%s\n' 1e4000 0x1p3 1e5000 1.00000000000000000001 1 nan | sort -gs`,
  },
  {
    name: "named time zones",
    script: `for TZ in Europe/Dublin America/Sao_Paulo Africa/Casablanca Australia/Lord_Howe Asia/Calcutta No/Such; do
      for year in 1890 1945 1996 2018 2030 2100; do TZ=$TZ date -d "$year-07-15 UTC" '+%c %Z %z'; done; done`,
  },
];
