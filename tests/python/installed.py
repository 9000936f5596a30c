"""`host/python/dev install-check` runs this with each installed copy of the package."""
import importlib.metadata
import sys
from pathlib import Path

import fuelsh

package = Path(fuelsh.__file__).parent
assert package.is_relative_to(sys.prefix), package
assert importlib.metadata.version("fuelsh") == fuelsh.__version__

source = Path(__file__).resolve().parents[2] / "host/python/fuelsh"
missing = [path.name for path in source.iterdir() if path.is_file() and not (package / path.name).exists()]
assert not missing, f"host/python/meson.build does not install {missing}"
strays = [path for path in importlib.metadata.files("fuelsh") if not path.parts[0].startswith("fuelsh")]
assert not strays, strays

assert fuelsh.Sandbox(files={"in.txt": "b\na\n"}).run("sort in.txt | gzip | zcat").stdout == "a\nb\n"
assert [result["stdout"] for result in fuelsh.batch([{"script": "echo hi"}])] == ["hi\n"]
