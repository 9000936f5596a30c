"""bash as a metered virtual machine.

    box = fuelsh.Sandbox(files={"in.txt": "x\\n"}, fuel=10**6)
    print(box.run("wc -l < in.txt").stdout)
"""
from . import _native
from ._analysis import Analysis, Program, analyze, compile, disassemble
from ._batch import batch, batch_lines
from ._commands import Call, CommandEvent, Reply
from ._files import Changes, FileAccess, FileInfo, HostFolder
from ._http import HttpRequest, HttpResponse, Transport
from ._image import Image
from ._native import Error
from ._options import BatchOptions, LimitOptions, RestoreOptions, ResumeOptions, RunOptions, SandboxOptions
from ._profile import Profile, merged_lcov
from ._result import Gap, Result, StackFrame, Trap
from ._run import Run, State
from ._sandbox import Sandbox, Session
from ._sources import FileSource, SourceEntry

__version__ = _native.version
FUEL_VERSION = _native.fuel_version

__all__ = [
    "Image",
    "FUEL_VERSION", "Analysis", "BatchOptions", "Call", "CommandEvent", "Error", "FileAccess", "FileInfo", "Gap",
    "HostFolder", "HttpRequest", "HttpResponse", "LimitOptions", "Profile", "Program", "Reply", "RestoreOptions",
    "Result", "Run", "RunOptions", "Sandbox", "SandboxOptions", "StackFrame", "State", "Transport", "Trap", "analyze",
    "batch", "batch_lines", "compile", "disassemble",
    "Changes", "FileSource", "Session", "SourceEntry",
    "ResumeOptions", "merged_lcov",
]
