"""One shard of jobs into one shard of results, with a receipt that says whether that needs doing again."""
import hashlib
import json
import os
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, Protocol

from . import _native
from ._batch import batch_lines
from ._options import BatchOptions

RECEIPT_VERSION = 2
RESULTS_SUFFIX = ".results.jsonl"
_MAKER_OF_VERSION_1 = ("0.1.0", 1)


@dataclass(frozen=True)
class Shard:
    """What became of one file of jobs."""

    jobs: Path
    results: Path
    count: int  # of results
    invalid: int  # how many of them say that their line was not a valid job
    skipped: bool  # it was finished already
    release: str = _native.version  # that made the results
    fuel_version: int = _native.fuel_version
    aborted: int = 0  # how many jobs the worker had no memory for; with any, the next call runs the shard again


@dataclass(frozen=True)
class Settings:
    """Digests of everything but the jobs that shapes the results, as each version of the receipt has it."""

    version_1: str
    version_2: str

    @classmethod
    def of(cls, options: object, fixtures: object) -> "Settings":
        def digest(*parts: object) -> str:
            return hashlib.sha256(ascii(parts).encode()).hexdigest()

        return cls(digest(_MAKER_OF_VERSION_1, options, fixtures), digest(options, fixtures))


class Ground(Protocol):
    """What a shard runs on, which may be taken from under it. A check raises if it has been."""

    def options(self) -> BatchOptions: ...

    def check_quickly(self) -> None: ...

    def check_fully(self) -> None: ...


def receipt_path(results: Path) -> Path:
    return results.with_suffix(".done")


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    """The file takes its name only when it is whole. A worker that was given up for dead may be writing one too."""
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}.part")
    try:
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def remove_drafts(folder: Path, results: set[Path]) -> None:
    """Those that killed workers left, for these shards."""
    names = {path.name for each in results for path in (each, receipt_path(each))}
    for draft in folder.glob(".*.part"):
        if draft.name[1:].rsplit(".", 2)[0] in names:
            draft.unlink(missing_ok=True)


def _described(jobs: Path, results: Path, receipt: dict[str, Any], skipped: bool) -> Shard:
    if receipt["version"] == 1:
        receipt = {**receipt, "release": _MAKER_OF_VERSION_1[0], "fuel_version": _MAKER_OF_VERSION_1[1], "aborted": 0}
    return Shard(
        jobs, results, int(receipt["count"]), int(receipt["invalid"]), skipped,
        str(receipt["release"]), int(receipt["fuel_version"]), int(receipt["aborted"]),
    )


def _finished(jobs: Path, results: Path, jobs_digest: str, settings: Settings) -> Shard | None:
    try:
        receipt = json.loads(receipt_path(results).read_bytes())
        wanted = {1: settings.version_1, 2: settings.version_2}[receipt["version"]]
        if (receipt["settings"], receipt["jobs"]) == (wanted, jobs_digest):
            shard = _described(jobs, results, receipt, skipped=True)
            if shard.aborted == 0 and receipt["results"] == file_digest(results):
                return shard
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        pass  # a receipt that is missing or damaged proves nothing
    return None


def run_shard(jobs: Path, results: Path, settings: Settings, ground: Ground) -> Shard:
    jobs_digest = file_digest(jobs)
    if (finished := _finished(jobs, results, jobs_digest, settings)) is not None:
        return finished
    digest = hashlib.sha256()
    count = errors = aborted = 0
    with closing(batch_lines(jobs, **ground.options())) as lines, _replacing(results) as file:
        for line in lines:
            ground.check_quickly()
            count += 1
            if line.startswith(b'{"line":'):
                errors += 1
                aborted += line.endswith(b', "aborted": true}')
            line += b"\n"
            digest.update(line)
            file.write(line)
        ground.check_fully()
        if file_digest(jobs) != jobs_digest:
            raise _native.Error(f"{jobs} changed while it was being run")
    receipt = {
        "version": RECEIPT_VERSION, "jobs": jobs_digest, "settings": settings.version_2, "results": digest.hexdigest(),
        "count": count, "invalid": errors - aborted, "aborted": aborted,
        "release": _native.version, "fuel_version": _native.fuel_version,
    }
    with _replacing(receipt_path(results)) as file:
        file.write(json.dumps(receipt).encode() + b"\n")
    return _described(jobs, results, receipt, skipped=False)
