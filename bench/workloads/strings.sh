# Takes paths apart and sorts them into kinds.
sources=0 names=
for ((i = 0; i < 40000; i++)); do
  file="/srv/project$((i % 13))/module_$i.v$((i % 3)).txt"
  base=${file##*/}
  stem=${base%%.*}
  case $base in
    *.v0.*) sources=$((sources + ${#stem})) ;;
    *7.v?.txt) names+=${stem//_/-} ;;
  esac
done
echo "$sources ${#names}"
