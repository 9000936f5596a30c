sqlite3 d.db 'pragma journal_mode=wal; create table t(n); create virtual table f using fts5(text)'
for n in 1 2 3; do sqlite3 -cmd '.timeout 20000' d.db "insert into t values($n)" & done; wait
python3 - <<'END'
import sqlite3, subprocess
db = sqlite3.connect("d.db", isolation_level=None)
db.execute("begin immediate"); db.execute("insert into t values(10)")
for sql in "select sum(n) from t", "insert into t values(5)":
    done = subprocess.run(["sqlite3", "d.db", sql], capture_output=True)
    print(done.stdout, done.stderr)
db.execute("commit")
print(subprocess.check_output(["sqlite3", "d.db", "select sum(n) from t"]))
db.create_function("twice", 1, lambda n: 2 * n)
print(db.execute("select twice(max(n)), json_group_array(n) is not null, sqrt(16) from t").fetchall())
END
sqlite3 d.db "insert into f values('a quick fox')" "select * from f('fox')" '.tables' '.once |tr a-z A-Z' "select 'piped'" \
  '.mode box' "select 1.0 / 3 as third, printf('%.3f', 2.5) as p, 1e100 as big" 'pragma integrity_check'
TZ=Asia/Tokyo sqlite3 :memory: "select datetime(0, 'unixepoch', 'localtime')"
echo 'select nope;' | sqlite3 2>&1; echo $?
