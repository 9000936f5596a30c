"""generate.py FOLDER [COUNT]: writes seeded submissions to the exercise, right and wrong in the usual ways.

Each is put together from the fixed pieces below. They all end, and touch nothing outside their own folder, so real
bash can run them too.
"""
import random
import sys
from pathlib import Path

# The first two of each list are right, and are chosen more often.
SELECTIONS = [
    "grep ',shipped$' orders.csv",
    "awk -F, '$5 == \"shipped\"' orders.csv",
    "sed -n '/,shipped$/p' orders.csv",
    "while IFS= read -r line; do [[ $line == *,shipped ]] && echo \"$line\"; done < orders.csv",
    "grep shipped orders.csv",
    "grep -w shipped orders.csv",
    "tail -n +2 orders.csv",
    "grep -v pending orders.csv",
    "head -n 100 orders.csv | grep -E ',shipped$'",
    "grep ',shipped$' order.csv",
]
TOTALS = [
    "awk -F, '{ SUM[$2] += $4 } END { for (KEY in SUM) print KEY, SUM[KEY] }' ROWS",
    "declare -A SUM\nwhile IFS=, read -r _ KEY _ n _; do ((SUM[$KEY] += n)); done < ROWS\n"
    "for KEY in \"${!SUM[@]}\"; do echo \"$KEY ${SUM[$KEY]}\"; done",
    "for KEY in $(cut -d, -f2 ROWS | sort -u); do\n"
    "  echo \"$KEY $(($(grep \",$KEY,\" ROWS | cut -d, -f4 | paste -sd+)))\"\ndone",
    "cut -d, -f2,4 ROWS | tr , ' ' | awk '{ SUM[$1] += $2 } END { for (KEY in SUM) print KEY, SUM[KEY] }'",
    "cut -d, -f2 ROWS | sort | uniq -c | awk '{ print $2, $1 }'",
    "awk -F, '{ SUM[$2] = $4 } END { for (KEY in SUM) print KEY, SUM[KEY] }' ROWS",
    "awk '{ SUM[$2] += $4 } END { for (KEY in SUM) print KEY, SUM[KEY] }' ROWS",
    "declare -A SUM\ncat ROWS | while IFS=, read -r _ KEY _ n _; do ((SUM[$KEY] += n)); done\n"
    "for KEY in \"${!SUM[@]}\"; do echo \"$KEY ${SUM[$KEY]}\"; done",
    "declare -A SUM\nwhile IFS=, read -r _ KEY _ n _; do SUM[$KEY]+=$n; done < ROWS\n"
    "for KEY in \"${!SUM[@]}\"; do printf '%s %s\\n' \"$KEY\" \"${SUM[$KEY]}\"; done",
]
SORTS = ["sort -k2,2nr", "sort -rn -k2", "sort -k2 -n | tac", "sort -k2 -r", "sort", "sort -k2,2nr | head -n 3"]
COUNTS = ["wc -l < ROWS", "grep -c . ROWS", "awk 'END { print NR }' ROWS", "sed -n '$=' ROWS", "wc -l ROWS"]
ENDINGS = ["rm ROWS", "rm -f -- ROWS", "", "mv ROWS orders.csv", "rm ROWS orders.csv", "rm ROWS; exit 1"]
OPENINGS = ["", "set -e", "set -euo pipefail", "set -u", "cd out", "if [ -f orders.csv ] then"]


def submission(dice: random.Random) -> str:
    def pick(pieces: list[str]) -> str:
        return dice.choices(pieces, weights=[6, 6] + [1] * (len(pieces) - 2))[0]

    lines = [
        "#!/bin/bash",
        pick(OPENINGS),
        f"{pick(SELECTIONS)} > ROWS",
        f"totals() {{\n{pick(TOTALS)}\n}}",
        f"totals | {pick(SORTS)} > out/report.txt",
        f"{pick(COUNTS)} > out/count.txt",
        pick(ENDINGS),
    ]
    script = "".join(line + "\n" for line in lines if line)
    names = {"ROWS": ["rows.csv", "tmp", ".shipped"], "SUM": ["sum", "total", "by_region"], "KEY": ["r", "region"]}
    for placeholder, choices in names.items():
        script = script.replace(placeholder, dice.choice(choices))
    return script.replace("\n", "\r\n") if dice.random() < 0.02 else script


def write_submissions(folder: Path, count: int) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    dice = random.Random(0)
    paths = [folder / f"submission-{number:04}.sh" for number in range(1, count + 1)]
    for path in paths:
        path.write_bytes(submission(dice).encode())
    return paths


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    write_submissions(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) == 3 else 1000)
