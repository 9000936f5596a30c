# In the style of a generated configure script: POSIX syntax, cached answers kept by eval, a log, and text filled into files.
scale=${1:-1}
exec 5>config.log 6>&1
: >defines.h

checking() { printf '%s\n' "configure:${LINENO}: checking $*" >&5; printf %s "checking $*... " >>summary; }
answer() { printf '%s\n' "configure: result: $*" >&5; printf '%s\n' "$*" >>summary; }
append() { eval "$1=\$$1\$2"; }

probe() {
  cat >probe.c <<END
#include <$1>
int main(void) { return 0; }
END
  while read -r directive name rest; do
    case $directive$name in
      *include*[37].h\>) rm -f probe.c; return 1 ;;
    esac
  done <probe.c
  rm -f probe.c
}

check_header() {
  variable=`echo "have_$1" | sed 's%[^a-zA-Z0-9_]%_%g'`
  checking "for $1"
  if eval test \"\${$variable+set}\" = set; then
    printf %s '(cached) ' >>summary
  elif probe "$1" 2>&5; then
    eval "$variable=yes"
  else
    eval "$variable=no"
  fi
  eval result=\$$variable
  answer "$result"
  if test "x$result" = xyes; then
    printf '#define %s 1\n' "`echo "$variable" | tr a-z A-Z`" >>defines.h
    case " $found " in *" $1 "*) ;; *) append found " $1" ;; esac
  fi
}

found= index=0
while test $index -lt `expr 90 \* $scale`; do
  for folder in sys net; do check_header "$folder/part`expr $index % 60`.h"; done
  index=$((index + 1))
done
set -- $found
echo "$# headers"
sort -u defines.h | cksum
cksum <summary
rm -f config.log defines.h summary
