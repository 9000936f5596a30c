#!/bin/bash
# As root. The submission's file is read with the submission's rights, or a link to the answer would pass.
if [[ -x /usr/sbin/runuser ]]; then
  runuser -u user -- timeout 5 head -c 1000 count.txt > /root/got
else
  cat count.txt > /root/got
fi
diff /root/answer /root/got
