"""grade.py FUELSH FOLDER: grades each *.sh file in FOLDER, and prints a CSV of the grades."""
import base64
import csv
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

HERE = Path(__file__).resolve().parent
FIXTURE = HERE / "fixture"
SETUP = (HERE / "setup.sh").read_text()
CHECKER = (HERE / "check.sh").read_text()


class Grade(NamedTuple):
    status: int
    points: list[str]
    note: str = ""


def right_answer() -> str:
    """The count, then the report."""
    with open(FIXTURE / "orders.csv", newline="") as file:
        shipped = [order for order in csv.DictReader(file) if order["status"] == "shipped"]
    totals: Counter[str] = Counter()
    for order in shipped:
        totals[order["region"]] += int(order["quantity"])
    return f"{len(shipped)}\n" + "".join(f"{region} {total}\n" for region, total in totals.most_common())


def job(path: Path, answer: str) -> dict[str, object]:
    # As bytes, since a submission may be in any encoding.
    script = base64.b64encode(path.read_bytes().removeprefix(b"\xef\xbb\xbf")).decode()
    return {
        "id": path.name,
        "steps": [
            {"name": "set-up", "script": SETUP},
            {"name": "submission", "script_base64": script, "limits": {"fuel": "5M", "memory": "16M", "output": "64k"}},
            {"name": "checker", "script": CHECKER, "stdin": answer},
        ],
    }


def grade_of(result: dict[str, Any]) -> Grade:
    _, submission, checker = result["steps"]
    if result["trap"]:
        return Grade(submission["status"], [], result["trap"]["message"])
    # A gap in fuelsh may be no fault of the submission's, so it is noted for a person to look at.
    gaps = [f"{gap['command']}: {gap['what']}" for gap in submission.get("unsupported", [])]
    return Grade(submission["status"], checker["stdout"].split(), result.get("hint") or "; ".join(gaps))


def grade_all(fuelsh: str, paths: list[Path]) -> list[Grade]:
    answer = right_answer()
    jobs = "".join(json.dumps(job(path, answer)) + "\n" for path in paths)
    command = [fuelsh, "batch", "--overlay", f"{FIXTURE}:/fixture", "--env", "FIXTURE=/fixture"]
    results = subprocess.run(command, input=jobs.encode(), stdout=subprocess.PIPE, check=True).stdout
    return [grade_of(json.loads(line)) for line in results.splitlines()]


def main(fuelsh: str, folder: str) -> None:
    paths = sorted(Path(folder).glob("*.sh"))
    if not paths:
        sys.exit(f"{folder} has no *.sh files")
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["submission", "grade", "points", "status", "note"])
    for path, grade in zip(paths, grade_all(fuelsh, paths)):
        table.writerow([path.name, len(grade.points), " ".join(grade.points), grade.status, grade.note])


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
