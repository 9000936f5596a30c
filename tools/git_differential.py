"""Plays seeded random edits and git commands in fuelsh and on the real git, and shows where they first differ.

Each step's stdout and status are compared, and after it HEAD, the index and the state of the files. Halfway, the real
git packs both repositories. Both times it also checks what fuelsh wrote with `git fsck`.
"""
import argparse
import difflib
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

import git_sessions

SETTINGS = {
    "GIT_AUTHOR_NAME": "A Writer", "GIT_AUTHOR_EMAIL": "a@example.org", "GIT_COMMITTER_NAME": "A Writer",
    "GIT_COMMITTER_EMAIL": "a@example.org", "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": "/dev/null",
    "GIT_EDITOR": ":", "LANG": "C.UTF-8", "TZ": "UTC",
}
ENVIRONMENT = {"PATH": os.environ["PATH"], **SETTINGS}
MARK = "\n=== step\n"
STATE = "git --no-optional-locks status --porcelain=v2 -b -uall --ignored"
LAST_STEP = "git reflog; git ls-files -s; find . -name .git -prune -o -type f -exec cksum {} + | LC_ALL=C sort"


def script_for(steps: list[str], first: int, folder: Path, with_errors: bool) -> str:
    lines = [f"export {name}='{value}'" for name, value in SETTINGS.items()] + [f"cd {folder}"]
    for number, step in enumerate(steps, first):
        date = f"'{1_700_000_000 + number // 3 * 60} +0100'"
        lines.append(f"export GIT_AUTHOR_DATE={date} GIT_COMMITTER_DATE={date}")
        if step.startswith("git"):
            errors = "2> ../errors; echo status $?" + ("; cat ../errors" if with_errors else "")
            lines.append(f"{{ {step}; }} {errors}; {STATE}")
        else:
            lines.append(f"{{ {step}; }} 2> /dev/null")
        lines.append(f"printf %s '{MARK}'")
    return "\n".join(lines)


def run(command: list[str], folder: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, cwd=folder, env=ENVIRONMENT, stdin=subprocess.DEVNULL, capture_output=True,
                          text=True, errors="backslashreplace", timeout=300)


def first_difference(fuelsh: str, steps: list[str], top: Path, with_errors: bool) -> str | None:
    real, ours = top / "real", top / "ours"
    for side in real, ours:
        (side / "repo").mkdir(parents=True)
    half = len(steps) // 2
    for first, part in (0, steps[:half]), (half, [*steps[half:], LAST_STEP]):
        script = top / "script"
        script.write_text(script_for(part, first, real / "repo", with_errors))
        expected = run(["bash", str(script)], top).stdout.split(MARK)
        result = run([fuelsh, "--fuel", "2000000000", "--mount-rw", f"{ours}:{real}", str(script)], top)
        answers = result.stdout.split(MARK)
        for number, (step, wanted, got) in enumerate(zip(part, expected, answers + [""] * len(part)), first):
            if wanted != got:
                lines = difflib.unified_diff(wanted.split("\n"), got.split("\n"), "git", "fuelsh", lineterm="")
                return "\n".join([f"step {number}: {step}", *lines, result.stderr])
        check = run(["git", "fsck", "--strict", "--no-dangling"], ours / "repo")
        if check.returncode != 0:
            return f"git fsck: {check.stdout}{check.stderr}"
        for side in real, ours:
            run(["git", "-c", "gc.reflogExpire=never", "-c", "gc.reflogExpireUnreachable=never", "gc"], side / "repo")
    return None


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev diff git", description=__doc__)
    parser.add_argument("fuelsh", help=argparse.SUPPRESS)
    parser.add_argument("--seed", type=int, default=0, help="of the first repository; the others count up from it")
    parser.add_argument("--count", type=int, default=200, help="repositories (200)")
    parser.add_argument("--steps", type=int, default=150, help="in each (150)")
    parser.add_argument("--stderr", action="store_true", help="compare it too, though some advice is worded otherwise")
    parser.add_argument("--keep", type=Path, help="leave the repositories in this folder")
    options = parser.parse_args()
    differing = 0
    for seed in range(options.seed, options.seed + options.count):
        steps = git_sessions.session(Random(seed), seed, options.steps)
        with tempfile.TemporaryDirectory() as folder:
            top = (options.keep / str(seed) if options.keep else Path(folder)).resolve()
            difference = first_difference(os.path.abspath(options.fuelsh), steps, top, options.stderr)
        if difference is not None:
            print(f"seed {seed}, {difference}", flush=True)
            differing += 1
    print(f"git: {options.count - differing} agree, {differing} differ")
    return int(differing > 0)


if __name__ == "__main__":
    sys.exit(main())
