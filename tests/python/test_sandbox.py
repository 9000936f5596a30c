"""Options, results, files, variables, programs, forks and snapshots."""
import copy
import json
import pickle
from datetime import datetime, timezone
from pathlib import Path

import pytest

import fuelsh

FOREVER = "while :; do :; done"


def test_a_result_is_what_the_command_gives(command):
    script = "f() { echo hi; printf '\\xff' >&2; nonesuch; " + FOREVER + "; }; f"
    result = fuelsh.Sandbox(fuel=10**5).run(script)
    expected = json.loads(command("batch", "--fuel", "100k", "-", stdin=json.dumps({"script": script}).encode()))
    del expected["id"]
    assert json.loads(result.to_json()) == expected
    assert (result.status, result.stdout, result.fuel) == (125, "hi\n", 10**5)
    assert result.peak_memory == expected["peak_memory"]
    assert (result.trap.kind, result.trap.line, result.trap.stack) == ("fuel", 1, (fuelsh.StackFrame("f", 1),))
    assert [gap.command for gap in result.unsupported] == ["nonesuch"]
    assert pickle.loads(pickle.dumps(result)) == result


def test_state_lasts_between_runs_and_through_a_trap(box):
    box.run("x=1; f() { echo $x; }; mkdir d; cd d; echo kept > k")
    assert box.run(FOREVER, fuel=1000).trap.kind == "fuel"
    assert box.run("f; cat k").stdout == "1\nkept\n"
    assert box.cwd == "/home/user/d"
    box.reset_shell()
    assert box.run('echo "[$x]"; cat d/k').stdout == "[]\nkept\n"


def test_bytes_survive_every_way_in_and_out(box):
    data = bytes(range(256))
    assert box.run("cat", stdin=data).stdout_bytes == data
    box.write_file("f", bytearray(data))
    assert box.run(b"cp f \xff").status == 0
    assert [entry.name for entry in box.list_directory()] == ["f", "\udcff"]
    assert box.read_file("\udcff") == data
    assert box.run("printf 'é\\xff'").stdout == "é\ufffd"
    with pytest.raises(fuelsh.Error, match="cannot list"):
        box.list_directory(b"\xfe")


def test_options_shape_the_sandbox():
    box = fuelsh.Sandbox(
        env={"A": "b", "N": 3}, cwd=Path("/work/here"), user="ada", hostname="lab", files={"empty/": "", "x": b"1"},
        epoch=datetime(2030, 5, 6, tzinfo=timezone.utc), seed=None,
    )
    assert box.run("echo $A $N $PWD $(whoami) $HOSTNAME $(date +%F); ls").stdout == (
        "b 3 /work/here ada lab 2030-05-06\nempty\nx\n"
    )
    draws = [fuelsh.Sandbox(seed=seed).run("echo $RANDOM $RANDOM").stdout for seed in (1, 1, 2)]
    assert draws[0] == draws[1] != draws[2]


def test_run_options(box):
    assert box.run('echo "$0" "$@"', name="tool", args=["a b", 2, Path("p")]).stdout == "tool a b 2 p\n"
    assert box.run("echo 1; echo 2 >&2; echo 3", merge_output=True).stdout == "1\n2\n3\n"
    assert box.run("[ -t 1 ] && ! [ -t 0 ]", terminals=[1]).status == 0
    assert box.run("", from_stdin=True, stdin="echo piped\n").stdout == "piped\n"
    result = box.run("false; echo reached", shell_options={"errexit": True})
    assert (result.status, result.stdout, result.exited) == (1, "", True)


@pytest.mark.parametrize("limit, value, script, kind", [
    ("fuel", "1k", FOREVER, "fuel"),
    ("memory", "1M", "x=a; while :; do x=$x$x; done", "memory"),
    ("max_output", 10, "seq 100", "output"),
    ("timeout", 0.01, FOREVER, "timeout"),
    ("max_depth", 5, "f() { (($1)) && f $(($1 - 1)); }; f 9", "depth"),
    ("max_tasks", 2, "cat | cat | cat | cat", "tasks"),
    ("max_files", 2, "touch a b c", "files"),
])
def test_each_limit_holds_for_a_sandbox_and_for_a_run(limit, value, script, kind):
    assert fuelsh.Sandbox(**{limit: value}).run(script).trap.kind == kind
    assert fuelsh.Sandbox().run(script, **{limit: value}).trap.kind == kind


def test_a_runs_limit_leaves_the_sandboxs_others_and_later_runs_alone():
    box = fuelsh.Sandbox(fuel=5000)
    assert box.run(FOREVER, memory="1M").fuel == 5000
    assert box.run(FOREVER, fuel=1e4).fuel == 10_000
    assert box.run(FOREVER).fuel == 5000
    assert "--max-script" in box.run("echo long", max_script=3).stderr


