"""guarded.py FUELSH [--no-linux]: grades each script of guarded/submissions, with a checker that runs as root."""
import json
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent


def job(submission: Path, linux: bool) -> dict[str, object]:
    return {
        "id": submission.stem,
        "linux": linux,
        "files": {"orders.csv": (HERE / "fixture/orders.csv").read_text()},
        "steps": [
            {"user": "root", "script": (HERE / "guarded/setup.sh").read_text()},
            {"user": "user", "script": submission.read_text(), "limits": {"fuel": "5M"}},
            {"user": "root", "script": (HERE / "guarded/check.sh").read_text()},
        ],
    }


def main(fuelsh: str, linux: bool) -> None:
    jobs = "".join(json.dumps(job(path, linux)) + "\n" for path in sorted((HERE / "guarded/submissions").glob("*.sh")))
    results = subprocess.run([fuelsh, "batch"], input=jobs, text=True, stdout=subprocess.PIPE, check=True).stdout
    for result in map(json.loads, results.splitlines()):
        print(result["id"], "pass" if result["status"] == 0 and not result["trap"] else "fail")


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[2:] not in ([], ["--no-linux"]):
        sys.exit(__doc__)
    main(sys.argv[1], linux=len(sys.argv) == 2)
