python3 - <<'END'
import bz2, datetime, fcntl, lzma, mmap, os, pathlib, shelve, shutil, stat, sys, tempfile, zoneinfo

path = pathlib.Path("a/b/c.txt")
path.parent.mkdir(parents=True)
path.write_text("hello")
os.symlink("b/c.txt", "a/link"); os.link(path, "a/hard"); os.utime(path, (1, 2)); path.chmod(0o640)
print(os.readlink("a/link"), stat.filemode(path.stat().st_mode), path.stat().st_nlink, path.stat().st_mtime)
print(sorted((root, sorted(names)) for root, _, names in os.walk("a")), shutil.copy2(path, "copy"))
with open(path, "r+b") as file, mmap.mmap(file.fileno(), 0) as mapped:
    mapped[0] = ord("J")
    fcntl.flock(file, fcntl.LOCK_EX)
print(path.read_text())
for action in (lambda: open("a"), lambda: os.rmdir("a"), lambda: open("copy/x"), lambda: open("copy", "x"), lambda: os.read(99, 1)):
    try: action()
    except OSError as error: print(error)
os.mkdir("unsearchable", 0o600); print(os.listdir("unsearchable"))
pathlib.Path(os.__file__).with_name("missing").unlink(missing_ok=True)
shutil.rmtree("a")
with tempfile.TemporaryFile() as file:
    sys.stdout.flush(); kept = os.dup(1); os.dup2(file.fileno(), 1)
    os.system("echo caught"); os.dup2(kept, 1); file.seek(0)
    print(file.read())
with shelve.open("shelf") as shelf: shelf["k"] = {1: 2}
with shelve.open("shelf") as shelf: print(dict(shelf))
for module, name in (bz2, "t.bz2"), (lzma, "t.xz"):
    with module.open(name, "wt") as file: file.write("packed\n")
print(datetime.datetime(2024, 7, 1, tzinfo=zoneinfo.ZoneInfo("Europe/Paris")), sys.maxsize, sys.platform)
END
bzip2 -dc t.bz2; xz -dc t.xz
