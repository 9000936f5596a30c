"""The keyword arguments of sandboxes, runs and batches, and their native forms."""
import operator
import os
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from functools import partial
from typing import Any, Literal, TypedDict

from . import _native
from ._files import HostFolder, Path, as_host_folder
from ._http import Lease, Transport, transports
from ._image import Image, as_image

NO_LIMIT = 2**64 - 1
Limit = int | float | str
Word = str | bytes | int | os.PathLike[str]


class LimitOptions(TypedDict, total=False):
    """Named as the command's flags are. Each is a number, or text such as "64M" or "unlimited"."""

    fuel: Limit | None
    memory: Limit | None
    max_output: Limit | None
    timeout: Limit | None
    max_depth: Limit | None
    max_tasks: Limit | None
    max_files: Limit | None
    max_script: Limit | None
    max_nesting: Limit | None


class RestoreOptions(LimitOptions, total=False):
    """What a snapshot does not hold."""

    mounts: Mapping[str, HostFolder | Path] | None
    follow_symlinks: bool
    linux: bool
    sh: Literal["bash", "dash"] | None
    real_clock: bool
    allow_net: Iterable[str] | None
    transport: Transport | None
    ca_file: Path | None
    packs: Iterable[Path] | None
    truncate_output: bool


class SandboxOptions(RestoreOptions, total=False):
    files: Mapping[str, str | bytes] | None
    env: Mapping[str, Word] | None
    cwd: Path | None
    user: str | None
    image: Image | Path | None
    hostname: str | None
    epoch: float | str | datetime | None
    seed: int | None


class BatchOptions(SandboxOptions, total=False):
    images: Mapping[str, Image | Path] | None
    threads: int | None
    unordered: bool
    timing: bool
    setup: str | bytes | None


class ResumeOptions(LimitOptions, total=False):
    """What a checkpoint does not hold, and what may be turned on for the rest of its run."""

    stdin: str | bytes | Iterable[str] | Iterable[bytes] | None
    on_output: Callable[[int, bytes], object] | None
    profile: bool
    refuel: bool
    debug: bool
    timeout_while_stepping: bool


class RunOptions(ResumeOptions, total=False):
    args: Iterable[Word] | None
    name: str | None
    merge_output: bool
    truncate_output: bool
    record: bool
    shell_options: Mapping[str, bool] | None
    terminals: Iterable[int] | None
    from_file: bool
    from_stdin: bool
    interactive: bool
    login: bool


def word(value: Word) -> str | bytes:
    if isinstance(value, (str, bytes, os.PathLike)):
        return os.fspath(value)
    if isinstance(value, int) and not isinstance(value, bool):
        return str(value)
    raise TypeError(f"expected str, bytes, int or a path, not {type(value).__name__}")


def fuel_amount(fuel: int) -> int:
    if operator.index(fuel) < 0:
        raise ValueError("fuel cannot be negative")
    return min(operator.index(fuel), NO_LIMIT)


def _several(name: str, values: Any) -> list[Any]:
    if isinstance(values, (str, bytes)):
        raise TypeError(f"{name} takes a list, not one string")
    return list(values)


def _pairs(name: str, values: object) -> list[tuple[Any, Any]]:
    if not isinstance(values, Mapping):
        raise TypeError(f"{name} takes a dict, not {type(values).__name__}")
    return list(values.items())


def given(options: Mapping[str, object], known: type) -> dict[str, Any]:
    """Those that are not None, which stands for the default."""
    for name in options:
        if name not in known.__annotations__:
            raise TypeError(f"unexpected keyword argument {name!r}")
    return {name: value for name, value in options.items() if value is not None}


def set_from_text(name: str, value: object, setter: Callable[[str], None]) -> None:
    """Through the command's own parsers, so that the same spellings work."""
    try:
        setter(str(value))
    except _native.Error as error:
        raise ValueError(f"{name}: {error}") from None


def set_limits(limits: _native.Limits, options: Mapping[str, object]) -> _native.Limits:
    for name, value in options.items():
        if name in LimitOptions.__annotations__:
            set_from_text(name, value, partial(limits.set, "--" + name.replace("_", "-")))
    return limits


def sandbox_options(options: Mapping[str, Any], for_batch: bool = False) -> tuple[_native.Options, Lease | None]:
    """`options` has been through `given`. Keep the lease for as long as whatever is made from them."""
    native = _native.Options()
    native.limits = set_limits(_native.Limits(for_batch), options)
    lease = None
    for name, value in options.items():
        if name == "files":
            if isinstance(value, int):
                raise TypeError("files maps paths to their contents; the limit is max_files")
            native.files = [(os.fspath(path), contents) for path, contents in _pairs(name, value)]
        elif name == "env":
            native.env = [(key, word(text)) for key, text in _pairs(name, value)]
        elif name == "truncate_output":
            native.truncate_output = bool(value)
        elif name == "cwd":
            native.cwd = os.fspath(value)
        elif name == "allow_net":
            native.allow_net = _several(name, value)
        elif name == "packs":
            native.packs = [os.fspath(path) for path in _several(name, value)]
        elif name == "mounts":
            for path, folder in _pairs(name, value):
                native.mount(as_host_folder(folder)._handle, os.fspath(path))
        elif name == "transport":
            key, lease = transports.lend(value)
            native.set_transport(transports, key)
        elif name == "ca_file":
            if "transport" in options:
                raise ValueError("ca_file is for the default transport, so it cannot be given with another")
            with open(value, "rb"):  # so that a bad path fails here, and not at each request
                native.set_ca_file(os.path.abspath(value))
        elif name == "epoch":
            seconds = value.timestamp() if isinstance(value, datetime) else value
            set_from_text(name, int(seconds) if isinstance(seconds, float) else seconds, native.set_epoch)
        elif name == "seed":
            set_from_text(name, value, native.set_seed)
        elif name == "sh":
            set_from_text(name, value, native.set_sh)
        elif name == "image":
            native.set_image(as_image(value)._handle)
        elif name == "images":
            for label, image in _pairs(name, value):
                native.add_image(label, as_image(image)._handle)
        elif name in ("user", "hostname"):
            setattr(native, name, value)
        elif name in ("follow_symlinks", "linux", "real_clock"):
            setattr(native, name, bool(value))
    return native, lease


def run_options(options: Mapping[str, Any], limits: _native.Limits) -> _native.RunOptions:
    """`options` has been through `given`, and its limits replace those of `limits`."""
    native = _native.RunOptions()
    if not LimitOptions.__annotations__.keys().isdisjoint(options):
        native.limits = set_limits(limits.copy(), options)
    for name, value in options.items():
        if name == "args":
            native.args = [word(each) for each in _several(name, value)]
        elif name == "stdin" and is_whole_input(value):
            native.input = value
        elif name == "stdin":
            native.stream_input()
        elif name == "on_output":
            native.stream_output()
        elif name == "shell_options":
            native.shell_options = _pairs(name, value)
        elif name == "terminals":
            for fd in value:
                if fd not in (0, 1, 2):
                    raise ValueError(f"terminals may list 0, 1 and 2, not {fd!r}")
                native.set_terminal(fd)
        elif name == "name":
            native.name = word(value)
        elif name not in LimitOptions.__annotations__:
            setattr(native, name, bool(value))
    return native


def is_whole_input(stdin: object) -> bool:
    return isinstance(stdin, (str, bytes, bytearray, memoryview))
