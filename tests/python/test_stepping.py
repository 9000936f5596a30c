"""Slices, refuelling, and streams in and out."""
import io

import pytest

import fuelsh
from fuelsh import State

FOREVER = "while :; do :; done"


@pytest.mark.parametrize("size", [7, 1000, 10**30])
def test_slicing_changes_nothing(box, size):
    script = "seq 300 | sort -r | awk '{ s += $1 } END { print s }'"
    run = box.start(script)
    bills = [0]
    while run.step(size) is not State.DONE:
        bills.append(run.fuel)
    assert bills == list(range(0, len(bills) * size, size))
    assert run.result == fuelsh.Sandbox().run(script)
    assert run.fuel == run.result.fuel


def test_a_step_longer_than_the_native_ones_is_exact(box):
    run = box.start(FOREVER)
    assert (run.step(20_000_001), run.fuel) == (State.PAUSED, 20_000_001)


def test_a_paused_run_shows_where_it_is_and_can_be_refuelled(box):
    run = box.start(f"f() {{\n  {FOREVER}\n}}\nf", fuel=5000)
    assert run.step(4000) is State.PAUSED
    assert (run.line, run.call_stack) == (2, [fuelsh.StackFrame("f", 4)])
    with pytest.raises(fuelsh.Error, match="not finished"):
        run.result
    with pytest.raises(fuelsh.Error, match="middle of a run"):
        box.read_file("x")
    with pytest.raises(ValueError, match="negative"):
        run.step(-1)
    run.add_fuel(2000)
    assert (run.step(), run.result.fuel, run.result.trap.kind) == (State.DONE, 7000, "fuel")


def test_cancelling_closing_or_dropping_a_run_frees_the_sandbox(box):
    ends = []
    box.set_hooks(at_exit=lambda result: ends.append(result.trap.kind))
    run = box.start(FOREVER)
    run.cancel()
    assert run.step() is State.DONE
    with box.start(FOREVER) as run:
        run.step(1000)
    assert run.result.status == 125
    box.start(FOREVER).step(1000)
    assert ends == ["cancelled"] * 3
    assert box.variable("USER") == "user"


def test_a_run_outlives_its_sandboxs_name():
    assert fuelsh.Sandbox().start("echo hi").finish().stdout == "hi\n"


def test_the_real_clock_sleeps():
    run = fuelsh.Sandbox(real_clock=True).start("sleep 1000")
    assert run.step() is State.SLEEPING
    assert 0 < run.sleep_time < 1
    assert fuelsh.Sandbox(real_clock=True).run("sleep 0.01; echo up").stdout == "up\n"


def test_input_can_be_fed(box):
    seen = []
    run = box.start("while read x; do echo got $x; done", stdin_open=True, on_output=lambda *each: seen.append(each))
    assert run.step() is State.WAITING
    run.feed("a\n")
    assert (run.step(), seen) == (State.WAITING, [(1, b"got a\n")])
    run.close_input()
    assert (run.step(), run.result.stdout) == (State.DONE, "")
    with pytest.raises(fuelsh.Error, match="closed"):
        run.feed("b\n")


def test_input_is_read_only_as_it_is_wanted(box):
    lines = iter(["", "a\n", b"b\n", "c\n"])
    assert box.run("read -r x; read -r y; echo $x$y", stdin=lines).stdout == "ab\n"
    assert list(lines) == ["c\n"]
    assert box.run("wc -c", stdin=io.BytesIO(bytes(200_000))).stdout == "200000\n"
    assert box.run("tac", stdin=io.StringIO("1\n2\n")).stdout == "2\n1\n"
    with pytest.raises(TypeError, match="stdin must yield"):
        box.run("cat", stdin=[1])


def test_an_output_callback_can_refuse_or_raise(box):
    assert box.run("echo hi", on_output=lambda fd, data: fd != 1).status == 1
    with pytest.raises(ZeroDivisionError):
        box.run("echo hi; touch after", on_output=lambda fd, data: 1 / 0)
    assert box.stat("after") is None
