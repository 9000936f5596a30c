"""A script under way."""
import asyncio
import enum
import os
import warnings
import weakref
from collections.abc import Callable, Iterable
from functools import partial
from typing import Literal, Self, get_args

from . import _native, _wakeups
from ._callbacks import Callbacks
from ._files import FileAccess, Path
from ._options import NO_LIMIT, fuel_amount
from ._pending import in_background
from ._result import Result, StackFrame, result_from

# Python sees signals only between native steps. This is a few hundredths of a second.
_LONGEST_STEP = 10_000_000
ASYNC_SLICE = 200_000
_NEVER_DUE = 2**63 - 1

Value = str | dict[int, str] | dict[str, str]
StepTo = Literal["into", "over", "out"]


class State(enum.Enum):
    DONE = 0
    PAUSED = 1  # the slice is used up
    SLEEPING = 2  # on a timer, which only the real clock causes
    WAITING = 3  # on an asynchronous host command, on HTTP, or for `feed`
    OUT_OF_FUEL = 4  # with `refuel`: it goes on after `add_fuel`
    STOPPED = 5  # with `debug`: before a line


_STATES = tuple(State)


class Run(FileAccess):
    """Comes from Sandbox.start. Closing it, or dropping it, cancels what is unfinished.

    Its files, variables and call stack can be read between steps and inside hooks, which costs it nothing.
    """

    _handle: _native.Run
    _done = True  # until it has begun
    _result: Result | None = None
    _awaited = False  # by `finish_async`

    def _begin(self, start: Callable[[], _native.Run], callbacks: Callbacks) -> None:
        self._callbacks = callbacks
        self._pending = callbacks.pending
        callbacks.run = weakref.ref(self)
        # No signal is handled between these two, so Ctrl-C cannot leave a run that nothing will close.
        self._handle = start()
        self._done = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def step(self, fuel: int | None = None) -> State:
        """Runs for at most this much more fuel. How a run is sliced changes neither its output nor its fuel."""
        return self._step(self._handle.step, fuel)

    def step_line(self, where: StepTo = "into", fuel: int | None = None) -> State:
        """As `step`, but STOPPED before the next line: any, one outside the calls made here, or one after this call.

        It needs `debug`. If it gives another state before DONE, call it again.
        """
        if where not in get_args(StepTo):
            raise ValueError(f"where must be 'into', 'over' or 'out', not {where!r}")
        return self._step(partial(self._handle.step_line, get_args(StepTo).index(where)), fuel)

    def _step(self, native_step: Callable[[int, Callbacks], int], fuel: int | None) -> State:
        left = NO_LIMIT if fuel is None else fuel_amount(fuel)
        try:
            while True:
                state = _STATES[native_step(min(left, _LONGEST_STEP), self._callbacks)]
                left -= _LONGEST_STEP
                if left <= 0 or state is not State.PAUSED:
                    return state
        except _native.Error:
            if self._callbacks.failures:
                raise self._callbacks.failures.pop() from None
            raise
        finally:  # a hook's exception ends the run too
            self._done = self._handle.done()
            self._callbacks.forget_abandoned(self._done)
            if self._callbacks.after_exit is not None and not self._awaited:
                work, self._callbacks.after_exit = self._callbacks.after_exit, None
                in_background(work).result()

    def wait(self) -> None:
        """After SLEEPING or WAITING: blocks until the next step is due."""
        if self._pending.on_this_loop():
            raise _native.Error("a host command needs the event loop that this wait would block; await the run instead")
        self._handle.wait()

    async def wait_async(self, *, poll: bool = True) -> None:
        """The same, while the event loop turns. Without `poll` it waits for news however long that takes."""
        due = self._handle.sleep_ns() if poll else self._handle.due_ns()
        await _wakeups.sleep(self._handle, None if due == _NEVER_DUE else due / 1e9)

    def finish(self) -> Result:
        """Runs to the end. An exception, such as KeyboardInterrupt, cancels the run."""
        with self:
            self._pending.blocking = True
            self.stop_refuelling()
            while (state := self.step()) is not State.DONE:
                if state is not State.STOPPED:
                    self.wait()
        return self.result

    async def finish_async(self, fuel_per_slice: int = ASYNC_SLICE) -> Result:
        """Runs to the end, yielding to the event loop between slices. Cancelling the task cancels the run."""
        try:
            if fuel_amount(fuel_per_slice) == 0:
                raise ValueError("fuel_per_slice must be at least 1")
            self._awaited = True
            self.stop_refuelling()
            while (state := self.step(fuel_per_slice)) is not State.DONE:
                waits = state in (State.SLEEPING, State.WAITING)
                await (self.wait_async(poll=False) if waits else asyncio.sleep(0))
        except GeneratorExit:  # nothing more may be awaited
            self.close()
            raise
        except BaseException:
            await self._close_async()
            raise
        await self._close_async()
        return self.result

    async def _close_async(self) -> None:
        self.close()
        if cancelled := self._pending.on_this_loop():
            await asyncio.wait(cancelled)
        if self._callbacks.after_exit is not None:
            work, self._callbacks.after_exit = self._callbacks.after_exit, None
            await work

    def close(self) -> None:
        """Ends the run now, with the `cancelled` trap if it is unfinished, and frees the sandbox."""
        if not self._done:
            self.cancel()
            while self.step() is not State.DONE:
                pass

    def add_fuel(self, fuel: int) -> bool:
        """Raises the run's limit. False if that is too late, because it has trapped."""
        added = self._handle.add_fuel(fuel_amount(fuel))
        if not added and self._done and self.result.trap is not None and self.result.trap.kind == "fuel":
            warnings.warn("the run has already trapped; start it with refuel=True", RuntimeWarning, stacklevel=2)
        return added

    def stop_refuelling(self) -> None:
        """From now on an empty tank is a trap, as it is in `finish`."""
        self._handle.stop_refuelling()

    def checkpoint(self) -> bytes:
        """All that Sandbox.resume needs, in any process. The run must have been started with `record`."""
        return self._handle.checkpoint()

    def set_breakpoints(self, lines: Iterable[int], file: Path = "") -> None:
        """Replaces those of the run's own script, or of a path in the sandbox. It needs `debug`."""
        self._handle.set_breakpoints(os.fspath(file), list(lines))

    def source(self, file: Path = "") -> str | None:
        """The text that a file had when it began to run. It needs `debug`."""
        return self._handle.source(os.fspath(file))

    def variable(self, name: str) -> Value | None:
        """As the sandbox's. It also knows the arguments, by number or all as "@", and "#" and "?"."""
        return self._handle.variable(name)

    def variables(self) -> dict[str, Value]:
        return self._handle.variables(False)

    def locals(self) -> dict[str, Value]:
        """Of the innermost function."""
        return self._handle.variables(True)

    def cancel(self) -> None:
        """From any thread: the step in progress, or the next, ends the run with the `cancelled` trap."""
        self._handle.cancel()

    def feed(self, data: str | bytes) -> None:
        """From any thread: adds to the input of a run that was started with `stdin_open=True`."""
        self._handle.feed(data)

    def close_input(self) -> None:
        """From any thread."""
        self._handle.close_input()

    @property
    def fuel(self) -> int:
        """Used so far."""
        return self._handle.fuel()

    @property
    def fuel_left(self) -> int:
        return self._handle.fuel_left()

    @property
    def cwd(self) -> str:
        return self._handle.cwd()

    @property
    def file(self) -> str:
        """That `line` is in; "" for a script that was given as text."""
        return self._handle.file()

    @property
    def lines_reached(self) -> int:
        """With `debug`: how many times it has come to a line, whether or not it stopped there."""
        return self._handle.lines_reached()

    @property
    def line(self) -> int:
        return self._handle.line()

    @property
    def call_stack(self) -> list[StackFrame]:
        """Innermost first."""
        return [StackFrame(*frame) for frame in self._handle.call_stack()]

    @property
    def sleep_time(self) -> float:
        """After SLEEPING or WAITING: the most seconds to leave before the next step."""
        return self._handle.sleep_ns() / 1e9

    @property
    def result(self) -> Result:
        """Once it is DONE."""
        if self._result is None:
            self._result = result_from(self._handle.outcome())
        return self._result


class SelfClosingRun(Run):
    """Only `start` gives these, since Python discards a KeyboardInterrupt that falls within a finalizer."""

    def __del__(self) -> None:
        self.close()
