"""with_bats.py FUELSH: grades each script of bats/submissions with Debian's bats, which gives each test a second."""
import json
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
BATS_FOLDERS = ["/usr/lib/bats-core", "/usr/libexec/bats-core"]


def job(submission: Path) -> dict[str, object]:
    return {
        "id": submission.stem,
        "env": {"BATS_TEST_TIMEOUT": "1"},
        "files": {
            "/usr/bin/bats": Path("/usr/bin/bats").read_text(),
            "tests.bats": (HERE / "bats/tests.bats").read_text(),
            "orders.csv": (HERE / "fixture/orders.csv").read_text(),
            "submission.sh": submission.read_text(),
        },
        "script": "bash /usr/bin/bats --tap tests.bats",
    }


def verdicts(tap: str) -> list[str]:
    return ["ok" if line.startswith("ok ") else "timeout" if "# timeout" in line else "not ok"
            for line in tap.splitlines() if line.startswith(("ok ", "not ok "))]


def main(fuelsh: str) -> None:
    jobs = "".join(json.dumps(job(path)) + "\n" for path in sorted((HERE / "bats/submissions").glob("*.sh")))
    command = [fuelsh, "batch", "--linux", *(f"--mount-ro={folder}:{folder}" for folder in BATS_FOLDERS)]
    results = subprocess.run(command, input=jobs, text=True, stdout=subprocess.PIPE, check=True).stdout
    for result in map(json.loads, results.splitlines()):
        grade = result["trap"]["message"] if result["trap"] else ", ".join(verdicts(result["stdout"]))
        print(f"{result['id']}: {grade}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
