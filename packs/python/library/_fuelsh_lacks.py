"""What the stand-ins for missing modules call, so that a run's `unsupported` tells our gap from a script's mistake."""
import sys
from types import FrameType

import _fuelsh  # type: ignore[import]

STANDARD = __file__.rpartition("/")[0]


def importers() -> list[str]:
    """The files that have led to this call, nearest first."""
    files = []
    frame: FrameType | None = sys._getframe(1)
    while frame:
        if not frame.f_code.co_filename.startswith(("<frozen importlib", f"{STANDARD}/importlib")):
            files.append(frame.f_code.co_filename)
        frame = frame.f_back
    return files


def refuse(module: str) -> None:
    # Past this file and the stand-in come a wrapper, such as ssl.py, and its user. One in the standard library, such as
    # asyncio, is only asking.
    if not all(file.startswith(STANDARD) for file in importers()[2:4]):
        _fuelsh.note_unsupported(f"the module {module.lstrip('_')} (L-PACK-002)")
    raise ModuleNotFoundError(f"No module named {module!r}", name=module)
