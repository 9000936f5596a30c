"""Pipes a million mixed jobs through `fuelsh batch`, and prints its rate and resident memory as they go.

One job in a hundred is a runaway. The jobs repeat after 20,000, far more than the cache of compiled scripts holds, so
that making them takes no time from the batch.
"""
import argparse
import json
import os
import random
import re
import subprocess
import sys
import threading
import time
from collections import Counter
from pathlib import Path
from typing import IO

DISTINCT = 20_000
LIMITS = ["--fuel", "200k", "--memory", "2M", "--max-output", "32k", "--max-depth", "100", "--max-tasks", "16"]
RUNAWAYS = {
    "fuel": "while :; do :; done",
    "memory": "x=a; while :; do x=$x$x; done",
    "output": "yes",
    "depth": "f() { f; }; f",
    "tasks": "while :; do sleep 9 & done",
}
WORDS = "ash beech cedar elm fir hazel larch maple oak pine rowan yew".split()


def ordinary_job(dice: random.Random) -> dict[str, object]:
    word, number = dice.choice(WORDS), dice.randint(2, 30)
    name = f"{word}{dice.randrange(10**6)}"
    rows = "".join(f"{dice.choice(WORDS)},{dice.randint(1, 999)}\n" for _ in range(number))
    jobs: list[dict[str, object]] = [
        {"script": f"for (({name} = 0; {name} < {number}; {name}++)); do ((t += {name})); done; echo $t"},
        {"script": f"{name}() {{ local s=${{1^^}}; echo \"${{s//A/4}}\"; }}; {name} {word}"},
        {"script": f"cut -d, -f1 {name} | sort | uniq -c | sort -rn | head -n 3", "files": {name: rows}},
        {"script": f"awk -F, '{{ {name} += $2 }} END {{ print {name} }}'", "stdin": rows},
        {"script": f"grep -v {word} {name} | sed 's/,/ = /'", "files": {name: rows}},
        {"script": f"jq '[.{name}[] * 2] | add'", "stdin": json.dumps({name: list(range(number))})},
        {"script": f"mkdir out; seq {number} > out/{name}", "collect": ["out/*"]},
        {"steps": [{"script": f"seq {number} > {name}"}, {"script": f"wc -l < {name}"}],
         "expect": {"stdout": f"{number}\n"}},
    ]
    return dice.choice(jobs)


def feed(pipe: IO[bytes], lines: list[bytes], count: int) -> None:
    with pipe:
        block = b"".join(lines)
        for _ in range(count // len(lines)):
            pipe.write(block)
        pipe.write(b"".join(lines[:count % len(lines)]))


def resident_mebibytes(pid: int) -> float:
    """Zero once the process has ended."""
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fuelsh")
    parser.add_argument("--jobs", type=int, default=1_000_000)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    args = parser.parse_args()

    dice = random.Random(0)
    kinds = [dice.choice(list(RUNAWAYS)) if index % 100 == 99 else "" for index in range(DISTINCT)]
    lines = [json.dumps({"id": index, **({"script": RUNAWAYS[kind]} if kind else ordinary_job(dice))}).encode() + b"\n"
             for index, kind in enumerate(kinds)]
    runaways = Counter(kind for index in range(args.jobs) if (kind := kinds[index % DISTINCT]))

    print("| jobs | seconds | jobs a second | resident MiB |\n|--:|--:|--:|--:|")
    start = time.perf_counter()
    batch = subprocess.Popen([args.fuelsh, "batch", f"-j{args.threads}", *LIMITS],
                             stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    assert batch.stdin and batch.stdout
    threading.Thread(target=feed, args=(batch.stdin, lines, args.jobs), daemon=True).start()

    traps: Counter[str] = Counter()
    done, shown, shown_at, memory, rest = 0, 0, start, 0.0, b""
    while chunk := os.read(batch.stdout.fileno(), 1 << 20):
        whole, newline, rest = (rest + chunk).rpartition(b"\n")
        done += whole.count(b"\n") + len(newline)
        traps.update(kind.decode() for kind in re.findall(rb'"trap": \{"kind": "(\w+)"', whole))
        memory = resident_mebibytes(batch.pid) or memory
        if done * 10 // args.jobs > shown * 10 // args.jobs:
            now = time.perf_counter()
            rate = (done - shown) / (now - shown_at)
            print(f"| {done:,} | {now - start:.1f} | {rate:,.0f} | {memory:.1f} |", flush=True)
            shown, shown_at = done, now
        if len(chunk) < 1 << 14:
            time.sleep(0.001)  # waking for every result would take a core from the batch
    seconds = time.perf_counter() - start
    assert batch.stderr
    sys.stderr.buffer.write(batch.stderr.read())
    print(f"\n{done:,} jobs with -j{args.threads} in {seconds:.1f} s: {done / seconds:,.0f} a second. Traps:",
          ", ".join(f"{kind} {count:,}" for kind, count in sorted(traps.items())))
    if batch.wait() != 0 or done != args.jobs or traps != runaways:
        print(f"Expected status 0, {args.jobs:,} results and the traps {dict(runaways)}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
