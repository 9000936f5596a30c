# shellcheck shell=bash disable=all
# Prints what setup.sh made.
echo "${PIPESTATUS[*]}" "$@" $SECONDS $RANDOM $other "${IFS-unset}"; getopts ab letter; echo $letter
declare -p count long longer fixed shared other quiet list table
f world; bash -c g; declare -F; alias; trap; enable -n; shopt -q extglob && [[ -o pipefail ]] && echo options
dirs; umask; history; hash -t mkfifo; type factor 2> /dev/null || echo no factor
stat -c '%n %F %a %h %s' * ../*; od -An -c hard; readlink ../link; date -r ../copy +%F
