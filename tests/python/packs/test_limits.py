"""Limits hold in a pack's program, and its runs repeat."""
from concurrent.futures import ThreadPoolExecutor

import pytest

import fuelsh

ENDLESS_QUERY = "with recursive c(n) as (select 1 union all select n + 1 from c) select {} from c"
BUSY = """
python3 -c '
import os, random, subprocess, threading, time
order = []
threads = [threading.Thread(target=lambda n=n: [order.append(n) for _ in range(9000)]) for n in range(3)]
for thread in threads: thread.start()
for thread in threads: thread.join()
print(hash(tuple(order)), random.random(), time.time(), os.getpid(), id(order), {"a", "b", "c"}, flush=True)
subprocess.run(["sqlite3", ":memory:", "select random(), julianday()"])' | cat
"""


@pytest.mark.parametrize("code, kind", [
    ("while True: pass", "fuel"),
    ("import re; re.match('(a+)+$', 'a' * 64 + 'b')", "fuel"),
    ("9 ** 9 ** 9", "fuel"),
    ("x = bytes(10 ** 6)\nwhile True: x[1:]", "fuel"),
    (f"import sqlite3; sqlite3.connect('').execute('{ENDLESS_QUERY.format('max(n)')}')", "fuel"),
    ("import sys; sys.setrecursionlimit(10 ** 9)\ndef f(): f()\nf()", "memory"),
    ("x = []\nwhile True: x.append(bytes(10 ** 5))", "memory"),
    ("'x' * 10 ** 10", "memory"),
    ("import os\nwhile True: os.fork()", "memory"),
    ("import threading as t\nwhile True: t.Thread(target=t.Event().wait).start()", "memory"),
    ("f = open('f', 'wb')\nwhile True: f.write(bytes(10 ** 5))", "memory"),
    ("while True: print('y' * 1000)", "output"),
    ("import threading; threading.Event().wait()", "deadlock"),
])
def test_a_runaway_meets_a_limit_and_the_sandbox_goes_on(code, kind):
    box = fuelsh.Sandbox(fuel="100M", memory="32M", max_output="1M")
    result = box.run('python3 -c "$1"', args=[code])
    assert (result.trap and result.trap.kind) == kind, result.stderr
    assert result.peak_memory <= 32 << 20
    assert box.run("rm -f f; python3 -c 'print(1)'").stdout == "1\n"


@pytest.mark.parametrize("columns, kind", [("max(n)", "fuel"), ("length(group_concat(hex(zeroblob(9999))))", "memory")])
def test_an_endless_query_meets_a_limit(box, columns, kind):
    result = box.run('sqlite3 :memory: "$1"', args=[ENDLESS_QUERY.format(columns)], fuel="200M", memory="16M")
    assert result.trap.kind == kind


def test_the_wall_clock_ends_a_run(box):
    assert box.run("python3 -c 'while True: pass'", fuel="unlimited", timeout=0.05).trap.kind == "timeout"


def test_overflowing_the_c_stack_ends_that_command_alone(box):
    code = "import json, sys; sys.setrecursionlimit(10 ** 9); json.loads('[' * 10 ** 6)"
    result = box.run('python3 -c "$1"; echo $?', args=[code])
    assert (result.stdout, result.trap) == ("139\n", None)
    assert "its stack overflowed" in result.stderr


def test_a_request_that_no_machine_would_grant_is_a_python_error(box):
    assert box.run("python3 -c '[0] * 10 ** 12'").stderr.endswith("MemoryError\n")


@pytest.mark.parametrize("size", [997, 100_000])
def test_a_run_is_the_same_in_any_slices_and_on_any_thread(size):
    expected = fuelsh.Sandbox().run(BUSY)
    assert (expected.stdout.count("\n"), expected.stderr) == (2, "")
    run = fuelsh.Sandbox().start(BUSY)
    with ThreadPoolExecutor(1) as other:
        while run.step(size) is not fuelsh.State.DONE:
            other.submit(run.step, size).result()
    assert run.result == expected
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(lambda _: fuelsh.Sandbox().run(BUSY), range(2))) == [expected] * 2


def test_a_saved_run_resumes_within_python():
    run = fuelsh.Sandbox().start(BUSY, record=True)
    assert run.step(2_000_000) is fuelsh.State.PAUSED
    again = fuelsh.Sandbox().resume(run.checkpoint())
    assert (run.step(), again.step()) == (fuelsh.State.DONE,) * 2
    assert again.result == run.result


def test_a_paused_run_can_be_dropped(box):
    run = box.start(BUSY)
    assert run.step(3_000_000) is fuelsh.State.PAUSED
    del run
    assert box.run("python3 -c 'print(1)'").stdout == "1\n"
