"""Where a run's fuel went."""
from dataclasses import dataclass
from typing import Literal, get_args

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

    def __init__(self, handle: _native.Profile) -> None:
        self._handle = handle
        source, fuel, lines, never_ran, functions, builtins, stacks = handle.fields()
        self.source: str = source
        self.fuel: int = fuel
        self.lines = [Profile.Line(*fields) for fields in lines]
        self.never_ran: list[int] = never_ran
        self.functions = [Profile.Callee(*fields) for fields in functions]
        self.builtins = [Profile.Callee(*fields) for fields in builtins]
        self.stacks = [
            Profile.Stack(frames, cost, [get_args(FrameKind)[kind] for kind in kinds]) for frames, cost, kinds in stacks
        ]

    def annotated_source(self) -> str:
        """As `fuelsh profile` shows it."""
        return self._handle.annotated_source()

    def to_json(self) -> str:
        return self._handle.to_json()

    def flame_graph(self) -> str:
        """A self-contained SVG document."""
        return self._handle.flame_graph()
