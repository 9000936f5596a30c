"""serve_benchmark.py FUELSH [OPTION...]: what a turn, an idle session and a patch cost through `fuelsh serve`.

The sessions share one repository of 50,000 files. The options, such as --isolate, go to the server.
"""
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

PACKAGES, MODULES, SESSIONS, TURNS = 500, 100, 1000, 20_000
EPISODE = [
    "ls | wc -l", "cd package7", "ls | head -3", "target=module3.sh", 'cat "$target"', "grep -l total *.sh | wc -l",
    'check() { [[ $(source "./$target"; total 6 3) == 9 ]]; }', "check; echo $? > /tmp/status",
    "sed -i 's/ - / + /' \"$target\"", "check",
]


class Client:
    def __init__(self, command: list[str]) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def exchange(self, line: bytes) -> bytes:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(line)
        self.process.stdin.flush()
        return self.process.stdout.readline()

    def ask(self, **request: object) -> dict[str, Any]:
        reply: dict[str, Any] = json.loads(self.exchange(json.dumps(request).encode() + b"\n"))
        if "error" in reply or reply.get("status", 0) != 0:
            sys.exit(f"{request}: {reply}")
        return reply

    def processes(self) -> list[Path]:
        own = Path(f"/proc/{self.process.pid}")
        return [own, *(Path("/proc", pid) for each in own.glob("task/*/children") for pid in each.read_text().split())]

    def cpu_seconds(self) -> float:
        threads = (stat for each in self.processes() for stat in each.glob("task/*/schedstat"))
        return sum(int(stat.read_text().split()[0]) for stat in threads) / 1e9

    def resident_kib(self) -> int:
        return sum(int((each / "smaps_rollup").read_text().split("Pss:")[1].split()[0]) for each in self.processes())

    def time(self, count: int, **request: object) -> str:
        """The server's processor time includes the kernel's; the round trip includes this client's."""
        self.ask(**request)
        line, trips, cpu = json.dumps(request).encode() + b"\n", [], self.cpu_seconds()
        for _ in range(count):
            start = time.perf_counter()
            self.exchange(line)
            trips.append(time.perf_counter() - start)
        each = (self.cpu_seconds() - cpu) / count
        trip = statistics.median(trips)
        return f"{each * 1e6:.1f} us of the server's processor time, {trip * 1e6:.1f} us there and back"


def write_repository(root: Path) -> None:
    for package in range(PACKAGES):
        (folder := root / f"package{package}").mkdir()
        for module in range(MODULES):
            (folder / f"module{module}.sh").write_text(f"# {package} {module}\ntotal() {{\n  echo $(($1 - $2))\n}}\n")


def measure(server: Client) -> None:
    first = server.ask(op="open")["session"]
    print("an empty turn:", server.time(TURNS, op="run", session=first, script=":"))
    for script in EPISODE:
        server.ask(op="run", session=first, script=script)
    if server.ask(op="changes", session=first, root="/repo")["patch"].count("\n+ ") != 1:
        sys.exit("the patch does not show the one edit")
    print("a patch of one edit:", server.time(500, op="changes", session=first, root="/repo"))
    before = server.resident_kib()
    sessions = [server.ask(op="open")["session"] for _ in range(SESSIONS)]
    print(f"a new session: {(server.resident_kib() - before) / SESSIONS:.1f} KiB resident")
    for name, scripts in (("eight turns that look", EPISODE[:8]), ("an edit too", EPISODE[8:])):
        for script in scripts:
            for session in sessions:
                server.ask(op="run", session=session, script=script)
        print(f"an idle session after {name}: {(server.resident_kib() - before) / SESSIONS:.1f} KiB resident")


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        write_repository(Path(folder))
        server = Client([sys.argv[1], "serve", "--overlay", f"{folder}:/repo", "--cwd", "/repo", *sys.argv[2:]])
        with server.process:
            measure(server)


if __name__ == "__main__":
    main()
