"""compare_shells.py FUELSH PEER[,PEER...] SCRIPT...: times each script in fuelsh and in those shells, as a table.

bash must be among them. Name another only for scripts that it can run, since it may loop on those written for bash.
"""
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RUNS = 3
ENVIRONMENT = {"PATH": os.environ["PATH"], "LANG": "C.UTF-8"}


def measure(shell: str, script: str) -> tuple[float, bytes]:
    """The median wall time, start-up included, and what the script printed."""
    seconds = []
    for _ in range(RUNS):
        with tempfile.TemporaryDirectory() as scratch:
            start = time.perf_counter()
            result = subprocess.run(
                [shell, script], cwd=scratch, env=ENVIRONMENT, stdin=subprocess.DEVNULL, capture_output=True
            )
            seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), result.stdout


def main() -> int:
    fuelsh, *scripts = [os.path.abspath(path) for path in (sys.argv[1], *sys.argv[3:])]
    peers = [name for name in sys.argv[2].split(",") if shutil.which(name)]
    print(f"Medians of {RUNS} runs, and how many times as long as fuelsh. Output is checked against bash's.\n")
    print("| workload | fuelsh | " + " | ".join(peers) + " |\n|---|" + "--:|" * (len(peers) + 1))
    status = 0
    over_bash = []
    for script in scripts:
        results = {shell: measure(shell, script) for shell in (fuelsh, *peers)}
        ours, expected = results[fuelsh][0], results["bash"][1]
        status |= results[fuelsh][1] != expected
        over_bash.append(results["bash"][0] / ours)
        cells = [
            f"{seconds * 1000:.1f} ms ({seconds / ours:.1f}x)" if output == expected else "wrong output"
            for seconds, output in results.values()
        ]
        print(f"| {Path(script).stem} | " + " | ".join(cells) + " |", flush=True)
    print(f"\nGeometric mean: bash takes {statistics.geometric_mean(over_bash):.0f} times as long.\n")
    return status


if __name__ == "__main__":
    sys.exit(main())
