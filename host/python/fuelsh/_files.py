"""A sandbox's files, and the host's folders that it can be shown."""
import errno
import operator
import os
from dataclasses import dataclass
from typing import Any, Literal, get_args

from . import _native

Path = str | bytes | os.PathLike[str]
Access = Literal["ro", "overlay", "rw"]
FileType = Literal["file", "directory", "symlink", "fifo", "device"]


class HostFolder:
    """A folder of the host, for any number of sandboxes and threads to mount.

    With "overlay", writes go to each sandbox's private copy; with "rw", to the host at once.
    """

    def __init__(self, path: Path, access: Access = "ro") -> None:
        if access not in get_args(Access):
            raise ValueError(f"access must be 'ro', 'overlay' or 'rw', not {access!r}")
        self.path = os.fsdecode(path)
        self._absolute_path = os.path.abspath(self.path)
        self.access = access
        self._handle = _native.HostFolder(os.fsencode(path), get_args(Access).index(access))

    def __reduce__(self) -> tuple[Any, ...]:
        return HostFolder, (self._absolute_path, self.access)

    def __repr__(self) -> str:
        return f"HostFolder({self.path!r}, {self.access!r})"


def as_host_folder(folder: HostFolder | Path) -> HostFolder:
    return folder if isinstance(folder, HostFolder) else HostFolder(folder)


@dataclass(frozen=True)
class FileInfo:
    name: str
    type: FileType
    mode: int
    size: int
    modified_ns: int


@dataclass(frozen=True)
class Changes:
    """Absolute paths, in name order. A folder's ends in a slash."""

    created: list[str]
    changed: list[str]  # in its contents or its mode
    deleted: list[str]


def _file_info(fields: tuple[Any, ...]) -> FileInfo:
    return FileInfo(fields[0], get_args(FileType)[fields[1]], *fields[2:])


def file_attributes(mode: int | None, modified_ns: int | None) -> tuple[int | None, int | None]:
    if mode is not None and not 0 <= operator.index(mode) <= 0o7777:
        raise ValueError(f"mode must be from 0 to 0o7777, not {mode:#o}")
    if modified_ns is not None and abs(operator.index(modified_ns)) >= 2**63:
        raise ValueError("modified_ns must fit in 64 bits")
    return mode, modified_ns


class FileAccess:
    """What a Sandbox and a Call offer, and a Run for reading. A relative path is from the working directory."""

    _handle: _native.Files

    def write_file(
        self, path: Path, contents: str | bytes, *, mode: int | None = None, modified_ns: int | None = None
    ) -> None:
        """Makes any missing folders too."""
        self._handle.write_file(os.fspath(path), contents, *file_attributes(mode, modified_ns))

    def make_directory(self, path: Path, *, mode: int | None = None, modified_ns: int | None = None) -> None:
        """Makes any missing parents too."""
        self._handle.make_directory(os.fspath(path), *file_attributes(mode, modified_ns))

    def read_file(self, path: Path) -> bytes:
        contents = self._handle.read_file(os.fspath(path))
        if contents is None:
            raise FileNotFoundError(errno.ENOENT, "No such file in the sandbox", os.fspath(path))
        return contents

    def read_text(self, path: Path, encoding: str = "utf-8", errors: str = "strict") -> str:
        return self.read_file(path).decode(encoding, errors)

    def edit_file(self, path: Path, old: str | bytes, new: str | bytes, *, replace_all: bool = False) -> int:
        """Replaces `old`, which must be there once, or with `replace_all` at least once. Gives the count."""
        return self._handle.edit_file(os.fspath(path), old, new, replace_all)

    def stat(self, path: Path) -> FileInfo | None:
        """None if nothing is there. A link is not followed."""
        fields = self._handle.stat(os.fspath(path))
        return None if fields is None else _file_info(fields)

    def list_directory(self, path: Path = ".") -> list[FileInfo]:
        """In name order."""
        return [_file_info(fields) for fields in self._handle.list_directory(os.fspath(path))]

    def remove(self, path: Path) -> bool:
        """Removes a file or an empty folder. False if it was not there."""
        return self._handle.remove(os.fspath(path))
