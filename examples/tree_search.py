"""tree_search.py [SESSIONS [FILES]]: many episodes over one repository, each ending in a search and a patch.

Every session starts as a fork of one, so they all share the repository, and each holds only what it changes. A scripted
policy stands for the model: it looks around for ten turns, tries three repairs in three forks, and keeps the one that
passes the check.
"""
import os
import resource
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import fuelsh

PER_PACKAGE = 100
REPAIRS = ("*", "/", "+")


def contents(path: str) -> str:
    return f"# {path}\ntotal() {{\n  echo $(($1 - $2))\n}}\n"


def repository(files: int) -> fuelsh.FileSource:
    """A real one would list and read from a checkout, a git server or an object store."""
    def entries(path: str) -> list[fuelsh.SourceEntry]:
        if path == "":
            return [fuelsh.SourceEntry(f"package{number}", "directory") for number in range(files // PER_PACKAGE)]
        names = (f"module{number}.sh" for number in range(PER_PACKAGE))
        return [fuelsh.SourceEntry(name, size=len(contents(f"{path}/{name}"))) for name in names]

    return fuelsh.FileSource(entries, contents, "overlay")


def turns(task: int, files: int) -> list[str]:
    package, module = divmod(task * 7919 % files, PER_PACKAGE)
    return [
        "ls | wc -l",
        f"cd package{package}",
        "ls | head -3",
        f"target=module{module}.sh",
        'cat "$target"',
        "grep -l total *.sh | wc -l",
        'check() { [[ $(source "./$target"; total 6 3) == 9 ]]; }',
        "(sleep 2; check; echo $? > /tmp/first_check) &",
        'grep -n echo "$target"',
        "wait; cat /tmp/first_check",
    ]


def search(session: fuelsh.Session) -> fuelsh.Session:
    for operator in REPAIRS:
        branch = session.fork()
        if branch.run(f"sed -i 's| - | {operator} |' \"$target\" && check").status == 0:
            return branch
    raise RuntimeError("no repair passed the check")


def main(count: int = 1000, files: int = 50_000) -> None:
    start = time.monotonic()
    base = fuelsh.Session(mounts={"/repo": repository(files)}, cwd="/repo")
    # Listed once, here, so that the forks share the listing too. No file is read.
    print(base.run("find . -type f | wc -l").stdout.strip(), "files")
    sessions = [base.fork() for _ in range(count)]

    def play(task: int) -> str:
        for script in turns(task, files):
            result = sessions[task].run(script)
            if result.status != 0:
                raise RuntimeError(f"{script}: {result.to_text()}")
        return search(sessions[task]).diff(base, "/repo")

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        patches = list(pool.map(play, range(count)))
    print(patches[0], end="")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    print(f"{len(set(patches))} different patches in {time.monotonic() - start:.1f} s, with a peak of {peak} MiB")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
