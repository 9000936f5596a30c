"""The Python half of a run's callbacks. The native half, in callbacks.h, calls these methods by name during a step."""
import inspect
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from . import _native
from ._commands import Call, event_from
from ._http import HttpRequest, Lease, header_pairs, response_from
from ._options import is_whole_input
from ._pending import Pending
from ._result import result_from

Fields = tuple[Any, ...]
_INPUT_CHUNK = 64 << 10


@dataclass
class Embedding:
    """What the host has given one sandbox."""

    lease: Lease | None
    networked: bool
    # Each with whether it finishes its calls itself.
    commands: dict[str, tuple[Callable[[Call], Any], bool]] = field(default_factory=dict)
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


class Callbacks:
    def __init__(self, embedding: Embedding, options: Mapping[str, Any]) -> None:
        self.embedding = embedding
        self.pending = Pending()
        self._input = _chunks(options.get("stdin"))
        self._on_output: Any = options.get("on_output")

    def command(self, handle: _native.Call) -> None:
        call = Call(handle, self.pending.wake)
        callback, deferred = self.embedding.commands[call.name]
        try:
            answer = callback(call)
            if isinstance(answer, Future) or inspect.isawaitable(answer):
                self.pending.add(call, answer)
            elif not deferred:
                call.finish(answer)
        except Exception as error:
            call.fail(error)

    def read_input(self) -> str | bytes:
        for chunk in self._input:
            if not is_whole_input(chunk):
                raise TypeError(f"stdin must yield str or bytes, not {type(chunk).__name__}")
            if chunk:
                return chunk
        return b""

    def write_output(self, fd: int, data: bytes) -> bool:
        return not data or self._on_output(fd, data) is not False

    def before_command(self, event: Fields) -> str | None:
        return _denial("before_command", self.embedding.hooks["before_command"](event_from(event)))

    def after_command(self, event: Fields) -> None:
        self.embedding.hooks["after_command"](event_from(event))

    def before_request(self, fields: Fields) -> tuple[str | None, list[tuple[str, str]]]:
        request = HttpRequest(*fields)
        denial = _denial("before_request", self.embedding.hooks["before_request"](request))
        return denial, header_pairs(request.headers)

    def after_request(self, request: Fields, response: Fields) -> None:
        self.embedding.hooks["after_request"](HttpRequest(*request), response_from(response))

    def at_exit(self, outcome: Fields) -> None:
        self.embedding.hooks["at_exit"](result_from(outcome))
