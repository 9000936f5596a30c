"""Runs others' tests on the python pack: CPython's own, or sympy's under pytest beside Debian's Python."""
import argparse
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "fuelsh"
PACKAGES = "/usr/lib/python3/dist-packages"
SYMPY_FILES = ["core/tests/test_basic.py", "core/tests/test_symbol.py", "logic/tests/test_inference.py",
               "sets/tests/test_contains.py", "printing/tests/test_str.py", "polys/tests/test_monomials.py"]


def run_jobs(fuelsh: str, scripts: dict[str, str], *options: str) -> list[dict[str, Any]]:
    jobs = "".join(json.dumps({"id": name, "script": script}) + "\n" for name, script in scripts.items())
    output = subprocess.run([fuelsh, "batch", "--linux", "--memory", "1G", "--timeout", "unlimited", *options],
                            input=jobs, text=True, stdout=subprocess.PIPE).stdout
    return [json.loads(line) for line in output.splitlines()]


def cpython(fuelsh: str, names: list[str], fuel: str) -> bool:
    tests = next(CACHE.glob("pack-sources-*/python3.11/Lib/test"))
    subprocess.run(["/usr/bin/python3", "-m", "compileall", "-q", tests / "support", tests / "libregrtest"], check=True)
    names = names or sorted(path.stem for path in tests.glob("test_*"))
    passed = 0
    for result in run_jobs(fuelsh, {name: f"python3 -m test -v {name} 2>&1" for name in names}, "--fuel", fuel,
                           "--overlay", f"{tests}:/usr/local/lib/python3.11/dist-packages/test"):
        output = result["stdout"]
        if "1 test OK." in output:
            passed += 1
            continue
        if result["trap"]:
            causes = [f"trap: {result['trap']['kind']}"]
        else:
            causes = re.findall(r"^(?:FAIL: |ERROR: |test_\w+ (?=skipped --))([^(\n]+)", output, re.M)
        gaps = sorted({gap["what"] for gap in result.get("unsupported", [])})
        print(f"{result['id']}: {', '.join(sorted(set(causes))[:8]) or output[-200:]!r} {gaps or ''}")
    print(f"{passed} of {len(names)} modules passed")
    return passed == len(names)


def sympy(fuelsh: str, names: list[str], fuel: str) -> bool:
    paths = " ".join(f"{PACKAGES}/sympy/{name}" for name in names or SYMPY_FILES)
    script = f"cd /tmp; PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 /usr/bin/python3 -B -m pytest -v -p no:cacheprovider {paths}"
    [result] = run_jobs(fuelsh, {"sympy": script}, "--fuel", fuel, "--mount-ro", f"{PACKAGES}:{PACKAGES}")
    outputs = result["stdout"], subprocess.run(["bash", "-c", script], text=True, capture_output=True).stdout
    ours, real = (set(re.findall(r"(\w+\.py::\S+) ([A-Z]+)", output)) for output in outputs)
    if result["trap"]:
        print(result["trap"]["message"])
    for name, verdict in sorted(ours ^ real):
        print(f"{name}: {verdict} only {'here' if (name, verdict) in ours else 'on Debian'}")
    print(f"{len(ours & real)} of {len(real)} tests end as on Debian; {sum(v == 'PASSED' for _, v in ours)} passed")
    return bool(real) and ours == real


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fuelsh")
    parser.add_argument("suite", choices=["cpython", "sympy"])
    parser.add_argument("names", nargs="*", help="modules such as test_json, or files such as core/tests/test_basic.py")
    parser.add_argument("--fuel", default="20G", help="for each module of CPython's, or for all of sympy's")
    options = parser.parse_args()
    return 0 if (cpython if options.suite == "cpython" else sympy)(options.fuelsh, options.names, options.fuel) else 1


if __name__ == "__main__":
    sys.exit(main())
