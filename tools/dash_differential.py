"""Runs the spec cases' scripts, and those of tests/dash, under fuelsh's dash and under the machine's own.

Most spec cases are written for bash, so they also show that what dash refuses is refused here in the same way.
`fuelsh verify` does the running: it confines the real dash, and never gives it a script that passes a limit here.
"""
import argparse
import json
import random
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
USUAL_PATHS = ["spec_cases/shell", "spec_cases/quoting.cases", "tests/dash/scripts.txt"]
CASE = re.compile(r"^### (?!end$)(?P<name>\S+)\n(?P<script>.*?)^### (?:expect|end)$", re.MULTILINE | re.DOTALL)
DIRECTIVE = re.compile(r"^### .*\n", re.MULTILINE)
RETRIES = 8
# The real dash has no virtual clock.
LONG_SLEEP = re.compile(r"\bsleep +(?!0\.[0-4])")
# What generated scripts are made of, and the command that is given each sequence. `sh -n` checks only the syntax.
INGREDIENTS = {
    'test {}': "! ! ( ) -a -o = != -n -z -eq -lt -f -d a b 1 2 .".split() + [""],
    'sh -nc {}': ("if then else fi for in do done while case esac "
                  "{ } ( ) ; ;; & && | ! < >& a a a b=1 f() \" ` $( ${a").split(),
    "sh -c 'a=3; echo $(($1)) $a' sh {}": "1 0 7 010 0x1f a a b + - * / % << < == && || ! ~ ? : = += ( )".split(),
}


def generated(seed: int) -> Iterator[tuple[str, str]]:
    dice = random.Random(seed)
    for kind, (command, words) in enumerate(INGREDIENTS.items()):
        for number in range(10):
            samples = [dice.choices(words, k=dice.randint(1, 7)) for _ in range(40)]
            # The real test may crash on an operator with nothing after it, and an open ${ is a known difference.
            samples = [sample for sample in samples if sample[-1] not in ("-a", "-o", "${a")]
            texts = [shlex.join(each) if command.startswith("test") else shlex.quote(" ".join(each))
                     for each in samples]
            lines = (f'printf %s {shlex.quote(text)}; echo " $({command.format(text)} 2>&1; echo " $?")"\n'
                     for text in texts)
            yield f"generated:{kind}.{number}", "".join(lines)


def lines_of(path: Path) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if line and not line.startswith("#"):
            yield number, line


def scripts(paths: list[Path]) -> Iterator[tuple[str, str]]:
    for path in paths:
        for file in sorted(path.rglob("*.cases")) if path.is_dir() else [path]:
            if file.suffix != ".cases":
                yield from ((f"{file.name}:{number}", line.replace("⏎", "\n")) for number, line in lines_of(file))
                continue
            for case in CASE.finditer(file.read_text(errors="replace")):
                if not re.search(r"^### (only|skip):", case["script"], re.MULTILINE):
                    yield case["name"], DIRECTIVE.sub("", case["script"])


def verify(fuelsh: str, jobs: dict[str, str]) -> dict[str, dict[str, Any]]:
    lines = "".join(
        json.dumps({"id": name, "script": 'exec env -u SHLVL sh -c "$1"', "args": [script]}) + "\n"
        for name, script in jobs.items()
    )
    command = [fuelsh, "verify", "--json", "--linux", "--fuel", "20M", "--timeout", "10"]
    done = subprocess.run(command, input=lines, stdout=subprocess.PIPE, text=True)
    if done.returncode > 1:
        sys.exit(done.returncode)
    return {result["id"]: result for result in map(json.loads, done.stdout.splitlines())}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fuelsh")
    parser.add_argument("paths", nargs="*", type=Path, help="spec cases, or files with a script on each line")
    parser.add_argument("--seed", type=int, default=0, help="of the generated scripts")
    args = parser.parse_args()
    paths = args.paths or [ROOT / path for path in USUAL_PATHS]
    known = {line.split()[0] for _, line in lines_of(ROOT / "tests/dash/known_differences.txt")}

    jobs = {
        name: script
        for name, script in (*scripts(paths), *generated(args.seed))
        if name not in known and not LONG_SLEEP.search(script)
    }
    results = verify(args.fuelsh, jobs)
    # The real dash's stages race to write their messages, so ours need only be one of the outcomes that it has.
    for _ in range(RETRIES):
        if unlike := {name: jobs[name] for name, result in results.items() if result["verdict"] == "messages"}:
            results |= verify(args.fuelsh, unlike)
    passed = failed = skipped = 0
    for result in results.values():
        if result["verdict"] == "same":
            passed += 1
        elif result["verdict"] in ("skipped", "varies"):
            skipped += 1
        else:
            failed += 1
            difference = json.dumps(result["difference"], ensure_ascii=False)
            print("FAILED", result["id"], difference, result.get("reason", ""))
    print(f"{passed} passed, {failed} failed, {skipped} skipped")
    return 0 if passed > 0 and failed == 0 else 1


if __name__ == "__main__":
    sys.exit(main())
