"""The asynchronous host commands and hooks that one run is waiting for."""
import asyncio
import os
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any, Protocol

AnyFuture = Future[Any] | asyncio.Future[Any]


class Waiter(Protocol):
    """What is told of the work's end: a Call, or a hook that has been deferred."""

    @property
    def abandoned(self) -> bool: ...
    def finish(self, answer: Any) -> None: ...
    def fail(self, reason: str | BaseException) -> None: ...


class _BackgroundLoop:
    """Runs coroutines for the threads that have no event loop, or are blocking theirs."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self._lock = threading.Lock()
        self._loop: asyncio.AbstractEventLoop | None = None

    def get(self) -> asyncio.AbstractEventLoop:
        with self._lock:
            if self._loop is None:
                self._loop = asyncio.new_event_loop()
                threading.Thread(target=self._serve, args=[self._loop], name="fuelsh-commands", daemon=True).start()
            return self._loop

    @staticmethod
    def _serve(loop: asyncio.AbstractEventLoop) -> None:
        while True:
            with suppress(SystemExit, KeyboardInterrupt):  # a task's, whose command has failed with it
                loop.run_forever()


_background = _BackgroundLoop()
os.register_at_fork(after_in_child=_background.forget)


def running_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None


async def _awaited(awaitable: Awaitable[Any]) -> Any:
    return await awaitable


def in_background(work: Awaitable[Any]) -> Future[Any]:
    coroutine = work if asyncio.iscoroutine(work) else _awaited(work)
    return asyncio.run_coroutine_threadsafe(coroutine, _background.get())


def _settle(call: Waiter, future: AnyFuture) -> None:
    if future.cancelled():
        call.fail("cancelled")
    elif (error := future.exception()) is not None:
        call.fail(error)
    else:
        try:
            call.finish(future.result())
        except (TypeError, ValueError) as unfit:
            call.fail(unfit)


def _on_its_loop(future: AnyFuture, action: Callable[[], object]) -> None:
    if isinstance(future, Future) or future.get_loop() is running_loop():
        action()
    else:
        with suppress(RuntimeError):  # the loop has closed, and the future is past caring
            future.get_loop().call_soon_threadsafe(action)


class Pending:
    def __init__(self) -> None:
        self.blocking = False  # this thread's event loop will not turn until the run is over
        self._unfinished: set[AnyFuture] = set()
        self._wanted: dict[AnyFuture, Waiter] = {}  # those of them that have not been told to stop

    def add(self, call: Waiter, work: Awaitable[Any] | Future[Any]) -> None:
        future: AnyFuture
        loop = running_loop()
        if isinstance(work, Future):
            future = work
        elif asyncio.isfuture(work) or (loop is not None and (not self.blocking or loop is _background.get())):
            future = asyncio.ensure_future(work)  # `on_this_loop` then shows a wait that could never end
        else:
            future = in_background(work)
        self._unfinished.add(future)
        self._wanted[future] = call
        _on_its_loop(future, lambda: future.add_done_callback(partial(self._done, call)))

    def _done(self, call: Waiter, future: AnyFuture) -> None:
        self._unfinished.discard(future)
        self._wanted.pop(future, None)
        _settle(call, future)

    def cancel_unwanted(self, run_is_over: bool) -> None:
        for future, call in self._wanted.copy().items():
            if run_is_over or call.abandoned:
                self._wanted.pop(future, None)
                _on_its_loop(future, future.cancel)

    def on_this_loop(self) -> list[asyncio.Future[Any]]:
        """Those that cannot finish while this thread blocks."""
        loop = running_loop() if self._unfinished else None
        unfinished = self._unfinished.copy()
        return [each for each in unfinished if isinstance(each, asyncio.Future) and each.get_loop() is loop]
