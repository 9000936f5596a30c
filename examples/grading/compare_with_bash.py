"""compare_with_bash.py FUELSH [COUNT]: grades generated submissions in fuelsh and in real bash, and compares them.

It takes no folder of submissions, since real bash has no sandbox.
"""
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from generate import write_submissions
from grade import CHECKER, FIXTURE, SETUP, Grade, grade_all, right_answer


def grade_in_bash(script: bytes, answer: str) -> Grade:
    with tempfile.TemporaryDirectory() as home:
        environment = {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "HOME": home, "FIXTURE": str(FIXTURE)}

        def step(text: str | bytes, stdin: str = "") -> subprocess.CompletedProcess[bytes]:
            return subprocess.run(["bash", "-c", text], cwd=home, env=environment, input=stdin.encode(),
                                  capture_output=True, timeout=60)

        step(SETUP).check_returncode()
        return Grade(step(script).returncode, step(CHECKER, answer).stdout.decode().split())


def main(fuelsh: str, count: str = "1000") -> int:
    answer = right_answer()
    agreed = 0
    with tempfile.TemporaryDirectory() as folder:
        paths = write_submissions(Path(folder), int(count))
        grades = grade_all(fuelsh, paths)
        for path, ours in zip(paths, grades):
            theirs = grade_in_bash(path.read_bytes(), answer)
            if (ours.status, ours.points) == (theirs.status, theirs.points):
                agreed += 1
            else:
                print(f"{path.name}: fuelsh gives {ours}, and bash {theirs}\n{path.read_text()}")
    spread = sorted(Counter(len(grade.points) for grade in grades).items())
    print(f"{agreed} of {count} agree; by grade:", ", ".join(f"{grade} ({number})" for grade, number in spread))
    return 0 if agreed == int(count) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) in (2, 3) else __doc__)
