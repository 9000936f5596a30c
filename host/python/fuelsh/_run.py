"""A script under way."""
import asyncio
import enum
import time
from collections.abc import Callable
from typing import Self

from . import _native
from ._callbacks import Callbacks
from ._options import NO_LIMIT, fuel_amount
from ._result import Result, StackFrame, result_from

# Python sees signals only between native steps. This is a few hundredths of a second.
_LONGEST_STEP = 10_000_000
ASYNC_SLICE = 200_000
_SHORTEST_POLL = 0.001


class State(enum.Enum):
    DONE = 0
    PAUSED = 1  # the slice is used up
    SLEEPING = 2  # on a timer, which only the real clock causes
    WAITING = 3  # on an asynchronous host command, on HTTP, or for `feed`


_STATES = tuple(State)


class Run:
    """Comes from Sandbox.start. Closing it, or dropping it, cancels what is unfinished."""

    _done = True  # until it has begun
    _result: Result | None = None
    _stalled = (-1, 0.0)  # at what fuel, and since when

    def _begin(self, start: Callable[[], _native.Run], callbacks: Callbacks) -> None:
        self._callbacks = callbacks
        self._pending = callbacks.pending
        # No signal is handled between these two, so Ctrl-C cannot leave a run that nothing will close.
        self._handle = start()
        self._done = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def step(self, fuel: int | None = None) -> State:
        """Runs for at most this much more fuel. How a run is sliced changes neither its output nor its fuel."""
        left = NO_LIMIT if fuel is None else fuel_amount(fuel)
        try:
            while True:
                state = _STATES[self._handle.step(min(left, _LONGEST_STEP), self._callbacks)]
                left -= _LONGEST_STEP
                if left <= 0 or state is not State.PAUSED:
                    return state
        finally:  # a hook's exception ends the run too
            self._done = self._handle.done()
            self._pending.cancel_unwanted(self._done)

    def wait(self) -> None:
        """After SLEEPING or WAITING: blocks until the next step is due."""
        if self._pending.on_this_loop():
            raise _native.Error("a host command needs the event loop that this wait would block; await the run instead")
        self._handle.wait()

    async def wait_async(self) -> None:
        """The same, while the event loop turns."""
        seconds = self.sleep_time
        if self._callbacks.embedding.networked:
            # A response comes without a word to the loop, so look again after a share of the time waited so far.
            if self._stalled[0] != self.fuel:
                self._stalled = (self.fuel, time.monotonic())
            seconds = min(seconds, max(_SHORTEST_POLL, (time.monotonic() - self._stalled[1]) / 8))
        await self._pending.sleep(seconds)

    def finish(self) -> Result:
        """Runs to the end. An exception, such as KeyboardInterrupt, cancels the run."""
        with self:
            self._pending.blocking = True
            while self.step() is not State.DONE:
                self.wait()
        return self.result

    async def finish_async(self, fuel_per_slice: int = ASYNC_SLICE) -> Result:
        """Runs to the end, yielding to the event loop between slices. Cancelling the task cancels the run."""
        try:
            if fuel_amount(fuel_per_slice) == 0:
                raise ValueError("fuel_per_slice must be at least 1")
            while (state := self.step(fuel_per_slice)) is not State.DONE:
                await (asyncio.sleep(0) if state is State.PAUSED else self.wait_async())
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

    def close(self) -> None:
        """Ends the run now, with the `cancelled` trap if it is unfinished, and frees the sandbox."""
        if not self._done:
            self.cancel()
            while self.step() is not State.DONE:
                pass

    def add_fuel(self, fuel: int) -> None:
        """Raises the run's limit."""
        self._handle.add_fuel(fuel_amount(fuel))

    def cancel(self) -> None:
        """From any thread: the step in progress, or the next, ends the run with the `cancelled` trap."""
        self._handle.cancel()
        self._pending.wake()

    def feed(self, data: str | bytes) -> None:
        """From any thread: adds to the input of a run that was started with `stdin_open=True`."""
        self._handle.feed(data)
        self._pending.wake()

    def close_input(self) -> None:
        """From any thread."""
        self._handle.close_input()
        self._pending.wake()

    @property
    def fuel(self) -> int:
        """Used so far."""
        return self._handle.fuel()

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
