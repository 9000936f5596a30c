"""One shard of jobs into one shard of results, with a receipt that says whether that needs doing again."""
import hashlib
import json
import os
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from . import _native
from ._batch import batch_lines
from ._options import BatchOptions

RECEIPT_VERSION = 1
RESULTS_SUFFIX = ".results.jsonl"


@dataclass(frozen=True)
class Shard:
    """What became of one file of jobs."""

    jobs: Path
    results: Path
    count: int  # of results
    invalid: int  # how many of them say that their line was not a valid job
    skipped: bool  # it was finished already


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


def _finished(jobs: Path, results: Path, inputs: dict[str, object]) -> Shard | None:
    try:
        receipt = json.loads(receipt_path(results).read_bytes())
        if all(receipt[name] == value for name, value in inputs.items()) and receipt["results"] == file_digest(results):
            return Shard(jobs, results, int(receipt["count"]), int(receipt["invalid"]), skipped=True)
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        pass  # a receipt that is missing or damaged proves nothing
    return None


def run_shard(jobs: Path, results: Path, settings: str, options: BatchOptions) -> Shard:
    """`settings` is a digest of everything but the jobs that shapes the results."""
    inputs: dict[str, object] = {"version": RECEIPT_VERSION, "jobs": file_digest(jobs), "settings": settings}
    if (finished := _finished(jobs, results, inputs)) is not None:
        return finished
    digest = hashlib.sha256()
    count = invalid = 0
    with closing(batch_lines(jobs, **options)) as lines, _replacing(results) as file:
        for line in lines:
            count += 1
            invalid += line.startswith(b'{"line":')
            line += b"\n"
            digest.update(line)
            file.write(line)
        if file_digest(jobs) != inputs["jobs"]:
            raise _native.Error(f"{jobs} changed while it was being run")
    with _replacing(receipt_path(results)) as file:
        receipt = {**inputs, "results": digest.hexdigest(), "count": count, "invalid": invalid}
        file.write(json.dumps(receipt).encode() + b"\n")
    return Shard(jobs, results, count, invalid, skipped=False)
