"""What the host's commands and hooks are given, and what they give back."""
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, get_args

from . import _native
from ._failures import explain
from ._files import FileAccess
from ._options import fuel_amount

if TYPE_CHECKING:
    from ._run import Run

Kind = Literal["function", "builtin", "utility", "script", "host_command"]


@dataclass(frozen=True)
class Reply:
    stdout: str | bytes = ""
    stderr: str | bytes = ""
    status: int = 0


# Text is stdout, and a number is the status.
Answer = Reply | str | bytes | int | None


class Call(FileAccess):
    """One call of a host command. Any thread may use it, and its files, until it is finished."""

    _handle: _native.Call

    def __init__(self, handle: _native.Call) -> None:
        self._handle = handle
        # `resumed`: it was unfinished when its run was saved. What it charged and wrote then counts towards this time.
        self.name, self.args, self.cwd, self.line, self.resumed = handle.describe()

    def __repr__(self) -> str:
        return f"<fuelsh.Call {self.name} {self.args!r}>"

    @cached_property
    def env(self) -> dict[str, str]:
        """The exported variables."""
        return dict(self._handle.env())

    @cached_property
    def stdin_bytes(self) -> bytes:
        """All of standard input. If it is never asked for, it stays for the next command."""
        return self._handle.input()

    @cached_property
    def stdin(self) -> str:
        """The same as text. Bytes that are not UTF-8 become surrogates, and go back unchanged in a reply."""
        return self.stdin_bytes.decode(errors="surrogateescape")

    @property
    def abandoned(self) -> bool:
        """The script has stopped waiting: its run is over, or the command was killed."""
        return self._handle.abandoned()

    def charge(self, fuel: int) -> None:
        """Adds to the run's bill. A run that cannot pay traps before the reply is written."""
        self._handle.charge(fuel_amount(fuel))

    @property
    def fuel_left(self) -> int:
        """What the run can still pay, after all that its unfinished calls have charged."""
        return self._handle.fuel_left()

    def try_charge(self, fuel: int) -> bool:
        """Charges only if the run can pay, so ask before doing the work."""
        return self._handle.try_charge(fuel_amount(fuel))

    def write(self, data: str | bytes, fd: int = 1) -> bool:
        """Output ahead of the reply. False once the script has stopped waiting."""
        return self._handle.write(data, fd)

    def finish(self, answer: Answer = None) -> None:
        """Only the first of these and of `fail` counts."""
        if isinstance(answer, Reply):
            self._handle.finish(answer.stdout, answer.stderr, answer.status & 255)
        elif isinstance(answer, (str, bytes, bytearray, memoryview)):
            self._handle.finish(answer, "", 0)
        elif answer is None or (isinstance(answer, int) and not isinstance(answer, bool)):
            self._handle.finish("", "", (answer or 0) & 255)
        else:
            raise TypeError(f"a command must give str, bytes, a status, a Reply or None, not {type(answer).__name__}")

    def fail(self, reason: str | BaseException) -> None:
        """Status 1, and "NAME: reason" on stderr."""
        self._handle.fail(explain(self.name, reason) if isinstance(reason, BaseException) else reason)


Command = Callable[[Call], Answer | Awaitable[Answer] | Future[Any] | Iterator[Any] | AsyncIterator[Any]]


@dataclass(frozen=True)
class CommandEvent:
    kind: Kind
    name: str  # what it resolved to: a copy of rm under any name is "rm", and a script is its path
    args: list[str]
    line: int
    fuel: int  # that the run has used so far
    status: int  # afterwards
    run: "Run | None" = field(default=None, compare=False, repr=False)  # to look at; None while it is being dropped


def event_from(fields: tuple[Any, ...], run: "Run | None") -> CommandEvent:
    kind, name, args, line, fuel, status = fields
    return CommandEvent(get_args(Kind)[kind], name, args, line, fuel, status, run)
