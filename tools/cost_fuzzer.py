"""Looks for scripts that take more time or memory than they pay for, or that end the process.

Each runs in a process of its own. Its CPU time for a unit of fuel is compared with a plain loop's, and its resident
memory and the size of its result with its limits. A command that is dearer than most is tried again on other values.
"""
import argparse
import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple

from costly_scripts import VARIANTS, Generator

MEMORY, OUTPUT = 32 << 20, 64 << 10
MOST_RESIDENT = 2 * MEMORY + (16 << 20)
LONGEST_RESULT = 6 * OUTPUT + (512 << 10)  # JSON may spend six bytes on one
MOST_CPU_SECONDS = 20
PLAIN_LOOP = "while ((++i)); do :; done"


class Cost(NamedTuple):
    problem: str
    fuel: int = 0
    seconds: float = 0
    resident: int = 0


def measure(fuelsh: str, script: str, fuel: int) -> Cost:
    job = {"script": script, "limits": {"fuel": fuel, "memory": MEMORY, "output": OUTPUT}}
    with tempfile.TemporaryFile() as errors, subprocess.Popen(
        [fuelsh, "batch", "-j1", "--timeout", "unlimited", "-"],
        stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors,
    ) as process:
        assert process.stdin and process.stdout
        resource.prlimit(process.pid, resource.RLIMIT_CPU, (MOST_CPU_SECONDS, MOST_CPU_SECONDS))
        with process.stdin:
            process.stdin.write(json.dumps(job).encode() + b"\n")
        line = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        errors.seek(0)
        if process.returncode != 0:
            return Cost(f"the process ended with {process.returncode}: {errors.read(4000).decode(errors='replace')}")
    result = json.loads(line)
    problem = ""
    if result["fuel"] > fuel or result["peak_memory"] > MEMORY:
        problem = "it passed a limit"
    elif len(line) > LONGEST_RESULT:
        problem = f"its result has {len(line)} bytes"
    return Cost(problem, result["fuel"], usage.ru_utime + usage.ru_stime, usage.ru_maxrss << 10)


class Verdict(NamedTuple):
    problem: str
    suspect: bool = False


class Oracle:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.idle = min(measure(options.fuelsh, ":", options.fuel) for _ in range(3))
        if self.idle.problem:
            sys.exit(f"cost_fuzzer: an empty script failed: {self.idle.problem}")
        if options.spread and not options.sanitized:
            self.plain = min(self.rate(measure(options.fuelsh, PLAIN_LOOP, 5 * options.fuel)) for _ in range(3))

    def rate(self, cost: Cost) -> float:
        """A run that ends early counts as half a full one, so that unpaid work shows and noise does not."""
        return (cost.seconds - self.idle.seconds) / max(cost.fuel, int(self.options.fuel) // 2)

    def judge(self, script: str) -> Verdict:
        cost = measure(self.options.fuelsh, script, self.options.fuel)
        if cost.problem or self.options.sanitized:
            return Verdict(cost.problem)
        if cost.resident - self.idle.resident > MOST_RESIDENT:
            return Verdict(f"{cost.resident >> 20} MiB resident")
        if not self.options.spread:
            return Verdict("")
        rate, most = self.rate(cost), self.options.spread * self.plain
        if rate > most:  # once more, in case the machine was busy
            rate = min(rate, self.rate(measure(self.options.fuelsh, script, self.options.fuel)))
        if rate <= most:
            return Verdict("", suspect=rate > most / 3)
        return Verdict(f"{rate / self.plain:.0f}x a plain loop ({rate * 1e9:.0f} ns a unit, {cost.fuel} units)")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fuelsh")
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--scripts", type=int, help="stop after this many")
    parser.add_argument("--seed", type=int, default=int(time.time()) * 1_000_000, help="of the first script")
    parser.add_argument("--only", default="", metavar="REGEX", help="the commands or cases that match")
    parser.add_argument("--fuel", type=int, default=4_000_000, help="for each script")
    parser.add_argument("--spread", type=float, default=20, help="times a plain loop; 0 leaves time unjudged")
    parser.add_argument("--sanitized", action="store_true", help="judge neither time nor resident memory")
    options = parser.parse_args()

    inventory = subprocess.run([options.fuelsh, "builtins", "--json"], stdout=subprocess.PIPE, check=True).stdout
    generator, oracle = Generator(json.loads(inventory)), Oracle(options)
    deadline, passed, failed, shown = time.monotonic() + options.seconds, 0, 0, set()
    seed, suspect = options.seed, False
    while time.monotonic() < deadline and passed + failed != options.scripts:
        script = generator.script(seed)
        if not re.search(options.only, script.subject):
            seed += VARIANTS
            continue
        verdict = oracle.judge(script.text)
        if not verdict.problem:
            passed += 1
        elif script.subject not in shown:
            failed += 1
            shown.add(script.subject)
            print(f"FAILED with --seed {seed} --scripts 1: {verdict.problem}\n{script.text}\n", flush=True)
        suspect = (suspect or verdict.suspect) and not verdict.problem and (seed + 1) % VARIANTS != 0
        seed += 1 if suspect else VARIANTS - seed % VARIANTS
    print(f"{passed} passed, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
