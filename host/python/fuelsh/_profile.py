"""Where a run's fuel went."""
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, get_args

from . import _native

FrameKind = Literal["script", "function", "line", "builtin", "more"]


class Profile:
    """The fuel of `lines`, of `functions`, of `builtins` and of `stacks` each sums to the run's."""

    @dataclass(frozen=True)
    class Line:
        line: int  # 0 for what belongs to none, such as compiling
        fuel: int
        hits: int

    @dataclass(frozen=True)
    class Callee:
        name: str
        fuel: int  # its own
        total_fuel: int  # with what it called
        calls: int

    @dataclass(frozen=True)
    class Stack:
        frames: list[str]  # outermost first
        fuel: int
        kinds: list[FrameKind]  # one for each frame

    @dataclass(frozen=True)
    class File:
        """One that was sourced or run as a script. Its fuel is also counted in the line that led to it."""

        path: str
        source: str
        lines: list["Profile.Line"]
        never_ran: list[int]

    def __init__(self, handle: _native.Profile) -> None:
        self._handle = handle
        source, fuel, lines, never_ran, functions, builtins, stacks, files, _name, _trap = handle.fields()
        self.source: str = source
        self.fuel: int = fuel
        self.lines = [Profile.Line(*fields) for fields in lines]
        self.never_ran: list[int] = never_ran
        self.functions = [Profile.Callee(*fields) for fields in functions]
        self.builtins = [Profile.Callee(*fields) for fields in builtins]
        self.stacks = [
            Profile.Stack(frames, cost, [get_args(FrameKind)[kind] for kind in kinds]) for frames, cost, kinds in stacks
        ]
        self.files = [
            Profile.File(path, text, [Profile.Line(*fields) for fields in ran], never)
            for path, text, ran, never in files
        ]

    def __reduce__(self) -> tuple[Any, ...]:
        return _profile_from, (self._handle.fields(),)

    def annotated_source(self) -> str:
        """As `fuelsh profile` shows it."""
        return self._handle.annotated_source()

    def to_json(self) -> str:
        return self._handle.to_json()

    def flame_graph(self) -> str:
        """A self-contained SVG document."""
        return self._handle.flame_graph()

    def to_lcov(self) -> str:
        """Its coverage as an lcov tracefile, with its own script under its name."""
        return self._handle.to_lcov()


def _profile_from(fields: tuple[Any, ...]) -> Profile:
    return Profile(_native.Profile(fields))


def merged_lcov(profiles: Iterable[Profile]) -> str:
    """One lcov tracefile for all the files that these runs sourced or ran as scripts."""
    coverage = _native.Coverage()
    for profile in profiles:
        coverage.add(profile._handle, "")
    return coverage.lcov()
