"""Host commands and hooks, away from an event loop."""
import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import fuelsh
from fuelsh import Reply, State


def test_a_command_sees_its_call_and_works_in_a_pipeline(box):
    calls = []

    def shout(call):
        calls.append((call.name, call.args, call.env["TONE"], call.cwd, call.line))
        call.write_file("copy", call.read_file("/tmp/source"))
        return call.stdin.upper()

    box.command("shout", shout)
    result = box.run("echo s > /tmp/source\nprintf 'a\\xff\\n' | TONE=loud shout x 'y z' | cat - copy")
    assert result.stdout_bytes == b"A\xff\ns\n"
    assert calls == [("shout", ["x", "y z"], "loud", "/home/user", 2)]


@pytest.mark.parametrize("answer, expected", [
    (None, ("", "", 0)),
    (3, ("", "", 3)),
    (b"raw", ("raw", "", 0)),
    (Reply("o", "e", 2), ("o", "e", 2)),
    (False, ("", "c: a command must give str, bytes, a status, a Reply or None, not bool\n", 1)),
])
def test_what_a_command_may_return(box, answer, expected):
    box.command("c", lambda call: answer)
    result = box.run("c")
    assert (result.stdout, result.stderr, result.status) == expected


@pytest.mark.parametrize("error, message", [(OSError("no route"), "no route"), (TimeoutError(), "TimeoutError")])
def test_an_exception_is_the_commands_failure(box, caplog, error, message):
    caplog.set_level("INFO", "fuelsh")

    def fail(call):
        raise error

    async def fail_later(call):
        raise error

    for callback in (fail, fail_later):
        box.command("c", callback)
        result = box.run("c || echo went on")
        assert (result.stdout, result.stderr) == ("went on\n", f"c: {message}\n")
        assert caplog.records.pop().exc_info[0] is type(error)


@pytest.mark.parametrize("interruption", [KeyboardInterrupt, SystemExit])
def test_an_interruption_in_a_command_stops_the_script_there(box, interruption):
    def stop(call):
        raise interruption

    box.command("stop", stop)
    with pytest.raises(interruption):
        box.run("touch before; stop; touch after")
    assert box.run("ls").stdout == "before\n"


def test_a_command_charges_fuel(box):
    box.command("pay", lambda call: call.charge(int(call.args[0])) or "paid")
    assert box.fork().run("pay 5000").fuel - box.fork().run("pay 1000").fuel == 4000
    result = box.run("pay 5000", fuel=4000)
    assert (result.stdout, result.trap.kind) == ("", "fuel")


def test_input_that_a_command_leaves_stays_for_the_next(box):
    box.command("skip", lambda call: None)
    box.command("deaf", lambda call: call.stdin, reads_input=False)
    assert box.run("skip; deaf; echo then; cat", stdin="text").stdout == "then\ntext"


def test_a_call_that_is_over_refuses_its_files(box):
    kept = []
    box.command("keep", kept.append)
    box.run("keep")
    with pytest.raises(fuelsh.Error, match="over"):
        kept[0].read_file("x")


def test_a_command_may_use_other_sandboxes_without_changing_the_bill(box):
    def nested(call):
        inner = fuelsh.Sandbox(files={"big": bytes(10**6)})
        inner.command("deep", lambda call: "deep\n")
        inner.fork().start("deep; deep").step(10)
        fuelsh.analyze("echo " + "x" * 1000)
        return inner.run(fuelsh.compile("deep")).stdout

    plain = fuelsh.Sandbox()
    plain.command("c", lambda call: "deep\n")
    box.command("c", nested)
    assert box.run("c; c") == plain.run("c; c")


def test_a_command_cannot_reenter_its_own_sandbox(box):
    box.command("again", lambda call: box.run("true"))
    box.command("hurry", lambda call: run.step())
    run = box.start("again; hurry")
    assert run.finish().stderr.splitlines() == [
        "again: the sandbox is in the middle of a run", "hurry: a run cannot be stepped from one of its own callbacks",
    ]


def test_an_async_command_needs_no_event_loop(box):
    release = threading.Event()

    async def lookup(call):
        await asyncio.to_thread(release.wait, 60)
        return call.read_file("f")

    box.write_file("f", "found")
    box.command("lookup", lookup)
    run = box.start("lookup")
    assert run.step() is State.WAITING
    release.set()
    assert run.finish().stdout == "found"


def test_commands_on_a_pool_run_side_by_side(box):
    both = threading.Barrier(2, timeout=60)
    with ThreadPoolExecutor(2) as pool:
        box.command("meet", lambda call: pool.submit(lambda: both.wait() * 0 or "met\n"), reads_input=False)
        assert box.run("meet & meet; wait").stdout == "met\nmet\n"


def test_a_call_can_be_kept_and_finished_later(box):
    calls = []
    box.async_command("later", calls.append)
    run = box.start("later; later; later; later")
    for end in (lambda call: call.finish("one"), lambda call: call.fail("no"), lambda call: None):
        assert run.step() is State.WAITING
        end(calls.pop())
    assert run.step() is State.WAITING
    assert not calls[0].abandoned
    run.close()
    assert calls[0].abandoned
    assert run.result.stdout == "one"
    assert run.result.stderr.splitlines()[:2] == ["later: no", "later: the host dropped the call without finishing it"]


def test_hooks_see_and_deny_commands(box):
    after = []
    box.set_hooks(
        before_command=lambda event: "not today" if event.name == "rm" else None,
        after_command=lambda event: after.append((event.kind, event.name, event.args, event.line, event.status)),
        at_exit=lambda result: after.append((result.status, box.stat("f").name)),
    )
    result = box.run("touch f\nfalse\nrm f")
    assert "denied by the host: not today" in result.stderr
    assert after == [("utility", "touch", ["f"], 1, 0), ("builtin", "false", [], 2, 1), (126, "f")]
    box.set_hooks()
    assert box.run("rm f").status == 0


@pytest.mark.parametrize("hook, error", [(lambda event: 1 / 0, ZeroDivisionError), (lambda event: False, TypeError)])
def test_a_hook_that_goes_wrong_allows_nothing(box, hook, error):
    box.set_hooks(before_command=hook)
    run = box.start("touch f")
    with pytest.raises(error):
        run.step()
    assert run.result.trap.kind == "cancelled"
    assert box.stat("f") is None
