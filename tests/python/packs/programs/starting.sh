# A start from the image cannot be told from a real one.
cat >show.py <<'END'
import os, signal, site, sys, time
print(sys.argv, sys.orig_argv, sys.executable, sys.flags, globals().get("__file__"), site.USER_SITE)
print([folder for folder in sys.path if "-packages" not in folder], time.tzname, time.localtime(0).tm_hour)
print([(f.name, f.mode, f.encoding, f.errors, f.line_buffering, f.write_through) for f in (sys.stdin, sys.stdout, sys.stderr)])
print([signal.getsignal(number) for number in (1, 2, 13)], os.environ.get("X"), os.getenvb(b"X"), sys.prefix)
END
python3 show.py a 'b c' $'\xff'
X=é python3 ./show.py
python3.11 -m show -x
/usr/bin/python3 -c "$(<show.py)" -c
python3 - a <show.py
python3 <show.py
python3 -u -B -I show.py
mkdir app; cp show.py app/__main__.py; python3 app; (cd app; python3 .)
PYTHONPATH=lib:/opt/x: python3 show.py
TZ=Asia/Tokyo python3 show.py
LANG=C python3 show.py
(trap '' HUP INT; python3 show.py)
PYTHONHASHSEED=7 python3 -c 'print(hash("a"), {"a", "b", "c", "d"})'
python3 -c 'import sys; print(sys.stdin)' <&-
python3 missing.py 2>&1; echo $?
python3 -c 2>&1; echo $?

# What a program leaves behind is finalised, wherever it is.
python3 -c 'import os
class Last:
    def __del__(self): print("finalised")
last = Last(); last.cycle = last
os.file = open("kept", "w"); os.file.write("flushed\n")'; cat kept

site=$(python3 -m site --user-site); mkdir -p "$site" extra; echo "$PWD/extra" >"$site/extra.pth"; echo 'x = 5' >extra/mine.py
python3 -c 'import mine; print(mine.x)'
python3 -m venv --without-pip env && env/bin/python show.py

# Even in what a module that was never changed holds.
python3 -c '
import abc, codecs, os
os.environ.held, abc.abstractmethod.held = open("one", "w"), open("two", "w")
codecs.__all__.append(open("three", "w"))
for file in os.environ.held, abc.abstractmethod.held, codecs.__all__[-1]:
    file.write(file.name + "\n")'
cat one two three
