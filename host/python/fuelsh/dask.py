"""A batch on a Dask cluster: shards of jobs in, shards of results out.

    with distributed.Client("tcp://scheduler:8786") as client:
        shards = fuelsh.dask.batch(client, "/shared/jobs", "/shared/results", mounts={"/data": "fixture"})
"""
import os
import tempfile
import uuid
import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, Unpack, cast

import distributed

from . import _native
from ._batch import batch_lines
from ._files import Access, HostFolder, as_host_folder
from ._fixtures import Fixture, outline
from ._image import as_image
from ._native import Error
from ._options import BatchOptions, given
from ._shards import RESULTS_SUFFIX, Settings, Shard, receipt_path, remove_drafts, run_shard
from ._sources import FileSource

__all__ = ["Shard", "batch"]

_Path = str | os.PathLike[str]


class _Setup(distributed.WorkerPlugin):  # type: ignore[misc]
    """All that the shards share. The scheduler sends it once to each worker, those that join later too."""

    def __init__(self, options: dict[str, Any], mounts: Mapping[str, HostFolder]) -> None:
        self._options = options
        self._fixtures: dict[str, tuple[Fixture, Access]] = {
            path: (Fixture(folder.path), folder.access) for path, folder in mounts.items()
        }
        self._version = _native.version, _native.fuel_version
        self._failure: Exception | None = None
        self._withdrawn = False

    def settings(self) -> Settings:
        options = sorted((name, value) for name, value in self._options.items() if name != "threads")
        fixtures = [(path, fixture.digest(), access) for path, (fixture, access) in self._fixtures.items()]
        return Settings.of(options, fixtures)

    def setup(self, worker: Any) -> None:
        try:
            self._folder = tempfile.TemporaryDirectory(prefix="fuelsh-", dir=worker.local_directory)
            if self._version != (_native.version, _native.fuel_version):
                raise Error(f"{worker.address} has fuelsh {_native.version}, and the client {self._version[0]}")
            mounts = {}
            for index, (path, (fixture, access)) in enumerate(self._fixtures.items()):
                root = Path(self._folder.name, str(index))
                fixture.lay_out(root)
                mounts[path] = HostFolder(root, access)
            self._options = {"threads": 1, **self._options, "mounts": mounts}
            self._outline = outline(Path(self._folder.name))
        except Exception as error:  # raised here, it would stop a worker that is joining, and the client would not know
            self._failure = error
        self._fixtures = {}

    def teardown(self, worker: Any) -> None:
        """Dask does not wait for the shards that are running, when their call is cancelled or the worker retires."""
        self._withdrawn = True
        if hasattr(self, "_folder"):
            self._folder.cleanup()

    def options(self) -> BatchOptions:
        if self._failure is not None:
            raise self._failure
        return cast(BatchOptions, self._options)

    def check_quickly(self) -> None:
        if self._withdrawn:
            raise distributed.Reschedule()

    def check_fully(self) -> None:
        intact = outline(Path(self._folder.name)) == self._outline
        self.check_quickly()
        if not intact:
            raise Error(f"a worker's copy of the fixtures, in {self._folder.name}, changed while a shard was running")


def _run_on_worker(jobs: Path, results: Path, plugin: str, settings: Settings) -> Shard:
    worker = distributed.get_worker()
    for path in (jobs, results.parent):
        if not path.exists():
            raise Error(f"{worker.address} cannot see {path}; shards must be on a file system that all workers share")
    return run_shard(jobs, results, settings, cast(_Setup, worker.plugins[plugin]))


def _shard_paths(shards: _Path | Iterable[_Path]) -> list[Path]:
    if isinstance(shards, (str, os.PathLike)):
        folder = Path(shards)
        found = sorted(path for path in folder.glob("[!.]*.jsonl") if not path.name.endswith(RESULTS_SUFFIX))
        if folder.is_dir() and not found:
            raise Error(f"{folder} holds no .jsonl files of jobs")
        shards = found or [folder]
    paths = [Path(path).absolute() for path in shards]
    for path in paths:
        if not path.is_file():
            raise Error(f"{path} is not a file of jobs")
    return paths


