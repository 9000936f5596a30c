"""Times `git status` and `git diff` in fuelsh and in the real git, on a packed repository with one edited file.

fuelsh runs under its default limits. It is timed as a whole process on a mounted folder, and in memory, where the time
is what one more command adds to a run that has copied the repository there.
"""
import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from git_differential import ENVIRONMENT

FILES_IN_A_FOLDER = 50
REPEATS_IN_MEMORY = 20


def output_of(command: list[str], folder: Path, stdin: bytes = b"") -> bytes:
    return subprocess.run(command, cwd=folder, env=ENVIRONMENT, input=stdin, stdout=subprocess.PIPE, check=True).stdout


def make_repository(folder: Path, count: int) -> None:
    stream = ["commit refs/heads/main\ncommitter A <a@example.org> 1700000000 +0000\ndata 6\nfirst\n"]
    for number in range(count):
        text = "".join(f"int value_{number}_{line} = {line};\n" for line in range(20))
        group = number // FILES_IN_A_FOLDER
        stream.append(f"M 100644 inline part{group // 32}/group{group}/file{number}.c\ndata {len(text)}\n{text}\n")
    output_of(["git", "init", "-qb", "main"], folder)
    output_of(["git", "fast-import", "--quiet"], folder, "".join(stream).encode())
    output_of(["git", "reset", "-q", "--hard"], folder)
    with (folder / "part0/group0/file0.c").open("a") as file:
        file.write("int edited;\n")
    time.sleep(1.1)  # git reads again every file that is as new as the index
    output_of(["git", "status"], folder)


def seconds_for(command: list[str], folder: Path, runs: int) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        output_of(command, folder)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fuelsh")
    parser.add_argument("--files", type=int, default=50_000)
    parser.add_argument("--runs", type=int, default=11)
    parser.add_argument("--keep", type=Path, help="make the repository in this folder, or use the one there")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        if not (folder / ".git").exists():
            folder.mkdir(exist_ok=True)
            make_repository(folder, options.files)
        fuelsh = [os.path.abspath(options.fuelsh), "--mount-ro", f"{folder}:/repo", "-c"]
        copy = "cp -a /repo ~/copy; cd ~/copy; git status > /dev/null"
        copying = seconds_for([*fuelsh, copy], folder, 3)
        print("| command | git | fuelsh, mounted | fuelsh, in memory |\n|---|--:|--:|--:|")
        status = 0
        for name in "status", "diff":
            mounted = [*fuelsh, f"git -C /repo {name}"]
            repeated = [*fuelsh, copy + f"; git {name}" * REPEATS_IN_MEMORY]
            expected = output_of(["git", name], folder)
            if output_of(mounted, folder) != expected or output_of(repeated, folder) != expected * REPEATS_IN_MEMORY:
                sys.exit(f"git {name}: the output differs")
            real = seconds_for(["git", name], folder, options.runs)
            in_memory = (seconds_for(repeated, folder, 3) - copying) / REPEATS_IN_MEMORY
            ours = [seconds_for(mounted, folder, options.runs), in_memory]
            print(f"| `git {name}` | " + " | ".join(f"{each * 1000:.1f} ms" for each in [real, *ours]) + " |")
            status |= max(ours) > real
    return status


if __name__ == "__main__":
    sys.exit(main())
