"""Waiting for a run's news under asyncio, with one descriptor for all the runs of an event loop."""
import asyncio
import itertools
from weakref import WeakKeyDictionary

from . import _native


def _rouse(sleeper: asyncio.Future[None]) -> None:
    if not sleeper.done():
        sleeper.set_result(None)


class _Listener:
    def __init__(self) -> None:
        self.bell = _native.Bell()
        self.sleepers: dict[int, asyncio.Future[None]] = {}
        self.keys = itertools.count()

    def answer(self) -> None:
        for key in self.bell.take():
            if key in self.sleepers:
                _rouse(self.sleepers[key])


_listeners: WeakKeyDictionary[asyncio.AbstractEventLoop, _Listener] = WeakKeyDictionary()


async def sleep(run: _native.Run, seconds: float | None) -> None:
    """Until the run has news, or for at most that long."""
    loop = asyncio.get_running_loop()
    listener = _listeners.get(loop) or _listeners.setdefault(loop, _Listener())
    if not listener.sleepers:
        loop.add_reader(listener.bell.descriptor(), listener.answer)
    key = next(listener.keys)
    listener.sleepers[key] = sleeper = loop.create_future()
    timer = None if seconds is None else loop.call_later(seconds, _rouse, sleeper)
    try:
        run.ring_on_wake(listener.bell, key)
        await sleeper
    finally:
        if timer is not None:
            timer.cancel()
        del listener.sleepers[key]
        if not listener.sleepers:
            loop.remove_reader(listener.bell.descriptor())
