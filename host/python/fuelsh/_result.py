"""What a run comes to."""
from dataclasses import astuple, dataclass, field, replace
from functools import cached_property
from typing import Any

from . import _native
from ._profile import Profile


@dataclass(frozen=True)
class StackFrame:
    function: str
    line: int  # of the call
    # That holds that line; "" for a script that was given as text. Programs for 0.1.0 compare and print frames.
    file: str = field(default="", compare=False, repr=False)


@dataclass(frozen=True)
class Trap:
    """The limit that ended a run."""

    kind: str
    line: int
    message: str
    stack: tuple[StackFrame, ...]  # innermost first
    file: str = field(default="", compare=False, repr=False)


@dataclass(frozen=True)
class Gap:
    """Something real that the script asked for and fuelsh lacks."""

    line: int
    command: str
    what: str


@dataclass(frozen=True)
class Result:
    status: int
    stdout_bytes: bytes
    stderr_bytes: bytes
    fuel: int
    peak_memory: int
    trap: Trap | None
    unsupported: tuple[Gap, ...]
    orphans: int  # background jobs that were ended with the script
    exited: bool  # by `exit` or a fatal error, rather than at its end
    profile: Profile | None = field(default=None, compare=False, repr=False)
    dropped: int = 0  # bytes of output that truncation left out
    jobs: int = 0  # a session's background tasks that go on in its next turn

    @cached_property
    def stdout(self) -> str:
        """As UTF-8, with U+FFFD for any byte that is not."""
        return self.stdout_bytes.decode(errors="replace")

    @cached_property
    def stderr(self) -> str:
        return self.stderr_bytes.decode(errors="replace")

    def to_json(self) -> str:
        """A result line of `fuelsh batch`, without an id."""
        return _native.outcome_json(astuple(replace(self, profile=None)))

    def to_text(self) -> str:
        """For a language model: the output, and then the status, the trap and what was unsupported."""
        return _native.outcome_text(astuple(replace(self, profile=None)))


def result_from(fields: tuple[Any, ...]) -> Result:
    status, stdout, stderr, fuel, peak_memory, trap, gaps, orphans, exited, profile, *rest = fields
    if trap is not None:
        kind, line, message, stack, file = trap
        trap = Trap(kind, line, message, tuple(StackFrame(*frame) for frame in stack), file)
    unsupported = tuple(Gap(*gap) for gap in gaps) if gaps else ()
    return Result(
        status, stdout, stderr, fuel, peak_memory, trap, unsupported, orphans, exited, profile and Profile(profile),
        *rest,
    )
