"""Files that the host fetches when a script first wants them."""
import inspect
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, TypeVar, get_args

from . import _native
from ._failures import explain
from ._files import Access, HostFolder, file_attributes
from ._pending import in_background

EntryType = Literal["file", "directory", "symlink"]
T = TypeVar("T")
Fetcher = Callable[[str], T | Awaitable[T] | Future[T]]


@dataclass(frozen=True)
class SourceEntry:
    """One name in a folder of a FileSource."""

    name: str
    type: EntryType = "file"
    size: int = 0  # of a file, in bytes
    mode: int | None = None
    modified_ns: int | None = None
    target: str = ""  # of a link


def _fields(entry: SourceEntry) -> tuple[Any, ...]:
    if not isinstance(entry, SourceEntry):
        raise TypeError(f"a listing holds SourceEntry objects, not {type(entry).__name__}")
    if entry.type not in get_args(EntryType):
        raise ValueError(f"{entry.name}: the type must be 'file', 'directory' or 'symlink', not {entry.type!r}")
    if not 0 <= entry.size < 2**63:
        raise ValueError(f"{entry.name}: {entry.size} cannot be a size")
    attributes = file_attributes(entry.mode, entry.modified_ns)
    return entry.name, get_args(EntryType).index(entry.type), entry.size, *attributes, entry.target


def _answer(fetch: _native.Fetch, lists: bool, get: Callable[[], Any]) -> None:
    try:
        answer = get()
        if isinstance(answer, Future) or inspect.isawaitable(answer):
            future = answer if isinstance(answer, Future) else in_background(answer)
            future.add_done_callback(lambda done: _answer(fetch, lists, done.result))
        elif lists:
            fetch.give_entries([_fields(entry) for entry in answer])
        else:
            fetch.give_contents(answer)
    except Exception as error:
        fetch.fail(explain("the file source", error))


class FileSource(HostFolder):
    """Files that never change, for any number of sandboxes to mount. Each is fetched once, and billed to none of them.

    `list` gets a folder's path, such as "src", or "" for the top; `read` gets a file's. Any thread may call them. They
    may return futures, or be async, and then they run on an event loop of fuelsh's own.
    """

    def __init__(
        self, list: Fetcher[Iterable[SourceEntry]], read: Fetcher[str | bytes], access: Access = "ro"
    ) -> None:
        if not callable(list) or not callable(read):
            raise TypeError("a file source needs two callables: list and read")
        if access not in ("ro", "overlay"):
            raise ValueError(f"access must be 'ro' or 'overlay', not {access!r}")

        def ask(fetch: _native.Fetch, lists: bool) -> None:
            _answer(fetch, lists, partial(list if lists else read, fetch.path()))

        self._fetchers = (list, read)
        self.access = access
        self._handle = _native.HostFolder.of_source(ask, get_args(Access).index(access))

    def __reduce__(self) -> tuple[Any, ...]:
        return FileSource, (*self._fetchers, self.access)

    def __repr__(self) -> str:
        return f"FileSource(access={self.access!r})"
