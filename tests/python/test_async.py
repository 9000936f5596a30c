"""Runs on an event loop."""
import asyncio

import pytest

import fuelsh
from fuelsh import State

FOREVER = "while :; do :; done"


def run(coroutine):
    return asyncio.run(asyncio.wait_for(coroutine, 60))


def test_the_loop_turns_between_slices(box):
    script = "seq 20000 | sort -r | head -1"

    async def main():
        task = asyncio.create_task(box.run_async(script, fuel_per_slice=1000))
        turns = 0
        while not task.done():
            turns += 1
            await asyncio.sleep(0)
        return turns, task.result()

    turns, result = run(main())
    assert result == fuelsh.Sandbox().run(script)
    assert turns >= result.fuel // 1000 > 10


def test_async_commands_of_many_sandboxes_share_the_callers_loop(box):
    async def main():
        everyone = asyncio.Barrier(50)

        async def meet(call):
            await everyone.wait()
            call.write_file("seen", call.args[0])

        box.command("meet", meet)
        return await asyncio.gather(*(box.fork().run_async(f"meet {n}; cat seen") for n in range(50)))

    assert [result.stdout for result in run(main())] == [str(n) for n in range(50)]


@pytest.mark.parametrize("script", ["hang", "hang & " + FOREVER])
def test_cancelling_the_task_ends_the_run_and_its_commands(box, script):
    async def main():
        started, cleaned = asyncio.Event(), []

        async def hang(call):
            try:
                started.set()
                await asyncio.Event().wait()
            finally:
                await asyncio.sleep(0)
                cleaned.append(call.abandoned)

        box.command("hang", hang)
        task = asyncio.create_task(box.run_async("x=kept; " + script, fuel="unlimited"))
        await started.wait()
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        assert cleaned == [True]
        assert (await box.run_async("echo $x")).stdout == "kept\n"

    run(main())


def test_a_command_that_the_script_kills_is_cancelled(box):
    async def main():
        started, stopped = asyncio.Event(), asyncio.Event()

        async def hang(call):
            try:
                started.set()
                await asyncio.Event().wait()
            finally:
                stopped.set()

        async def expect(call):
            await (started if call.args == ["started"] else stopped).wait()

        box.command("hang", hang)
        box.command("expect", expect)
        return await box.run_async("hang & expect started; kill $!; expect stopped; echo done")

    assert run(main()).stdout == "done\n"


def test_a_second_run_is_refused_and_the_first_goes_on(box):
    async def main():
        first = asyncio.create_task(box.run_async("seq 1000 | tail -1", fuel_per_slice=10))
        await asyncio.sleep(0)
        with pytest.raises(fuelsh.Error, match="middle of a run"):
            await box.run_async("true")
        return await first

    assert run(main()).stdout == "1000\n"


def test_a_run_can_be_fed_while_it_is_awaited(box):
    async def main():
        running = box.start("cat", stdin_open=True)
        task = asyncio.create_task(running.finish_async())
        await asyncio.sleep(0)
        await asyncio.to_thread(running.feed, "from a thread")
        running.close_input()
        return await task

    assert run(main()).stdout == "from a thread"


def test_blocking_inside_a_coroutine_never_hangs(box):
    async def answer(call):
        await asyncio.sleep(0)
        return "42"

    async def main():
        box.command("answer", answer)
        assert box.run("answer").stdout == "42"
        stepped = box.start("answer")
        assert stepped.step() is State.WAITING
        with pytest.raises(fuelsh.Error, match="event loop"):
            stepped.wait()
        while stepped.step() is not State.DONE:
            await stepped.wait_async()
        return stepped.result

    assert run(main()).stdout == "42"


def test_the_real_clock_sleeps_on_the_loop():
    assert run(fuelsh.Sandbox(real_clock=True).run_async("sleep 0.01; echo up")).stdout == "up\n"
