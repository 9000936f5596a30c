"""fuzz_seeds.py TARGET FOLDER: fills a fuzzer's corpus with the matching parts of the spec cases."""
import hashlib
import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WHOLE = r"(?s)\A(.+)"
QUOTED = r"\b[^'\n|]*'([^']+)'"
PARTS = {
    "shell": WHOLE,
    "runs": WHOLE,
    "arithmetic": r"\(\((.+?)\)\)",
    "patterns": rf"\b(?:grep|rg){QUOTED}",
    "awk": rf"\bawk{QUOTED}",
    "sed": rf"\bsed{QUOTED}",
    "jq": rf"\bjq{QUOTED}",
}


def main() -> None:
    target, folder = sys.argv[1], Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    if target not in PARTS:
        return
    for path in sorted((ROOT / "spec_cases").rglob("*.cases")):
        for script in re.findall(rb"(?ms)^### \w+\n(.*?)^### (?:expect|status|only|skip)", path.read_bytes()):
            for seed in re.findall(PARTS[target].encode(), script):
                (folder / hashlib.sha256(seed).hexdigest()[:16]).write_bytes(seed)


if __name__ == "__main__":
    main()
