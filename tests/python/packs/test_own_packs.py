"""Packs that users make, as docs/packs.md shows."""
import json
import subprocess
from pathlib import Path

import pytest

import fuelsh


@pytest.fixture(scope="module", params=["wasi", "linux"])
def pack(request, root, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    (folder / "files").mkdir()
    (folder / "files/note").write_text("packed\n")
    compiler = {"wasi": ["clang-19", "--target=wasm32-wasi", "-mbulk-memory"], "linux": [root / "build/packs/cc"]}
    subprocess.run([*compiler[request.param], "-O2", Path(__file__).with_name("guest.c"), "-o", folder / "guest.wasm"],
                   check=True)
    subprocess.run([root / "packs/make", "guest.wasm", "--files", "files:/opt/own", "-o", "guest.so"], cwd=folder,
                   check=True)
    return folder / "guest.so"


def test_the_example_of_the_docs_runs(root, tmp_path):
    page = (root / "docs/packs.md").read_text()
    commands = page[page.index("clang-19 --target"):].partition("```")[0]
    for name in "packs", "examples", "build":
        (tmp_path / name).symlink_to(root / name)
    assert subprocess.check_output(["bash", "-ec", commands], cwd=tmp_path) == b"three\n"


def test_a_program_has_files_a_clock_and_an_environment(pack):
    assert fuelsh.Sandbox(packs=[pack]).run("guest files").stdout == "ell 5 . .. b 5 user packed\n"


def test_l_wasi_takes_a_path_that_starts_like_an_absolute_one_for_that(pack):
    box = fuelsh.Sandbox(packs=[pack], files={"a": "here\n", "tmp/a": "here\n", "/tmp/a": "in the root\n"})
    assert box.run("guest a show").stdout == "here\n"
    assert box.run("guest tmp/a show").stdout == ("in the root\n" if pack.parent.name.startswith("wasi") else "here\n")


@pytest.mark.parametrize("what, status", [
    ("load", 139), ("fill", 139), ("call", 139), ("write", 139), ("recurse", 139), ("divide", 136)])
def test_a_fault_ends_that_command_alone(pack, what, status):
    result = fuelsh.Sandbox(packs=[pack]).run(f"guest {what}; echo $?")
    assert (result.stdout, result.trap) == (f"{status}\n", None)
    assert result.stderr.startswith("guest: fault: ")


def test_a_loop_runs_out_of_fuel(pack):
    assert fuelsh.Sandbox(packs=[pack], fuel="1M").run("guest loop").trap.kind == "fuel"


def test_forks_keep_a_pack_and_a_snapshot_needs_it_again(pack):
    box = fuelsh.Sandbox(packs=[pack])
    assert box.fork().run("guest").status == 0
    assert fuelsh.Sandbox.restore(box.snapshot(), packs=[pack]).run("guest").status == 0
    assert fuelsh.Sandbox.restore(box.snapshot()).run("guest").unsupported


@pytest.mark.parametrize("flags", [[], ["--isolate"]])
def test_a_batch_has_the_packs(root, pack, flags):
    job = json.dumps({"script": "guest && python3 -c 'print(6 * 7)'"})
    output = subprocess.run([root / "build/fuelsh", "batch", "--pack", pack, *flags], input=job, text=True,
                            capture_output=True)
    assert json.loads(output.stdout)["stdout"] == "42\n", output


def test_what_is_no_module_is_refused(root, tmp_path):
    (tmp_path / "text.wasm").write_text("not a module")
    made = subprocess.run([root / "packs/make", "text.wasm", "-o", "x.so"], cwd=tmp_path, capture_output=True,
                          text=True)
    assert (made.returncode, made.stderr.splitlines()[-1]) == (1, "packs/make: text.wasm: wasm2c failed")
