import asyncio
import pickle
import subprocess
import sys

import pytest

import fuelsh
from fuelsh import State


def test_a_run_is_refuelled_inspected_saved_and_resumed(box):
    script = "echo begun > f; for ((x = 0; x < 3000; x++)); do :; done; echo $x; cat f"
    run = box.start(script, fuel=5000, refuel=True, record=True)
    assert run.step() is State.OUT_OF_FUEL
    assert (run.fuel, run.fuel_left, run.read_file("f"), run.cwd) == (5000, 0, b"begun\n", "/home/user")
    assert 0 < int(run.variable("x")) < 3000
    with pytest.raises(fuelsh.Error, match="only be read"):
        run.write_file("f", "")
    other = fuelsh.Sandbox()
    resumed = other.resume(run.checkpoint())
    assert resumed.variables() == run.variables()
    while run.step() is State.OUT_OF_FUEL:
        assert run.add_fuel(1000)
    assert resumed.finish() == run.result
    assert run.result.fuel == fuelsh.Sandbox().run(script).fuel
    assert other.variable("x") == resumed.variable("x") == "3000"


def test_fuel_that_comes_too_late_is_not_taken_in_silence(box):
    run = box.start("while :; do :; done", fuel=1000, refuel=True)
    assert run.finish().trap.kind == "fuel"
    with pytest.warns(RuntimeWarning, match="refuel=True"):
        assert not run.add_fuel(1)


def test_the_example_is_killed_and_finishes_in_another_process(root, tmp_path):
    example = [sys.executable, root / "examples/approval.py"]
    saved = tmp_path / "run.bin"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*example, "start", saved], text=True, **pipes) as first:
        lines = [first.stdout.readline() for _ in range(3)]
        first.kill()
    assert lines[1:] == [f"reserved order {first.pid}\n", f"(waiting: pay for order {first.pid}?)\n"]
    second = subprocess.run([*example, "answer", saved, "yes"], capture_output=True, text=True, check=True)
    assert second.stdout == f"paid for order {first.pid}\n"


def test_a_hook_can_look_at_its_run(box):
    seen = []
    box.set_hooks(before_command=lambda event: seen.append((event.run.locals(), event.run.call_stack)))
    box.run("f() { local a=1; echo; }\nf")
    assert seen[-1] == ({"a": "1"}, [fuelsh.StackFrame("f", 2)])


@pytest.mark.parametrize("run", [fuelsh.Sandbox.run, lambda *given, **more: asyncio.run(
    fuelsh.Sandbox.run_async(*given, **more))])
def test_hooks_and_output_may_be_async(run):
    log = []

    class Echo(fuelsh.Transport):
        def resolve(self, host):
            return ["203.0.113.7"]

        def send(self, request, abandoned):
            return fuelsh.HttpResponse(200, {}, dict(request.headers)["X-Key"].encode())

    async def judge(event):
        await asyncio.sleep(0.001)
        return f"not while x is {event.run.variable('x')}" if event.name == "rm" else None

    async def sign(request):
        await asyncio.sleep(0.001)
        request.headers.append(("X-Key", "key"))

    async def note(*details):
        await asyncio.sleep(0.001)
        log.append(details[-1])

    box = fuelsh.Sandbox(allow_net=["https://api.test"], transport=Echo())
    box.set_hooks(before_command=judge, before_request=sign, at_exit=note)
    result = run(box, "x=1; rm f; curl -s https://api.test", on_output=note)
    assert log == [b"rm: denied by the host: not while x is 1\n", b"key", result]

    async def broken(event):
        raise ZeroDivisionError

    box.set_hooks(before_command=broken)
    with pytest.raises(ZeroDivisionError):
        run(box, "touch f")
    assert box.stat("f") is None


def test_the_end_of_truncated_output_reaches_an_async_callback():
    chunks = []

    async def note(fd, data):
        await asyncio.sleep(0.001)
        chunks.append(data)

    box = fuelsh.Sandbox(max_output=200, truncate_output=True)
    assert asyncio.run(box.run_async("seq 1000", on_output=note)).dropped > 0
    assert chunks[0].startswith(b"1\n2\n") and chunks[-1].endswith(b"999\n1000\n")


def test_generators_stream_no_faster_than_the_script_reads(box):
    made = []

    def count(call):
        while True:
            made.append(call.name)
            yield "x" * 999 + "\n"

    async def count_async(call):
        for chunk in count(call):
            yield chunk

    def ends(call):
        yield "out\n"
        return 3

    for command in count, count_async, ends:
        box.command(command.__name__, command, reads_input=False)
    assert box.run("count | head -n 2 | wc -c; count_async | head -n 2 | wc -c; ends; echo $?").stdout == (
        "2000\n2000\nout\n3\n")
    assert len(made) < 400


def test_a_command_can_tell_that_the_tenant_cannot_pay(box):
    async def costly(call):
        await asyncio.sleep(0)
        return "worked\n" if call.try_charge(10**6) else 1

    box.command("costly", costly, reads_input=False)
    assert asyncio.run(box.run_async("for i in {1..28}; do costly & done; wait", fuel=1_500_000)).stdout == "worked\n"


def test_waiting_runs_are_not_stepped_under_asyncio(box, monkeypatch):
    calls, steps = [], []
    box.async_command("ask", calls.append, reads_input=False)
    step = fuelsh.Run.step
    monkeypatch.setattr(fuelsh.Run, "step", lambda run, fuel=None: steps.append(fuel) or step(run, fuel))

    async def main():
        tasks = [asyncio.create_task(box.fork().run_async("ask")) for _ in range(20)]
        await asyncio.sleep(0.2)
        assert len(steps) == len(calls) == 20
        await asyncio.to_thread(lambda: [call.finish("yes") for call in calls])
        return await asyncio.gather(*tasks)

    assert [result.stdout for result in asyncio.run(main())] == ["yes"] * 20


def test_stepping_by_line(box):
    box.write_file("lib.sh", "f() {\n  echo $1\n}\n")
    run = box.start(". ./lib.sh\n\nf a\nf b\n", debug=True)
    run.set_breakpoints([2], "lib.sh")
    assert run.step() is State.STOPPED
    assert (run.file, run.line, run.variable("1"), run.lines_reached) == ("/home/user/lib.sh", 2, "a", 3)
    assert run.step_line("out") is State.STOPPED
    assert (run.file, run.line) == ("", 4)
    assert run.finish().stdout == "a\nb\n"


def shout(call):
    return call.stdin.upper()


def test_sandboxes_programs_and_profiles_can_be_pickled(tmp_path):
    (tmp_path / "lib.sh").write_text("f() {\n  shout <<< $x\n}\n")
    box = fuelsh.Sandbox(mounts={"/data": fuelsh.HostFolder(tmp_path)}, fuel=50_000)
    box.command("shout", shout)
    box.run("x=kept")
    box, program = pickle.loads(pickle.dumps((box, fuelsh.compile(". /data/lib.sh; f; while :; do :; done"))))
    result = box.run(program, profile=True)
    assert (result.stdout, result.fuel) == ("KEPT\n", 50_000)
    again = pickle.loads(pickle.dumps(result))
    assert again == result
    assert again.profile.to_json() == result.profile.to_json()
    assert again.profile.flame_graph() == result.profile.flame_graph()
    assert fuelsh.merged_lcov([again.profile, result.profile]).startswith("SF:/data/lib.sh\nDA:2,2\n")


def test_reseeded_forks_differ(box):
    forks = [box.fork(), box.fork()]
    forks[1].reseed(1)
    assert len({fork.run("head -c 8 /dev/urandom").stdout_bytes for fork in forks}) == 2