def _plan(shards: list[Path], output: Path) -> dict[Path, Path]:
    """Each file of results, and the jobs that it answers."""
    plan: dict[Path, Path] = {}
    inputs = {path.resolve() for path in shards}
    for jobs in shards:
        results = output / (jobs.stem + RESULTS_SUFFIX)
        if results in plan:
            raise Error(f"{plan[results]} and {jobs} would both be answered in {results}")
        if results.resolve() in inputs:
            raise Error(f"the results of {jobs} would replace the jobs in {results}")
        plan[results] = jobs
    return plan


def _plain(value: Any) -> Any:
    """In types that mean the same on any machine, and whose text shows all of their value."""
    if isinstance(value, Mapping):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, datetime):
        return int(value.timestamp())
    if isinstance(value, (bytearray, memoryview)):
        return bytes(value)
    if isinstance(value, Iterable) and not isinstance(value, (str, bytes)):
        return sorted(value)
    return value


def _setup_for(options: BatchOptions) -> _Setup:
    chosen = _plain(given(options, BatchOptions))
    if "transport" in chosen:
        raise TypeError("a transport cannot be sent to the workers")
    # Read here, so that a receipt tells of what an image holds, and not of where it was.
    if "image" in chosen:
        chosen["image"] = as_image(chosen["image"])
    if "images" in chosen:
        chosen["images"] = {name: as_image(image) for name, image in chosen["images"].items()}
    batch_lines((), **cast(BatchOptions, {**chosen, "threads": chosen.get("threads", 1)}))  # a bad option fails here
    mounts = chosen.pop("mounts", {})
    if any(isinstance(folder, FileSource) for folder in mounts.values()):
        raise TypeError("a file source cannot be sent to a worker; mount a folder")
    return _Setup(chosen, {path: as_host_folder(folder) for path, folder in mounts.items()})


def _note_mixed_bills(shards: list[Shard], folder: Path) -> None:
    makers = sorted({(shard.release, shard.fuel_version) for shard in shards})
    if len(makers) > 1:
        names = " and ".join(f"{release} (fuel version {fuel_version})" for release, fuel_version in makers)
        warnings.warn(
            f"the bills in {folder} are mixed: its results are from fuelsh {names}, whose fuel and peak_memory may not"
            " compare; remove a shard's receipt to have it run again",
            stacklevel=3,
        )


def batch(
    client: distributed.Client, shards: _Path | Iterable[_Path], output: _Path, **options: Unpack[BatchOptions]
) -> list[Shard]:
    """Answers each NAME.jsonl of `shards`, a folder or a list of files, in `output`/NAME.results.jsonl.

    The options are those of fuelsh.batch. The folders in `mounts` are read here and sent to each worker once.
    Each worker reads an image from its path, which all must share.
    A shard is skipped if its results are whole, and were made from the same jobs, options and fixtures, by
    any release. There is a warning if the results are not all from one.
    If a shard fails, the others still finish, and then its exception is raised.
    """
    folder = Path(output).absolute()
    plan = _plan(_shard_paths(shards), folder)
    setup = _setup_for(options)
    folder.mkdir(parents=True, exist_ok=True)
    plugin = f"fuelsh-{uuid.uuid4().hex}"
    futures = []
    register = getattr(client, "register_plugin", None) or client.register_worker_plugin  # its name until 2023
    register(setup, name=plugin)
    try:
        futures = client.map(
            _run_on_worker, list(plan.values()), list(plan), plugin=plugin, settings=setup.settings(), key=plugin
        )
        distributed.wait(futures)
        done: list[Shard] = client.gather(futures)
    finally:
        with suppress(Exception):  # a cluster that is in trouble must not hide the first error
            client.cancel(futures)
            client.unregister_worker_plugin(plugin)
    remove_drafts(folder, set(plan))
    for shard in done:
        if not receipt_path(shard.results).exists():
            raise Error(f"a worker wrote {shard.results} where this machine cannot see it; {folder} must be shared")
    _note_mixed_bills(done, folder)
    return done
