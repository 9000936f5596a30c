import asyncio
import io
import json
import re
import subprocess
import tarfile
from concurrent.futures import ThreadPoolExecutor

import pytest

import fuelsh
from fuelsh import SourceEntry

BEFORE = r"""
mkdir -p /repo/src /repo/was_folder /repo/.git && cd /repo
seq 100 > src/numbers; printf 'no newline' > src/open; printf 'a\r\nb\r\n' > crlf; printf '\0\1\2' > binary
echo x > 'with space'; echo x > é; echo x > script; echo x > gone; : > empty; echo x > was_folder/f; echo x > was_file
echo x > becomes_link; ln -s gone link; printf '\351\n' > latin1; echo x > one; ln one two
"""
AFTER = r"""
sed -i 's/^5.$/changed/' src/numbers; echo ' now' >> src/open; printf 'a\r\nc\r\n' > crlf; printf '\0\3' >> binary
echo y >> 'with space'; echo y > é; chmod +x script; rm gone empty; : > new_empty; echo y > $'new\tname'
rm -r was_folder was_file becomes_link link; echo y > was_folder; mkdir was_file; echo y > was_file/f
ln -s crlf becomes_link; ln -s src link; printf '\350\n' >> latin1; echo y >> one; echo y > .git/index
"""


def git(folder, *args, stdin=b""):
    command = ["git", "-c", "safe.directory=*", "-C", folder, *args]
    return subprocess.run(command, input=stdin, capture_output=True, check=True).stdout


def unpack(tar, folder):
    folder.mkdir(exist_ok=True)
    subprocess.run(["tar", "-x", "--exclude=.git", "-C", folder], input=tar, check=True)
    git(folder, "init", "-q")
    git(folder, "add", "-A")


def test_a_session_keeps_its_shell_and_cuts_long_output():
    box = fuelsh.Session()
    assert box.run("cd /tmp; v=1; sleep 5 &").jobs == 1
    result = box.run("seq 100000; wait; echo $v $PWD")
    assert result.stdout.startswith("1\n2\n") and result.stdout.endswith("100000\n1 /tmp\n")
    assert len(result.stdout) <= 65536 and json.loads(result.to_json())["dropped"] == result.dropped > 500000
    assert box.run("seq 100000", truncate_output=False).trap.kind == "output"
    assert box.fork().run("sleep 1 &").jobs == 1
    assert fuelsh.Session.restore(box.snapshot()).run("sleep 1 & echo $v").jobs == 1


def test_a_job_and_a_flag_can_truncate(command):
    job = {"script": "seq 1000; echo end", "limits": {"output": 100}}
    for result in (next(fuelsh.batch([{**job, "truncate_output": True}])),
                   next(fuelsh.batch([job], truncate_output=True)),
                   json.loads(command("batch", "--truncate-output", stdin=json.dumps(job).encode()))):
        assert result["status"] == 0 and result["stdout"].endswith("1000\nend\n") and result["dropped"] > 3000
    assert command("--truncate-output", "--max-output", "100", "-c", job["script"]).endswith(b"1000\nend\n")


def test_the_description_and_the_text_say_what_is_so():
    box = fuelsh.Session(allow_net=["https://api.example/v1/"], cwd="/srv", fuel=10**5)
    box.command("ticket", lambda call: "")
    box.run("rm /usr/bin/sed")
    words = box.describe().split()
    assert {"grep", "ticket", "https://api.example/v1/", "/srv.", "64"} <= set(words) and "sed" not in words
    assert box.run("true").to_text() == "[no output]\n"
    assert box.run(r"printf 'a\377'; gcc").to_text() == (
        "a\ufffd\n[stderr]\nbash: gcc: command not found\n"
        "[unsupported in this sandbox: gcc: unknown command]\n[exit status 127]\n")
    assert "stopped by the sandbox (fuel)" in box.run("while :; do :; done").to_text()


def test_edit_file(box):
    box.write_file("f", "aaa\r\nb\r\nb\r\n", mode=0o755)
    for old, why in [("z", "not there"), ("b", "more than once"), ("aa", "more than once"), ("", "empty")]:
        with pytest.raises(fuelsh.Error, match=why):
            box.edit_file("f", old, "x")
    assert box.edit_file("f", "a\nb", "a\nc\nb") == 1
    assert box.edit_file("f", "b", "bb", replace_all=True) == 2
    assert (box.read_file("f"), box.stat("f").mode) == (b"aaa\r\nc\r\nbb\r\nbb\r\n", 0o755)


