"""table.py: prints the system's time zones as C++, for table.h."""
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
    files = slim_files()
    starts: dict[bytes, int] = {}
    size = 0
    print('#include "builtins/support/carried_zones/table.h"\nnamespace fuelsh {\nconst char kZoneFiles[] =')
    for contents in sorted(set(files.values())):
        starts[contents] = size
        size += len(contents)
        print('"' + "".join(f"\\{byte:o}" for byte in contents) + '"')
    print(";\nconstexpr CarriedZone kTable[] = {")
    for name, contents in sorted(files.items()):
        print(f'    {{"{name}", {starts[contents]}, {len(contents)}}},')
    print("};\nconstinit const std::span<const CarriedZone> kCarriedZones = kTable;\n}")


if __name__ == "__main__":
    main()
