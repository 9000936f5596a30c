"""The Python half of a run's callbacks. The native half, in callbacks.h, calls these methods by name during a step."""
import asyncio
import inspect
import itertools
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

from . import _native
from ._commands import Call, event_from
from ._http import HttpRequest, Lease, header_pairs, response_from
from ._options import is_whole_input
from ._pending import Pending, Waiter
from ._result import result_from

if TYPE_CHECKING:
    from ._run import Run

Fields = tuple[Any, ...]
_INPUT_CHUNK = 64 << 10


@dataclass
class Embedding:
    """What the host has given one sandbox."""

    lease: Lease | None
    # Each with whether it reads its input, and whether it finishes its calls itself.
    commands: dict[str, tuple[Callable[[Call], Any], bool, bool]] = field(default_factory=dict)
    hooks: Mapping[str, Callable[..., object]] = field(default_factory=dict)


def _chunks(stdin: Any) -> Iterator[str | bytes]:
    if stdin is None or is_whole_input(stdin):
        return iter(())
    if hasattr(stdin, "read1"):  # a binary file's lines could be of any length
        return iter(partial(stdin.read1, _INPUT_CHUNK), b"")
    try:
        return iter(stdin)
    except TypeError:
        raise TypeError(f"stdin must be str, bytes, a file or an iterable, not {type(stdin).__name__}") from None


def _denial(hook: str, answer: object) -> str | None:
    # Whether True would allow or deny is anyone's guess, so it does neither.
    if answer is None or isinstance(answer, str):
        return answer
    raise TypeError(f"{hook} must return a reason to deny, or None to allow, not {type(answer).__name__}")


def _comes_later(answer: object) -> bool:
    return isinstance(answer, Future) or inspect.isawaitable(answer)


Verdict = tuple[str | None, list[tuple[str, str]] | None]  # a reason to deny, and a request's new headers


def _no_verdict(_answer: object) -> Verdict:
    return None, None


class _Deferred:
    """A hook or an output callback whose answer comes later. The whole run waits for it."""

    abandoned = False

    def __init__(self, judge: Callable[[Any], Verdict], failures: list[BaseException]) -> None:
        self._handle = _native.Deferral()
        self._judge = judge
        self._failures = failures

    def finish(self, answer: object) -> None:
        self._handle.finish(*self._judge(answer))

    def fail(self, reason: str | BaseException) -> None:
        if isinstance(reason, BaseException):
            self._failures.append(reason)
        self._handle.fail(f"an asynchronous callback failed: {reason}")


class Callbacks:
    def __init__(self, embedding: Embedding, options: Mapping[str, Any]) -> None:
        self.embedding = embedding
        self.pending = Pending()
        self.run: Callable[[], "Run | None"] = lambda: None
        self.failures: list[BaseException] = []  # of deferred callbacks, for `step` to raise
        self.after_exit: Any = None  # what an asynchronous `at_exit` has left to do
        self._input = _chunks(options.get("stdin"))
        self._on_output: Any = options.get("on_output")
        self._when_drained: dict[int, tuple[Call, Callable[[], object]]] = {}
        self._keys = itertools.count()

    def command(self, handle: _native.Call) -> None:
        call = Call(handle)
        callback, _, deferred = self.embedding.commands[call.name]
        try:
            answer = callback(call)
            if _comes_later(answer):
                self._start(call, answer)
            elif isinstance(answer, AsyncIterator):
                self._start(call, self._stream_async(call, answer))
            elif deferred:
                return
            elif isinstance(answer, Iterator):
                self._stream(call, answer)
            else:
                call.finish(answer)
        except Exception as error:
            call.fail(error)

    def _start(self, waiter: Waiter, work: Any) -> None:
        if (run := self.run()) is not None:
            run._handle.admit_onlookers()
        self.pending.add(waiter, work)

    def _call_when_drained(self, call: Call, action: Callable[[], object]) -> None:
        key = next(self._keys)
        self._when_drained[key] = (call, action)
        call._handle.when_drained(key)

    def drained(self, key: int) -> None:
        self._when_drained.pop(key)[1]()

    def forget_abandoned(self, run_is_over: bool) -> None:
        self.pending.cancel_unwanted(run_is_over)
        for key, (call, _) in self._when_drained.copy().items():
            if run_is_over or call.abandoned:
                del self._when_drained[key]

    def _stream(self, call: Call, chunks: Iterator[str | bytes]) -> None:
        try:
            if call.write(next(chunks)):
                self._call_when_drained(call, partial(self._stream, call, chunks))
        except StopIteration as end:
            call.finish(end.value)
        except Exception as error:
            call.fail(error)

    async def _stream_async(self, call: Call, chunks: AsyncIterator[str | bytes]) -> None:
        try:
            async for chunk in chunks:
                if not call.write(chunk):
                    return
                taken: Future[None] = Future()
                taken.set_running_or_notify_cancel()  # so that it can be given its result even if this is cancelled
                self._call_when_drained(call, partial(taken.set_result, None))
                await asyncio.wrap_future(taken)
        finally:
            if inspect.isasyncgen(chunks):
                await chunks.aclose()

    def _verdict(self, answer: Any, judge: Callable[[Any], Verdict], may_deny: bool = False) -> Verdict:
        # A callback that only watches may return a task that it has started, and not mean the run to wait for it.
        if not (_comes_later(answer) if may_deny else inspect.iscoroutine(answer)):
            return judge(answer)
        self._start(_Deferred(judge, self.failures), answer)
        return None, None

    def read_input(self) -> str | bytes:
        for chunk in self._input:
            if not is_whole_input(chunk):
                raise TypeError(f"stdin must yield str or bytes, not {type(chunk).__name__}")
            if chunk:
                return chunk
        return b""

    def write_output(self, fd: int, data: bytes) -> bool:
        def judge(answer: object) -> Verdict:
            return "refused" if answer is False else None, None

        return not data or self._verdict(self._on_output(fd, data), judge)[0] is None

    def before_command(self, event: Fields) -> str | None:
        answer = self.embedding.hooks["before_command"](event_from(event, self.run()))
        return self._verdict(answer, lambda given: (_denial("before_command", given), None), may_deny=True)[0]

    def after_command(self, event: Fields) -> None:
        self._verdict(self.embedding.hooks["after_command"](event_from(event, self.run())), _no_verdict)

    def before_request(self, fields: Fields) -> tuple[str | None, list[tuple[str, str]]]:
        request = HttpRequest(*fields)
        answer = self.embedding.hooks["before_request"](request)
        denial, headers = self._verdict(
            answer, lambda given: (_denial("before_request", given), header_pairs(request.headers)), may_deny=True
        )
        return denial, headers or []

    def after_request(self, request: Fields, response: Fields) -> None:
        answer = self.embedding.hooks["after_request"](HttpRequest(*request), response_from(response))
        self._verdict(answer, _no_verdict)

    def at_exit(self, outcome: Fields) -> None:
        answer = self.embedding.hooks["at_exit"](result_from(outcome))
        self.after_exit = answer if inspect.iscoroutine(answer) else None
