# shellcheck shell=bash disable=all
# Gives a sandbox some of every kind of state.
count=42 long=$(printf 'long text %.0s' 1 2 3); longer=$long; longer+=' and more'
declare -ir fixed=7; declare -x shared=$long; declare -n other=count; declare -l quiet; unset IFS
list=(a "$long" [70]=c [9223372036854775807]=last); declare -A table=([one]=1 [two]="$long" ['a b']=)
shopt -s expand_aliases extglob; set -o pipefail
alias greet='echo hello'
f() { greet "$1" at $LINENO; [[ $1 == +(w|o)* ]] && echo matched; }
g() { cat <<END
here $count
END
}
export -f g; enable -n times
trap 'echo usr1' USR1; trap '' HUP
mkdir -p d/e /tmp/gone; printf 'bytes\0\377' > d/binary; ln d/binary d/hard; cp d/binary copy; ln -s d/binary link
mkfifo pipe; chmod 640 copy; touch -d 2001-02-03 copy; rmdir /tmp/gone; rm /usr/bin/factor
pushd d > /dev/null; umask 027; history -s earlier; set -- -ab 'two words'; getopts ab letter
RANDOM=5; sleep 90; false | true
