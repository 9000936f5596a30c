"""Runs seeded random commands in fuelsh and in the real bash and GNU tools, and shows where stdout or status differ.

Read each difference before copying it: GNU sed and gawk, for one, split a UTF-8 character after an empty match.
"""
import argparse
import base64
import json
import os
import shlex
import subprocess
import sys
import tempfile
from random import Random
from typing import NamedTuple

import generators

ENVIRONMENT = {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "TZ": "UTC"}


class Job(NamedTuple):
    script: str
    stdin: str


class Answer(NamedTuple):
    status: int
    stdout: bytes


def make_job(tool: str, rng: Random) -> Job:
    command = shlex.join(["gawk" if tool == "awk" else tool, *generators.ARGUMENTS[tool](rng)])
    return Job(rng.choice(["", "", "", "LC_ALL=C "]) + command, generators.text(rng))


def ask_fuelsh(fuelsh: str, jobs: list[Job]) -> list[Answer]:
    lines = "".join(json.dumps(job._asdict()) + "\n" for job in jobs)
    output = subprocess.run([fuelsh, "batch", "-j1"], input=lines.encode(), stdout=subprocess.PIPE, check=True).stdout
    return [
        Answer(each["status"], each["stdout"].encode() if "stdout" in each else base64.b64decode(each["stdout_base64"]))
        for each in map(json.loads, output.splitlines())
    ]


def ask_bash(job: Job, folder: str) -> Answer:
    result = subprocess.run(["bash", "-c", job.script], input=job.stdin.encode(), capture_output=True, cwd=folder,
                            env=ENVIRONMENT, timeout=20)
    return Answer(result.returncode, result.stdout)


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev diff", description=__doc__)
    parser.add_argument("fuelsh", help=argparse.SUPPRESS)
    parser.add_argument("--tool", action="append", choices=generators.ARGUMENTS, help="only this one; may be repeated")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=300, help="commands for each tool (300)")
    parser.add_argument("--show", type=int, default=3, help="differences to show for each tool, shortest first (3)")
    options = parser.parse_args()
    status = 0
    with tempfile.TemporaryDirectory() as folder:
        for tool in options.tool or generators.ARGUMENTS:
            rng = Random(f"{tool} {options.seed}")
            jobs = [make_job(tool, rng) for _ in range(options.count)]
            answers = zip(jobs, (ask_bash(job, folder) for job in jobs), ask_fuelsh(options.fuelsh, jobs), strict=True)
            differing = [(job, real, ours) for job, real, ours in answers if real != ours]
            differing.sort(key=lambda each: len(each[0].script) + len(each[0].stdin))
            print(f"{tool}: {len(jobs) - len(differing)} agree, {len(differing)} differ")
            for job, real, ours in differing[:options.show]:
                print(f"  {job.script}\n    stdin  {job.stdin!r}\n    real   {real}\n    fuelsh {ours}")
            status |= bool(differing)
    return status


if __name__ == "__main__":
    sys.exit(main())
