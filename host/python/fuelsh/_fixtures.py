"""A host folder as a value, to be sent to another machine and laid out there as a mount would see it."""
import hashlib
import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ._native import Error


class _Entry(NamedTuple):
    path: str  # beneath the folder, which is "."
    mode: int  # with its type
    modified_ns: int
    data: bytes  # a file's contents, or a link's target


def _walk(root: Path) -> Iterator[tuple[Path, os.stat_result]]:
    """Each folder comes before what is in it."""
    waiting = [Path(".")]
    while waiting:
        relative = waiting.pop()
        status = (root / relative).lstat()
        if stat.S_ISDIR(status.st_mode):
            waiting += (relative / name for name in sorted(os.listdir(root / relative), reverse=True))
        yield relative, status


def outline(root: Path) -> list[tuple[Path, int, int, int]] | None:
    """Enough to tell whether a folder has been touched since; None if it cannot be read through."""
    try:
        return [(path, status.st_mode, status.st_size, status.st_mtime_ns) for path, status in _walk(root)]
    except OSError:
        return None


def _entries(root: Path) -> Iterator[_Entry]:
    for relative, status in _walk(root):
        path = root / relative
        if stat.S_ISDIR(status.st_mode):
            data = b""
        elif stat.S_ISLNK(status.st_mode):
            data = os.fsencode(os.readlink(path))
        elif stat.S_ISREG(status.st_mode):
            data = path.read_bytes()
        else:
            raise Error(f"cannot send {path}: a fixture may hold only files, folders and links")
        yield _Entry(str(relative), status.st_mode, status.st_mtime_ns, data)


class Fixture:
    def __init__(self, folder: str | os.PathLike[str]) -> None:
        root = Path(folder).resolve()
        if not root.is_dir():
            raise Error(f"cannot send {os.fspath(folder)}: it is not a folder")
        self._entries = list(_entries(root))

    def digest(self) -> str:
        """Of all that a script could see."""
        digest = hashlib.sha256()
        for path, mode, modified_ns, data in self._entries:
            digest.update(ascii((path, mode, modified_ns, len(data))).encode())
            digest.update(data)
        return digest.hexdigest()

    def lay_out(self, root: Path) -> None:
        """Makes `root`, which must not exist yet."""
        for entry in self._entries:
            path = root / entry.path
            if stat.S_ISDIR(entry.mode):
                path.mkdir()
            elif stat.S_ISLNK(entry.mode):
                path.symlink_to(os.fsdecode(entry.data))
            else:
                path.write_bytes(entry.data)
        # Afterwards, since filling a folder changes its time, and its mode may forbid it.
        for entry in reversed(self._entries):
            path = root / entry.path
            if not stat.S_ISLNK(entry.mode):
                path.chmod(stat.S_IMODE(entry.mode))
            os.utime(path, ns=(entry.modified_ns, entry.modified_ns), follow_symlinks=False)
