"""zones.py: prints the system's time zones as the tables that zone_files.cpp includes."""
import shutil
import subprocess
import tempfile
from pathlib import Path


def slim_files() -> dict[str, bytes]:
    """Debian's own files also spell out what their last rule implies, and are three times the size."""
    zic = shutil.which("zic") or "/usr/sbin/zic"
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([zic, "-b", "slim", "-d", folder, "/usr/share/zoneinfo/tzdata.zi"], check=True)
        return {str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def main() -> None:
    starts: dict[bytes, int] = {}
    size = 0
    print("constexpr Zone kZones[] = {")
    for name, contents in sorted(slim_files().items()):
        if contents not in starts:
            starts[contents] = size
            size += len(contents)
        print(f'    {{"{name}", {starts[contents]}, {len(contents)}}},')
    print("};\nconstexpr char kZoneBytes[] =")
    for contents in starts:
        print('    "' + "".join(f"\\{byte:o}" for byte in contents) + '"')
    print(";")


if __name__ == "__main__":
    main()
