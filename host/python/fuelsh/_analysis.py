"""Compiling a script, and looking at one without running it."""
from dataclasses import dataclass, field
from functools import partial
from typing import Literal, Unpack, get_args

from . import _native
from ._options import LimitOptions, given, set_limits

Mode = Literal["read", "write", "append", "read-write"]


class Program:
    """A script compiled once, for any number of sandboxes and threads."""

    def __init__(self, script: str | bytes, **limits: Unpack[LimitOptions]) -> None:
        self._handle = _native.Program(script, _limits(limits))
        self._limits = limits

    def __reduce__(self) -> tuple[object, ...]:
        return partial(Program, **self._limits), (self.source,)

    @property
    def source(self) -> str:
        return self._handle.source()

    @property
    def has_syntax_error(self) -> bool:
        """It still runs: as in bash, the commands before the error do."""
        return self._handle.has_syntax_error()


@dataclass(frozen=True)
class Analysis:
    """A word that is not wholly literal is None."""

    @dataclass(frozen=True)
    class Command:
        line: int
        name: str | None
        args: list[str | None]
        function: str | None  # that it is in

    @dataclass(frozen=True)
    class Redirection:
        line: int
        mode: Mode
        path: str | None

    @dataclass(frozen=True)
    class Function:
        line: int
        name: str

    @dataclass(frozen=True)
    class Note:
        line: int
        message: str

    commands: list[Command]
    redirections: list[Redirection]
    functions: list[Function]
    opaque_reasons: list[Note]
    syntax_error: Note | None
    _json: str = field(repr=False)

    @property
    def opaque(self) -> bool:
        """The script can run something that `commands` does not show."""
        return bool(self.opaque_reasons)

    def to_json(self) -> str:
        """As `fuelsh analyze --json` prints it."""
        return self._json


def _limits(options: LimitOptions) -> _native.Limits:
    return set_limits(_native.Limits(False), given(options, LimitOptions))


def compile(script: str | bytes, **limits: Unpack[LimitOptions]) -> Program:
    return Program(script, **limits)


def analyze(script: str | bytes, **limits: Unpack[LimitOptions]) -> Analysis:
    commands, redirections, functions, reasons, error, json = _native.analyze(script, _limits(limits))
    return Analysis(
        [Analysis.Command(line, name, args, function or None) for line, name, args, function in commands],
        [Analysis.Redirection(line, get_args(Mode)[mode], path) for line, mode, path in redirections],
        [Analysis.Function(*fields) for fields in functions],
        [Analysis.Note(*fields) for fields in reasons],
        None if error is None else Analysis.Note(*error),
        json,
    )


def disassemble(script: str | bytes, **limits: Unpack[LimitOptions]) -> str:
    """As `fuelsh disasm` prints it."""
    return _native.disassemble(script, _limits(limits))
