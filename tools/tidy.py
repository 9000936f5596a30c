"""tidy.py FILE...: runs clang-tidy on each .c and .cpp, unless it and all that it includes have passed as they are."""
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
PASSED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "fuelsh" / "tidy"
TIDY = "clang-tidy-19"
INCLUDE = re.compile(rb'^#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)
MEANINGFUL_FLAG = re.compile(r"-(I|D|W|std|isystem|m(?!stringop))")
C_FLAGS = ["-std=gnu11", "-Wall", "-Wextra", "-I../host/include"]
EXTRA_FLAGS = ["-Wno-missing-designated-field-initializers", "-Wno-unknown-warning-option"]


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


def build_flags() -> dict[Path, list[str]]:
    """Each source's flags, less those that only shape the object file."""
    flags: dict[Path, list[str]] = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        words = [word for word in shlex.split(entry["command"]) if MEANINGFUL_FLAG.match(word)]
        for source in sources_in((BUILD / entry["file"]).resolve()):
            flags.setdefault(source, [word for word in words if not word.endswith(".p")])
    return flags


def check(source: Path, flags: list[str], version: str) -> bool:
    stamp = PASSED / fingerprint(source, version + " ".join(flags))
    if stamp.exists():
        return True
    result = subprocess.run([TIDY, "--quiet", str(source), "--", *flags], cwd=BUILD, capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout or result.stderr, end="", flush=True)
        return False
    stamp.touch()
    return True


def main() -> int:
    PASSED.mkdir(parents=True, exist_ok=True)
    version = subprocess.run([TIDY, "--version"], check=True, capture_output=True, text=True).stdout.splitlines()[0]
    flags = build_flags()
    usual = flags[ROOT / "host/cli/main.cpp"]  # for a source that this configuration does not build
    sources = [Path(name).resolve() for name in sys.argv[1:] if name.endswith((".c", ".cpp"))]
    flags.update({each: C_FLAGS for each in sources if each.suffix == ".c"})
    with ThreadPoolExecutor(int(os.environ.get("JOBS") or os.cpu_count() or 1)) as pool:
        passed = list(pool.map(lambda each: check(each, flags.get(each, usual) + EXTRA_FLAGS, version), sources))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
