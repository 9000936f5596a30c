import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import fuelsh

ROOT = Path(__file__).resolve().parents[2]
collect_ignore = ["frameworks", "packs"]


def pytest_unconfigure(config):
    """The last line, from which ./dev takes its counts."""
    stats = config.pluginmanager.get_plugin("terminalreporter").stats
    failed = len(stats.get("failed", [])) + len(stats.get("error", []))
    print(f"{len(stats.get('passed', []))} passed, {failed} failed")


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture
def box():
    return fuelsh.Sandbox()


@pytest.fixture
def command():
    """Runs the fuelsh command, and gives its stdout."""
    def run(*args, stdin=b""):
        return subprocess.run([ROOT / "build/fuelsh", *args], input=stdin, capture_output=True, timeout=120).stdout
    return run


@pytest.fixture
def python():
    """Runs a program in an interpreter of its own, which must end well and quietly, and gives its stdout."""
    def run(program, cwd=None):
        done = subprocess.run(
            [sys.executable, "-c", textwrap.dedent(program)], capture_output=True, text=True, timeout=120, cwd=cwd
        )
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout
    return run
