"""Packs a folder as a manylinux wheel of fuelsh, or of one of its packs."""
import argparse
import platform
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# What the release's compiler builds for, whichever symbols a file happens to use.
OLDEST_GLIBC = 28


def fields_of_fuelsh() -> list[str]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    fields = [f"Summary: {project['description']}", f"Requires-Python: {project['requires-python']}"]
    fields += [f"Classifier: {classifier}" for classifier in project["classifiers"]]
    for extra, requirements in project["optional-dependencies"].items():
        fields += [f"Provides-Extra: {extra}", *(f'Requires-Dist: {each}; extra == "{extra}"' for each in requirements)]
    return [*fields, "Description-Content-Type: text/markdown", "", (ROOT / project["readme"]).read_text()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--version", required=True)
    parser.add_argument("--tag", required=True, help="the Python and the ABI, such as cp312-cp312")
    parser.add_argument("--glibc", required=True, help="the newest that its files ask for")
    parser.add_argument("--pack", help="the name of the pack that it holds")
    parser.add_argument("tree", type=Path)
    parser.add_argument("destination")
    parser.add_argument("licences", nargs="+")
    given = parser.parse_args()

    if given.pack:
        name = f"fuelsh-pack-{given.pack}"
        fields = [f"Summary: {given.pack}, inside fuelsh's sandbox", f"Requires-Dist: fuelsh=={given.version}", ""]
    else:
        name, fields = "fuelsh", fields_of_fuelsh()
    glibc = max(int(given.glibc.split(".")[1]), OLDEST_GLIBC)
    tag = f"{given.tag}-manylinux_2_{glibc}_{platform.machine()}"

    info = given.tree / f"{name.replace('-', '_')}-{given.version}.dist-info"
    (info / "licenses").mkdir(parents=True)
    for licence in given.licences:
        shutil.copy(licence, info / "licenses")
    (info / "METADATA").write_text(
        "\n".join(["Metadata-Version: 2.1", f"Name: {name}", f"Version: {given.version}", "License: MIT", *fields])
    )
    (info / "WHEEL").write_text(f"Wheel-Version: 1.0\nGenerator: fuelsh\nRoot-Is-Purelib: false\nTag: {tag}\n")
    pack = [sys.executable, "-m", "wheel", "pack", given.tree, "--dest-dir", given.destination]
    subprocess.run(pack, check=True, stdout=subprocess.DEVNULL)


if __name__ == "__main__":
    main()
