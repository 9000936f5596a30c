"""tidy.py FILE...: runs clang-tidy on each .c and .cpp, unless it and all that it includes have passed as they are.

Most of clang-tidy's time goes to the standard headers. So when there are many files to check, those that the build
compiles as one are checked as one.
"""
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
PASSED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "fuelsh" / "tidy"
TIDY = "clang-tidy-19"
INCLUDE = re.compile(rb'^#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)
MEANINGFUL_FLAG = re.compile(r"-(I|D|W|std|isystem|m(?!stringop))")
C_FLAGS = ("-std=gnu11", "-Wall", "-Wextra", "-I../host/include")
EXTRA_FLAGS = ["-Wno-missing-designated-field-initializers", "-Wno-unknown-warning-option"]
MOST_CHECKED_ALONE = 100


@dataclass(frozen=True)
class Unit:
    """What the build compiles as one, with its flags, less those that only shape the object file."""
    path: Path
    flags: tuple[str, ...]


@functools.cache
def read(path: Path) -> tuple[bytes, list[Path]]:
    """A file's digest, and the project's files that it includes."""
    text = path.read_bytes()
    folders = (ROOT, ROOT / "host/include", path.parent)
    candidates = (folder / name.decode() for name in INCLUDE.findall(text) for folder in folders)
    return hashlib.sha256(text).digest(), [each for each in candidates if each.is_file()]


def fingerprint(source: Path, settings: str) -> str:
    files = [ROOT / ".clang-tidy", source]
    digest = hashlib.sha256(settings.encode())
    for path in files:
        contents, included = read(path)
        digest.update(contents)
        files.extend(each for each in included if each not in files)
    return digest.hexdigest()


def sources_in(unit: Path) -> list[Path]:
    """The files that the build compiles as one."""
    if BUILD not in unit.parents or "-unity" not in unit.name:
        return [unit]
    return [(BUILD / name.decode()).resolve() for name in INCLUDE.findall(unit.read_bytes())]


def build_units() -> dict[Path, Unit]:
    units: dict[Path, Unit] = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        words = [word for word in shlex.split(entry["command"]) if MEANINGFUL_FLAG.match(word)]
        unit = Unit((BUILD / entry["file"]).resolve(), tuple(word for word in words if not word.endswith(".p")))
        for source in sources_in(unit.path):
            units.setdefault(source, unit)
    return units


def check(flags: tuple[str, ...], stamps: dict[Path, Path]) -> bool:
    """Checks these sources together, and leaves their stamps if they pass."""
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as together:
        together.writelines(f'#include "{source}"\n' for source in stamps)
        together.flush()
        path = together.name if len(stamps) > 1 else str(*stamps)
        command = [TIDY, "--quiet", f"--config-file={ROOT / '.clang-tidy'}", path, "--", *flags, *EXTRA_FLAGS]
        result = subprocess.run(command, cwd=BUILD, capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout or result.stderr, end="", flush=True)
        return False
    for stamp in stamps.values():
        stamp.touch()
    return True


def main() -> int:
    PASSED.mkdir(parents=True, exist_ok=True)
    version = subprocess.run([TIDY, "--version"], check=True, capture_output=True, text=True).stdout.splitlines()[0]
    units = build_units()
    usual = units[ROOT / "host/cli/main.cpp"].flags  # for a source that this configuration does not build
    due: dict[Unit, dict[Path, Path]] = {}
    for source in (Path(name).resolve() for name in sys.argv[1:] if name.endswith((".c", ".cpp"))):
        unit = Unit(source, C_FLAGS) if source.suffix == ".c" else units.get(source, Unit(source, usual))
        stamp = PASSED / fingerprint(source, " ".join([version, *unit.flags, *EXTRA_FLAGS]))
        if not stamp.exists():
            due.setdefault(unit, {})[source] = stamp
    checks = [(unit.flags, {source: stamp}) for unit, stamps in due.items() for source, stamp in stamps.items()]
    if len(checks) > MOST_CHECKED_ALONE:
        checks = [(unit.flags, stamps) for unit, stamps in due.items()]
    with ThreadPoolExecutor(int(os.environ.get("JOBS") or os.cpu_count() or 1)) as pool:
        passed = list(pool.map(lambda each: check(*each), checks))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
