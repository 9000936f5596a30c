"""zones.py: prints the system's time zones as C++, for zone_table.h."""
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
    numbers = {contents: number for number, contents in enumerate(sorted(set(files.values())))}
    print('#include "host/web/module/zone_table.h"\nnamespace fuelsh {')
    for contents, number in numbers.items():
        escaped = "".join(f"\\{byte:o}" for byte in contents)
        print(f'constexpr std::string_view kFile{number}("{escaped}", {len(contents)});')
    print("constexpr Zone kTable[] = {")
    for name, contents in sorted(files.items()):
        print(f'    {{"{name}", kFile{numbers[contents]}}},')
    print("};\nconstinit const std::span<const Zone> kZones = kTable;\n}")


if __name__ == "__main__":
    main()
