"""start_order.py FUELSH: prints the order in which the command's functions are to be linked (host/cli/start_order.txt).

Each 64 KiB of code that a process touches costs a page fault, and those add up to much of a short script's time. So
what every start runs comes first, and then what most scripts run. A name that is out of date costs only time.
"""
import collections
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# The small constants that describe commands, their lists, the tables of jumps, and the small variables.
DATA = re.compile(
    r"^((?:_ZN6fuelsh\d+k[A-Z]\w*E|_ZTVN6fuelsh\w+)(?= . \w+ \w\w?$)"
    r"|\w+(?:4kAll|6kQuick)(?= )|\S+(?= [bBu] \w+ \w\w?$))",
    re.MULTILINE,
)
CALLGRIND = ["valgrind", "--quiet", "--tool=callgrind", "--demangle=no", "--compress-strings=no", "--separate-recs=1"]


def functions_run(command: list[str]) -> set[str]:
    with tempfile.NamedTemporaryFile("r") as counts:
        subprocess.run(
            [*CALLGRIND, f"--callgrind-out-file={counts.name}", *command],
            stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
        )
        return {line[3:].strip() for line in counts if line.startswith("fn=")}


def main() -> None:
    fuelsh = os.path.abspath(sys.argv[1])
    listing = subprocess.check_output(["nm", "--defined-only", "--portability", fuelsh], text=True)
    own = {line.split()[0] for line in listing.splitlines()}
    at_start = functions_run([fuelsh, "-c", "echo hi"]) & own | {"_start", "frame_dummy", *DATA.findall(listing)}
    with_files = functions_run([fuelsh, "--linux", "-c", "cat /dev/null"]) & own - at_start
    runs = [[fuelsh, "batch", "-j1", "--fuel", "1M", str(ROOT / "examples/jobs.jsonl")]]
    for folder in ("bench/programs", "bench/workloads", "packaging/training"):
        runs += [[fuelsh, str(script)] for script in sorted((ROOT / folder).glob("*.sh"))]
    uses = collections.Counter(name for run in runs for name in functions_run(run) & own - at_start - with_files)
    print("# Written by tools/start_order.py.", *sorted(at_start), *sorted(with_files), sep="\n")
    print(*sorted((name for name in uses if uses[name] > 1), key=lambda name: (-uses[name], name)), sep="\n")


if __name__ == "__main__":
    main()
