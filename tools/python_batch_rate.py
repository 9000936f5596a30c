"""Times the same small jobs through `fuelsh batch` and through Python's `fuelsh.batch`, on all cores.

The package must be on PYTHONPATH, where `host/python/dev build` leaves it in build/python.
"""
import argparse
import json
import random
import resource
import subprocess
import tempfile
import time
from collections import deque
from collections.abc import Callable
from importlib import import_module
from statistics import median

from million_jobs import ordinary_job

ROUNDS = 15


def cpu_seconds() -> float:
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def measure(work: Callable[[], object]) -> tuple[float, float]:
    """Wall time, and CPU time."""
    wall, cpu = time.perf_counter(), cpu_seconds()
    work()
    return time.perf_counter() - wall, cpu_seconds() - cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fuelsh")
    parser.add_argument("--jobs", type=int, default=30_000)
    args = parser.parse_args()
    fuelsh = import_module("fuelsh")

    dice = random.Random(0)
    jobs: list[dict[str, object]] = [{"id": index, **ordinary_job(dice)} for index in range(args.jobs)]
    with tempfile.NamedTemporaryFile("w") as file, tempfile.TemporaryFile() as results:
        file.writelines(json.dumps(job) + "\n" for job in jobs)
        file.flush()
        ways: dict[str, Callable[[], object]] = {
            "the command": lambda: subprocess.run([args.fuelsh, "batch", file.name], stdout=results, check=True),
            "`fuelsh.batch`, from dicts to dicts": lambda: deque(fuelsh.batch(jobs), 0),
            "`fuelsh.batch_lines`, from a file": lambda: deque(fuelsh.batch_lines(file.name), 0),
        }
        rounds = [[measure(work) for work in ways.values()] for _ in range(ROUNDS)]
    print(f"Medians of {ROUNDS} rounds of {args.jobs:,} jobs. Each share is taken within a round.\n")
    print("| | jobs a second | of the command's | CPU microseconds a job |\n|---|--:|--:|--:|")
    for name, times in zip(ways, zip(*rounds)):
        wall, cpu = map(median, zip(*times))
        share = median(each[0][0] / own for each, (own, _) in zip(rounds, times))
        print(f"| {name} | {args.jobs / wall:,.0f} | {share:.0%} | {cpu / args.jobs * 1e6:.1f} |")


if __name__ == "__main__":
    main()
