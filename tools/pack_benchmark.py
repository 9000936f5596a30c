"""pack_benchmark.py FUELSH: times python3 and sqlite3 beside Debian's, and measures their memory and their fuel."""
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

ENVIRONMENT = {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}
COUNTING = "with recursive c(n) as (select 1 union all select n + 1 from c {}) select {} from c"
ROWS = COUNTING.format("limit 1000000", "count(distinct n % 9973)")
LOOP = "def f():\n t = 0\n for i in range(10 ** 7): t = (t + i * i) % 1000003\n return t\nprint(f())"
WORDS = ("import collections, json, re\nt = json.dumps([{'k%d' % (i % 999): [i, str(i)]} for i in range(10 ** 5)])\n"
         "print(collections.Counter(re.findall(r'k\\d+', t)).most_common(1), len(json.loads(t)))")
# Each has its number of runs.
WORKLOADS = {
    "`print(1)`": (50, ["python3", "-c", "print(1)"]),
    "five imports": (20, ["python3", "-c", "import argparse, json, pathlib, re, subprocess"]),
    "a loop of arithmetic": (3, ["python3", "-c", LOOP]),
    "JSON, a regex and a `Counter`": (3, ["python3", "-c", WORDS]),
    "`sqlite3`, `select 1`": (50, ["sqlite3", ":memory:", "select 1"]),
    "`sqlite3`, a million rows": (3, ["sqlite3", ":memory:", ROWS]),
}
RUNAWAYS = {
    "an endless loop": ["python3", "-c", "while True: pass"],
    "a catastrophic regex": ["python3", "-c", "import re; re.match('(a+)+$', 'a' * 64 + 'b')"],
    "a huge integer": ["python3", "-c", "9 ** 9 ** 9"],
    "runaway recursion": ["python3", "-c", "import sys; sys.setrecursionlimit(10 ** 9)\ndef f(): f()\nf()"],
    "a memory bomb": ["python3", "-c", "x = []\nwhile True: x.append(bytes(9999))"],
    "endless copies": ["python3", "-c", "x = bytes(10 ** 8)\nwhile True: x[1:]"],
    "endless system calls": ["python3", "-c", "import os\nwhile True: os.stat('/tmp')"],
    "endless forks": ["python3", "-c", "import os\nwhile True: os.wait() if os.fork() else os._exit(0)"],
    "endless starts": ["bash", "-c", "while :; do python3 -c pass; done"],
    "an endless query": ["sqlite3", ":memory:", COUNTING.format("", "max(n)")],
}


def timed(command: list[str]) -> tuple[float, subprocess.CompletedProcess[bytes]]:
    start = time.perf_counter()
    result = subprocess.run(command, env=ENVIRONMENT, stdin=subprocess.DEVNULL, capture_output=True)
    return time.perf_counter() - start, result


def compare(fuelsh: str) -> bool:
    print("| | fuelsh | Debian | fuelsh's time over Debian's |\n|---|--:|--:|--:|")
    agree = True
    for name, (runs, command) in WORKLOADS.items():
        pairs = [(timed([fuelsh, "-c", '"$@"', "bash", *command]), timed(command)) for _ in range(runs)]
        ours, real = (statistics.median(pair[side][0] for pair in pairs) for side in (0, 1))
        same = all((a.stdout, a.returncode) == (b.stdout, 0) for (_, a), (_, b) in pairs)
        agree &= same
        ratio = f"{ours / real:.2f}" if same else "wrong output"
        print(f"| {name} | {ours * 1000:.1f} ms | {real * 1000:.1f} ms | {ratio} |", flush=True)
    return agree


def private_memory(fuelsh: str, interpreters: int) -> int:
    """In KiB, of a process in which so many are waiting."""
    waiting = "python3 -c 'import time; print(flush=True); time.sleep(99)'"
    script = f"for _ in $(seq {interpreters}); do {waiting} & done; wait"
    with subprocess.Popen([fuelsh, "--memory", "4G", "-c", script], stdout=subprocess.PIPE, env=ENVIRONMENT) as process:
        assert process.stdout and process.stdout.read(interpreters) == b"\n" * interpreters
        status = Path(f"/proc/{process.pid}/status").read_text()
        process.kill()
    return int(status.partition("RssAnon:")[2].split()[0])


def show_prices(fuelsh: str) -> None:
    print("| Runaway | Trap | ns a unit of fuel |\n|---|---|--:|")
    for name, command in RUNAWAYS.items():
        job = json.dumps({"script": '"$@"', "args": command})
        start = time.perf_counter()
        output = subprocess.run([fuelsh, "batch", "--fuel", "200M", "--memory", "256M"], input=job, env=ENVIRONMENT,
                                text=True, capture_output=True).stdout
        seconds, result = time.perf_counter() - start, json.loads(output)
        print(f"| {name} | {result['trap']['kind']} | {seconds * 1e9 / result['fuel']:.1f} |", flush=True)


def main() -> int:
    fuelsh = sys.argv[1]
    agree = compare(fuelsh)
    each = (private_memory(fuelsh, 51) - private_memory(fuelsh, 1)) / 50 / 1024
    print(f"\nA waiting interpreter holds {each:.1f} MiB of its own.\n")
    show_prices(fuelsh)
    return 0 if agree else 1


if __name__ == "__main__":
    sys.exit(main())
