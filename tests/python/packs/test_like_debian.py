"""Each script of programs/ prints the same here as with the host's bash, python3 and sqlite3."""
import subprocess
from pathlib import Path

import pytest

import fuelsh

ENVIRONMENT = {"LANG": "C.UTF-8", "TZ": "UTC", "PATH": "/usr/bin:/bin"}


@pytest.mark.parametrize("path", sorted(Path(__file__).with_name("programs").glob("*.sh")), ids=lambda path: path.stem)
def test_a_program_prints_what_it_does_on_debian(path, tmp_path):
    real = subprocess.run(["bash", "-c", path.read_text()], cwd=tmp_path, env=ENVIRONMENT | {"HOME": str(tmp_path)},
                          stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120)
    assert real.returncode == 0, real.stderr
    for linux in False, True:
        box = fuelsh.Sandbox(cwd=tmp_path, env=ENVIRONMENT | {"HOME": str(tmp_path)}, linux=linux, follow_symlinks=True,
                             files={f"{tmp_path}/": ""})
        ours = box.run(path.read_text())
        assert (ours.stdout, ours.status, ours.unsupported) == (real.stdout, 0, ()), ours.stderr
