# One long stream through the text tools.
seq 400000 | awk '{ print "host" $1 % 97, $1 * 7 % 1009, "/page/" $1 }' | grep -v '3$' | sed 's|/page/|#|' |
  cut -d' ' -f1,2 | sort | uniq -c | sort -k1,1nr -k2 | tail -3