def test_the_patch_is_the_one_that_git_makes_and_applies(box, tmp_path):
    assert box.run(BEFORE).stderr == ""
    base = box.fork()
    assert box.run(AFTER).stderr == ""
    patch = box.diff(base, "/repo").encode(errors="surrogateescape")
    unpack(base.export("/repo"), tmp_path / "patched")
    unpack(box.export("/repo"), tmp_path / "exported")
    earlier = git(tmp_path / "patched", "write-tree").strip()
    git(tmp_path / "patched", "apply", stdin=patch)
    git(tmp_path / "patched", "add", "-A")
    assert git(tmp_path / "patched", "write-tree") == git(tmp_path / "exported", "write-tree")
    gits = git(tmp_path / "patched", "diff", "--cached", "--binary", "--full-index", "--no-renames", earlier)
    assert sorted(patch.split(b"diff --git")) == sorted(gits.split(b"diff --git"))
    changes = box.changes(base, "src")
    assert changes == fuelsh.Changes([], ["/repo/src/numbers", "/repo/src/open"], [])
    assert {"/repo/.git/index", "/repo/was_file/"} <= set(box.changes(base).created)
    with pytest.raises(fuelsh.Error, match="/nowhere"):
        box.diff(base, "/nowhere")


def test_the_export_is_a_root_without_our_commands(box):
    deep = "/tmp/" + "d" * 200 + "/é"
    box.run(f"mkdir -p {deep}; echo x > {deep}/f; ln {deep}/f /tmp/hard; mkfifo /tmp/p; chmod 4750 /tmp/hard")
    stream = io.BytesIO()
    box.export_to(stream)
    assert stream.getvalue() == box.export()
    members = {member.name: member for member in tarfile.open(fileobj=io.BytesIO(box.export()))}
    assert (members["tmp"].mode, members["tmp"].uid, members["home/user"].uid) == (0o1777, 0, 1000)
    assert (members["tmp/hard"].linkname, members["tmp/hard"].mode) == (deep[1:] + "/f", 0o4750)
    assert members["tmp/p"].isfifo() and members["bin"].linkname == "usr/bin"
    assert not [name for name in members if name.startswith(("usr/bin/", "dev/"))]


def listing(path):
    if path == "":
        return [SourceEntry(str(number), "directory") for number in range(100)]
    return [SourceEntry("f", size=len(path) + 3), SourceEntry("link", "symlink", target="f")]


def test_a_source_is_read_only_where_it_is_needed():
    asked = []
    source = fuelsh.FileSource(lambda path: asked.append(path) or listing(path),
                               lambda path: asked.append(path) or path + "\n", "overlay")
    base = fuelsh.Session(mounts={"/repo": source})

    def episode(box):
        box.run("echo more >> /repo/7/f; cat /repo/8/f")
        return box.diff(base, "/repo")

    with ThreadPoolExecutor(4) as pool:
        patches = set(pool.map(episode, [base.fork() for _ in range(8)]))
    assert len(patches) == 1 and patches.pop().endswith("+++ b/7/f\n@@ -1 +1,2 @@\n 7/f\n+more\n")
    assert next(fuelsh.batch([{"script": "cat /repo/7/f"}], mounts={"/repo": source}))["stdout"] == "7/f\n"
    assert sorted(asked) == ["", "7", "7/f", "8", "8/f"]


def test_a_source_may_be_async():
    async def read(path):
        await asyncio.sleep(0.01)
        return path + "\n"

    box = fuelsh.Sandbox(mounts={"/repo": fuelsh.FileSource(listing, read)})
    assert box.run("cat /repo/1/f").stdout == "1/f\n"
    assert asyncio.run(box.run_async("cat /repo/2/f")).stdout == "2/f\n"
    assert box.read_file("/repo/3/f") == b"3/f\n"


@pytest.mark.parametrize("entries, contents, why", [
    ([SourceEntry("f", size=9)], "x", "gave 1 bytes, and had listed 9"),
    ([SourceEntry("f")], None, "expected str or bytes"),
    ([SourceEntry("../f")], "", "'../f' is not a file's name"),
    ([SourceEntry("f"), SourceEntry("f")], "", "listed twice"),
    (["f"], "", "SourceEntry objects, not str"),
])
def test_a_faulty_source_is_an_error_of_the_host(entries, contents, why):
    box = fuelsh.Session(mounts={"/repo": fuelsh.FileSource(lambda path: entries, lambda path: contents)})
    with pytest.raises(fuelsh.Error, match=why):
        box.run("v=1; cat /repo/f")
    assert box.run("echo $v").stdout == "1\n"


def test_the_samples_of_the_guide(root):
    samples = re.findall(r"```python\n(.*?)```", (root / "docs/agents.md").read_text(), re.DOTALL)
    assert len(samples) > 1
    for sample in samples:
        exec(sample, {})
