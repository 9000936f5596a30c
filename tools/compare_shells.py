"""compare_shells.py FUELSH SCRIPT...: times each script in fuelsh and in the shells installed here, as a table."""
import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

PEERS = ("bash", "ksh93", "zsh", "mksh")
RUNS = 3
ENVIRONMENT = {"PATH": os.environ["PATH"], "LANG": "C.UTF-8"}


def measure(shell: str, script: str) -> tuple[float, bytes]:
    """The median wall time, start-up included, and what the script printed."""
    seconds = []
    for _ in range(RUNS):
        start = time.perf_counter()
        result = subprocess.run([shell, script], env=ENVIRONMENT, stdin=subprocess.DEVNULL, capture_output=True)
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), result.stdout


def main() -> int:
    fuelsh, *scripts = sys.argv[1:]
    peers = [name for name in PEERS if shutil.which(name)]
    print(f"Medians of {RUNS} runs, and how many times as long as fuelsh. Output is checked against bash's.\n")
    print("| workload | fuelsh | " + " | ".join(peers) + " |\n|---|" + "--:|" * (len(peers) + 1))
    status = 0
    for script in scripts:
        results = {shell: measure(shell, script) for shell in (fuelsh, *peers)}
        ours, expected = results[fuelsh][0], results["bash"][1]
        status |= results[fuelsh][1] != expected
        cells = [
            f"{seconds * 1000:.1f} ms ({seconds / ours:.1f}x)" if output == expected else "wrong output"
            for seconds, output in results.values()
        ]
        print(f"| {Path(script).stem} | " + " | ".join(cells) + " |", flush=True)
    return status


if __name__ == "__main__":
    sys.exit(main())