@pytest.mark.parametrize("options, error, message", [
    ({"fule": 1}, TypeError, "'fule'"),
    ({"fuel": -1}, ValueError, "fuel: '-1' is not"),
    ({"fuel": True}, ValueError, "fuel: 'True' is not"),
    ({"memory": "lots"}, ValueError, "memory: 'lots' is not"),
    ({"seed": 2**64}, ValueError, "seed: "),
    ({"files": {"a": 1}}, TypeError, "expected str or bytes, not int"),
    ({"files": 10}, TypeError, "max_files"),
    ({"env": ["A=b"]}, TypeError, "env takes a dict"),
    ({"env": {"A=": "b"}}, fuelsh.Error, "environment variable"),
    ({"allow_net": "https://example.com"}, TypeError, "takes a list"),
    ({"mounts": {"/m": "/no/such/folder"}}, fuelsh.Error, "/no/such/folder"),
    ({"transport": object()}, TypeError, "resolve"),
])
def test_a_bad_option_is_named(options, error, message):
    with pytest.raises(error, match=message):
        fuelsh.Sandbox(**options)


@pytest.mark.parametrize("script, options, error", [
    (None, {}, TypeError),
    ("", {"args": "abc"}, TypeError),
    ("", {"args": ["\0"]}, fuelsh.Error),
    ("", {"stdin": 5}, TypeError),
    ("", {"terminals": [3]}, ValueError),
    ("", {"shell_options": {"nonesuch": True}}, fuelsh.Error),
    ("\ud800", {}, UnicodeEncodeError),
])
def test_a_refused_run_leaves_the_sandbox_idle(box, script, options, error):
    with pytest.raises(error):
        box.run(script, **options)
    assert box.run("echo fine").stdout == "fine\n"


def test_files(box):
    box.write_file(Path("bin/hello"), "echo hé\n", mode=0o750, modified_ns=10**18)
    assert box.stat("bin/hello") == fuelsh.FileInfo("hello", "file", 0o750, 9, 10**18)
    box.make_directory("out/deep")
    box.run("bin/hello > out/text; ln -s text out/link")
    assert box.read_text("out/text") == "hé\n"
    assert [(each.name, each.type) for each in box.list_directory("out")] == [
        ("deep", "directory"), ("link", "symlink"), ("text", "file"),
    ]
    assert (box.remove("out/text"), box.remove("out/text"), box.stat("out/text")) == (True, False, None)
    with pytest.raises(ValueError, match="mode"):
        box.write_file("out/text", "", mode=0o100644)
    with pytest.raises(FileNotFoundError):
        box.read_file("out/text")
    with pytest.raises(fuelsh.Error, match="Is a directory"):
        box.read_file("out")


@pytest.mark.parametrize("access, inside, outside", [
    ("ro", "old", "old"), ("overlay", "new", "old"), ("rw", "new", "new"),
])
def test_mounts(tmp_path, access, inside, outside):
    (tmp_path / "f").write_text("old")
    box = fuelsh.Sandbox(mounts={"/m": tmp_path if access == "ro" else fuelsh.HostFolder(tmp_path, access)})
    assert box.run("printf new > /m/f; cat /m/f").stdout == inside
    assert (tmp_path / "f").read_text() == outside


def test_variables(box):
    box.set_variable("text", "a b", exported=True)
    box.set_variable("number", 41)
    box.set_variable("list", ["x", "y"])
    box.set_variable("sparse", {5: "z"})
    box.set_variable("table", {"k": "v"})
    result = box.run('printenv text; echo ${list[1]} ${!sparse[@]} ${table[k]}; ((number++)); list+=(w); table[j]=u')
    assert result.stdout == "a b\ny 5 v\n"
    assert box.variable("number") == "42"
    assert box.variable("list") == {0: "x", 1: "y", 2: "w"}
    assert box.variable("table") == {"j": "u", "k": "v"}
    box.unset_variable("text")
    assert box.variable("text") is None
    with pytest.raises(fuelsh.Error, match="not a variable's name"):
        box.set_variable("a b", "c")


def test_a_program_runs_as_its_text_does():
    script = 'for x; do echo "<$x>"; done'
    program = fuelsh.compile(script)
    assert (program.source, program.has_syntax_error) == (script, False)
    assert fuelsh.Sandbox().run(program, args=["a"]) == fuelsh.Sandbox().run(script, args=["a"])
    assert fuelsh.compile("echo 1\nif").has_syntax_error
    with pytest.raises(fuelsh.Error, match="limit 3"):
        fuelsh.compile(script, max_script=3)


def test_a_fork_is_independent_and_keeps_commands_and_limits():
    box = fuelsh.Sandbox(files={"f": "parent"}, fuel=50_000)
    box.command("who", lambda call: "both\n")
    child = box.fork()
    sibling = copy.copy(box)
    child.command("who", lambda call: "child\n")
    assert child.run("who; printf child > f").stdout == "child\n"
    assert box.run("who; cat f").stdout == "both\nparent"
    del box
    assert sibling.run("who; cat f; " + FOREVER, memory="1M").stdout == "both\nparent"
    assert child.run(FOREVER, memory="1M").fuel == 50_000


def test_a_snapshot_restores_the_shell_and_its_files(box):
    box.run("x=(a b); f() { cat note; echo ${x[1]}; }; echo kept > note")
    snapshot = box.snapshot()
    again = fuelsh.Sandbox.restore(snapshot, fuel=50_000)
    assert again.run("f").stdout == "kept\nb\n"
    assert again.run(FOREVER).fuel == 50_000
    with pytest.raises(fuelsh.Error, match="snapshot"):
        fuelsh.Sandbox.restore(snapshot[:-1])
    with pytest.raises(TypeError, match="'files'"):
        fuelsh.Sandbox.restore(snapshot, files={})
