# What people type: many short commands over a tree of small files, with the shell's less common constructs between them.
set -eo pipefail
shopt -s extglob globstar nullglob
trap 'echo "failed at $LINENO" >&2' ERR

for ((round = 0; round < 300; round++)); do
  folder=work/part_$((round % 12))/item_$round
  mkdir -p "$folder"/{src,out}
  cat >"$folder/src/settings.ini" <<END
name = item $round
made = $(date -u -d "@$((round * 86400))" +%F)
size = $(expr $round \* 3)
END
  printf '%s\n' {a..e}{1..3} | tee "$folder/src/list.txt" | head -n 4 >"$folder/out/first.txt"
  cp "$folder"/src/*.ini "$folder/out" && sed -i 's/item/thing/' "$folder/out/settings.ini"
  diff -q "$folder"/{src,out}/settings.ini >/dev/null || mv "$folder/out/settings.ini"{,.new}
  (cd "$folder" && ls -l src | wc -l && test -s src/list.txt) >/dev/null &
  wait $!
done

declare -A sizes
for ((pass = 0; pass < 20; pass++)); do
  for file in work/**/+([a-z]).@(ini|new); do
    while IFS=' =' read -r key value; do
      case $key in
        name) title=${value^^} title=${title// /_} ;;
        made) [[ $value =~ ^([0-9]{4})-([0-9]{2}) ]] && month=$((10#${BASH_REMATCH[2]})) ;;
        size) ((sizes[$month] += value, 1)) ;;
      esac
    done <"$file"
    mapfile -t lines <"$file"
    printf -v summary '%-12.12s %03d %q' "$title" "${#lines[@]}" "${lines[*]:1:2}"
    read -ra words <<<"${summary%%\\*} $(basename "$file" .ini) $(dirname "${file#work/}")"
    set -- -v -n "${words[-1]}"
    OPTIND=1
    while getopts vn: option; do eval "option_$option=\${OPTARG:-yes}"; done
  done
  find work -name '*.txt' -size -2 -print0 | xargs -0 grep -l c2 | wc -l
done
for month in "${!sizes[@]}"; do echo "$month ${sizes[$month]}"; done | sort -n | tail -1
sh -c 'n=0; while [ $n -lt 20000 ]; do n=$((n + 1)); case $n in *00) echo "${n%00}" ;; esac; done' | tail -1
rm -r work
