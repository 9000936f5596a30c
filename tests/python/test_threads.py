"""The GIL, signals, several threads, the garbage collector and the interpreter's end."""
import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

import fuelsh
from fuelsh import State

FOREVER = "while :; do :; done"


def test_a_second_thread_is_refused_but_may_cancel(box):
    inside, leave = threading.Event(), threading.Event()
    box.command("hold", lambda call: inside.set() or leave.wait(60) and None)
    run = box.start("hold; " + FOREVER, fuel="unlimited")
    with ThreadPoolExecutor(1) as pool:
        stepping = pool.submit(run.step)
        assert inside.wait(60)
        try:
            for use in (run.step, box.fork, box.snapshot, lambda: box.run(""), lambda: box.stat("f"), lambda: run.line):
                with pytest.raises(fuelsh.Error, match="another thread"):
                    use()
        finally:
            run.cancel()
            leave.set()
        assert stepping.result(60) is State.DONE
    assert run.result.trap.kind == "cancelled"


def test_threads_that_fight_over_a_sandbox_lose_nothing(box):
    def fight(_):
        wins = 0
        while wins < 100:
            try:
                box.stat("log")
                wins += box.run("seq 200 | wc -l >> log").status == 0
            except fuelsh.Error:
                pass

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(fight, range(3)))
    assert box.read_text("log") == "200\n" * 300


def test_a_run_moves_between_threads_and_a_program_is_shared(box):
    program = fuelsh.compile("seq 2000 | sed s/1/x/ | sort | awk '{ n += length } END { print n }'")
    expected = box.fork().run(program)
    run = box.fork().start(program)
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(1) as two:
        while all(pool.submit(run.step, 501).result() is not State.DONE for pool in (one, two)):
            pass
    assert run.result == expected
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda child: child.run(program), [box.fork() for _ in range(8)])) == [expected] * 8


def test_other_threads_run_during_a_step(python):
    # With no forced switches, the canceller can run only if the step gives up the GIL.
    assert python(f"""
        import sys, threading, fuelsh
        sys.setswitchinterval(1000)
        run = fuelsh.Sandbox().start("echo; {FOREVER}", on_output=lambda *_: begun.release())
        begun = threading.Semaphore(0)
        threading.Thread(target=lambda: (begun.acquire(), run.cancel())).start()
        run.step()
        print(run.result.trap.kind)
    """) == "cancelled\n"


def test_a_calls_files_can_be_used_while_a_step_calls_back(box):
    def write_many(call):
        for n in range(200):
            call.write_file(f"out/{n}", "x")
        call.write_file("stop", "")

    with ThreadPoolExecutor(1) as pool:
        box.command("writer", lambda call: pool.submit(write_many, call))
        box.command("tick", lambda call: None)
        run = box.start("writer & until [ -e stop ]; do tick; done; wait; ls out | wc -l", fuel="unlimited", timeout=60)
        while run.step(2000) is not State.DONE:
            pass
    assert run.result.stdout == "200\n"


@pytest.mark.parametrize("wait", [
    f"box.run('x=kept; ready; {FOREVER}')",
    "box.run('x=kept; ready; sleep 1000')",
    "box.run('x=kept; ready; never')",
    f"asyncio.run(box.run_async('x=kept; ready; {FOREVER}'))",
    f"box.run('x=kept; ready'); list(fuelsh.batch([{{'script': '{FOREVER}'}}] * 99, fuel='unlimited', timeout=1000))",
])
def test_ctrl_c_interrupts_and_leaves_the_sandbox_usable(python, wait):
    assert python(f"""
        import asyncio, os, signal, threading, fuelsh
        signal.signal(signal.SIGINT, signal.default_int_handler)
        box = fuelsh.Sandbox(fuel="unlimited", real_clock=True)
        box.command("ready", lambda call: threading.Timer(0.05, os.kill, [os.getpid(), signal.SIGINT]).start())
        box.command("never", lambda call: asyncio.sleep(1000))
        try:
            {wait}
        except KeyboardInterrupt:
            print(box.run("echo $x").stdout, end="")
    """) == "kept\n"


def test_an_interrupt_at_any_moment_leaves_the_sandbox_idle(python):
    assert python("""
        import random, signal, fuelsh
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        box = fuelsh.Sandbox()
        box.command("tool", lambda call: "x")
        box.set_hooks(at_exit=lambda result: None)
        delays = random.Random(1)
        for _ in range(1500):
            try:
                signal.setitimer(signal.ITIMER_REAL, delays.uniform(1e-6, 3e-4))
                while True:
                    box.run("tool", on_output=lambda fd, data: None)
            except KeyboardInterrupt:  # whose traceback keeps every frame alive
                box.run("true")
        print("idle")
    """) == "idle\n"


def test_cycles_through_callbacks_are_collected():
    class Agent:
        def __init__(self):
            self.box = fuelsh.Sandbox(transport=self)
            self.box.command("tool", self.anything)
            self.box.async_command("keep", lambda call: setattr(self, "call", call))
            self.box.set_hooks(before_command=self.anything, at_exit=self.anything)
            self.child = self.box.fork()
            self.run = self.box.start("tool; echo; keep", on_output=self.anything, stdin=iter(self.anything, None))
            assert self.run.step() is State.WAITING
            self.batch = fuelsh.batch(iter(self.anything, None), transport=self)

        def anything(self, *args):
            pass

        resolve = send = anything

    agent = weakref.ref(Agent())
    gc.collect()
    assert agent() is None


def test_a_sandbox_without_cycles_is_freed_at_once():
    async def later(call):
        pass

    gc.disable()
    try:
        box = fuelsh.Sandbox()
        box.command("later", later)
        box.run("later")
        handle = weakref.ref(box._handle)
        del box
        assert handle() is None
    finally:
        gc.enable()


def test_the_interpreter_ends_cleanly_with_work_under_way(python):
    assert python(f"""
        import itertools, threading, time, fuelsh
        begun = threading.Semaphore(0)
        for script in ("begin; {FOREVER}", "begin; while :; do nap; done"):
            box = fuelsh.Sandbox(fuel="unlimited")
            box.command("begin", lambda call: begun.release())
            box.command("nap", lambda call: time.sleep(0.0001))
            threading.Thread(target=box.run, args=[script], daemon=True).start()
            begun.acquire()
        paused = fuelsh.Sandbox().start("{FOREVER}")
        paused.step(1000)
        results = fuelsh.batch(itertools.repeat({{"script": "seq 1000"}}))
        next(results)
        class SlowToGo:
            def __del__(self, sleep=time.sleep):
                sleep(0.2)
        slow = SlowToGo()
        print("end")
    """) == "end\n"
