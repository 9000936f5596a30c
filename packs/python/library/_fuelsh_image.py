"""Turns the interpreter that was started when the pack was built into the one that a command line asks for.

Only the everyday cases are done here. For anything else `resume` declines, and Python starts from the beginning.
"""
import _io  # type: ignore[import]
import _signal  # type: ignore[import]
import gc
import os
import posix
import site
import sys
import time

import _fuelsh  # type: ignore[import]

LOCALE_VARIABLES = (b"LC_ALL", b"LC_CTYPE", b"LANG")
EXECUTABLES = ("/usr/bin/python3", "/usr/bin/python", "/usr/bin/python3.11")
standard_path: list[str] = []
first_modules: list[object] = []


def prepare() -> object:
    standard_path.extend(folder for folder in sys.path if not folder.endswith("-packages"))
    # What Python caches on first use is then in the image, and need not be written to a copy of its page.
    variables = [b"=".join(each) for each in posix.environ.items()]
    for _ in range(10):
        resume([b"python3", b"-c", b"pass"], variables)
    for folder in set(sys.path_importer_cache) - set(standard_path[1:]):
        del sys.path_importer_cache[folder]
    site.ENABLE_USER_SITE = site.USER_BASE = site.USER_SITE = None
    # The C library reads a zone again only if its name has changed.
    os.environ["TZ"] = "NONE0"
    time.tzset()
    del sys.modules[__name__], sys.modules["gc"]
    # The collector leaves the image's objects alone, so their pages stay shared. Their modules must then outlive the
    # last collection, for Python to empty them and so finalise what a program has put there.
    first_modules.extend(sys.modules.values())
    gc.collect()
    gc.freeze()
    return resume


def suits(environment: dict[bytes, bytes]) -> bool:
    for name in environment:
        if name.startswith((b"PYTHON", b"_PYTHON", b"__PYVENV")) and name != b"PYTHONPATH":
            return False
    for name in LOCALE_VARIABLES:
        if environment.get(name):
            return environment[name] == b"C.UTF-8"
    return False


def find_executable(name: str) -> str:
    if "/" in name:
        return name
    for folder in os.environ.get("PATH", "").split(":"):
        if os.access(f"{folder or '.'}/{name}", os.X_OK):
            return f"{folder}/{name}"
    return ""


def choose_program(words: list[str]) -> bool:
    """Sets what is to run, and sys.argv."""
    first = words[0] if words else ""
    if first in ("-c", "-m") and len(words) > 1:
        command, module = (words[1] + "\n", None) if first == "-c" else (None, words[1])
        _fuelsh.set_program(first, command, module, None)
        sys.argv = [first, *words[2:]]
    elif not words or first == "-":
        _fuelsh.set_program(first, None, None, None)
        sys.argv = words or [""]
    elif first[:1] not in ("-", "") and first != ".":
        _fuelsh.set_program(first, None, None, first if first[0] == "/" else f"{os.getcwd()}/{first}")
        sys.argv = words
    else:
        return False
    return True


def open_standard(fd: int, name: str) -> None:
    mode = "w" if fd else "r"
    binary = _io.open(fd, mode + "b", closefd=False)
    binary.raw.name = f"<{name}>"
    old = getattr(sys, name)
    text = _io.TextIOWrapper(binary, old.encoding, old.errors, "\n", fd == 2 or binary.isatty())
    text.mode = mode
    setattr(sys, name, text)
    setattr(sys, f"__{name}__", text)


def set_signals() -> None:
    ignored = _fuelsh.ignored_signals() | 1 << _signal.SIGPIPE - 1 | 1 << _signal.SIGXFSZ - 1
    _signal.signal(_signal.SIGINT, _signal.default_int_handler)
    while ignored:
        number = ignored.bit_length()
        _signal.signal(number, _signal.SIG_IGN)
        ignored ^= 1 << number - 1


def resume(arguments: list[bytes], variables: list[bytes]) -> bool:
    posix.environ.clear()  # which os.environ is a view of
    for entry in variables:
        name, _, value = entry.partition(b"=")
        posix.environ.setdefault(name, value)
    if not suits(posix.environ):
        return False
    sys.orig_argv = [word.decode("utf-8", "surrogateescape") for word in arguments]
    sys.executable = sys._base_executable = find_executable(sys.orig_argv[0])  # type: ignore[attr-defined]
    try:
        if sys.executable not in EXECUTABLES or not choose_program(sys.orig_argv[1:]):
            return False
        for fd, stream in enumerate(("stdin", "stdout", "stderr")):
            open_standard(fd, stream)
        added = os.environ.get("PYTHONPATH")
        sys.path[:] = [os.path.abspath(folder) for folder in (added.split(":") if added else [])] + standard_path
    except OSError:  # a closed descriptor, or a working directory that has gone
        return False
    # Such a module would have been found in place of ours.
    if added and any(os.path.exists(f"{folder}/encodings") for folder in sys.path[:-len(standard_path)]):
        return False
    main = type(sys)("__main__")  # which the collector does see
    vars(main).update(vars(sys.modules["__main__"]), __annotations__={})
    sys.modules["__main__"] = main
    time.tzset()
    set_signals()
    site.main()
    return True
