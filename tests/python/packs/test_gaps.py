"""What Python lacks here is an error of its own, and is listed so that it can be told from a script's mistake."""
import pytest

import fuelsh


def gaps(result):
    return {gap.what.removesuffix(" (L-PACK-002)") for gap in result.unsupported}


@pytest.mark.parametrize("code, error, gap", [
    ("import socket; socket.socket().connect(('127.0.0.1', 9))", "OSError", "sockets"),
    ("import socket; socket.create_server(('127.0.0.1', 0))", "OSError", "sockets"),
    ("import urllib.request as r; r.urlopen('http://name.invalid')", "URLError", "sockets"),
    ("import urllib.request as r; r.urlopen('https://name.invalid')", "URLError", "sockets"),
    ("open('x.cpython-311-x86_64-linux-gnu.so', 'w'); import x", "ImportError",
     "the C extension x.cpython-311-x86_64-linux-gnu.so"),
    ("import pty; pty.openpty()", "OSError", "terminals"),
    ("import ssl", "ModuleNotFoundError", "the module ssl"),
    ("import curses", "ModuleNotFoundError", "the module curses"),
    ("import ctypes; ctypes.CDLL('libc.so.6')", "AttributeError", "ctypes.CDLL"),
])
def test_l_python_has_no_sockets_or_c_extensions(box, code, error, gap):
    result = box.run('python3 -c "$1"', args=[code])
    assert (result.status, gaps(result)) == (1, {gap})
    assert error in result.stderr.splitlines()[-1]


def test_l_pip_is_missing(box):
    result = box.run("python3 -m pip install requests")
    assert (result.status, gaps(result)) == (1, {"the module pip"})


def test_ordinary_imports_and_a_scripts_own_mistakes_are_not_listed(box):
    result = box.run("python3 -c 'import asyncio, ctypes, dbm, hashlib, http.client, pdb, smtplib, uuid; import nope'")
    assert (result.stderr.splitlines()[-1], result.unsupported) == ("ModuleNotFoundError: No module named 'nope'", ())


def test_l_a_packs_files_are_its_own(box):
    result = box.run("""python3 -c 'import os; print(os.path.isfile(os.__file__)); open(os.__file__, "w")'
                        ls /usr/lib/python3.11""")
    assert result.stdout == "True\n"
    assert "Read-only file system" in result.stderr and "No such file or directory" in result.stderr


def test_l_opening_a_fifo_holds_up_every_thread(box):
    code = "import threading; threading.Thread(target=open, args=('f', 'w')).start(); open('f')"
    assert box.run('mkfifo f; python3 -c "$1"', args=[code]).trap.kind == "deadlock"


def test_l_strings_hash_alike_in_every_sandbox():
    assert len({fuelsh.Sandbox(seed=seed).run("python3 -c 'print(hash(\"a\"))'").stdout for seed in (1, 2)}) == 1


def test_pytest_runs_from_a_mount():
    folder = "/usr/lib/python3/dist-packages"
    box = fuelsh.Sandbox(mounts={folder: folder}, env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
                         files={"test_a.py": "def test_a(capfd, tmp_path): pass\ndef test_b(): assert 1 + 1 == 3\n"})
    result = box.run("python3 -m pytest -q")
    assert "assert (1 + 1) == 3" in result.stdout and "1 failed, 1 passed" in result.stdout
    assert (result.status, result.unsupported) == (1, ())


def test_a_model_is_told_of_python(box):
    assert " python3 " in box.describe()
