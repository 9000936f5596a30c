"""Many jobs, each in a fresh sandbox, on native threads."""
import base64
import json
import os
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import closing
from typing import Any, Unpack

from . import _native
from ._http import Lease
from ._options import BatchOptions, given, sandbox_options

Job = Mapping[str, Any] | str | bytes
Jobs = Iterable[Job] | str | os.PathLike[str]

_SIGNAL_CHECK_NS = 50_000_000
_MOST_THREADS = 4096


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _without_bytes(job: Mapping[str, Any]) -> dict[str, Any]:
    """JSON has no bytes, so the job format has other spellings for them."""
    plain = dict(job)
    if isinstance(plain.get("stdin"), bytes):
        plain["stdin_base64"] = _base64(plain.pop("stdin"))
    if isinstance(files := plain.get("files"), Mapping):
        plain["files"] = {
            path: {"base64": _base64(data)} if isinstance(data, bytes) else data for path, data in files.items()
        }
    if isinstance(steps := plain.get("steps"), (list, tuple)):
        plain["steps"] = [_without_bytes(step) if isinstance(step, Mapping) else step for step in steps]
    return plain


def _encoded(job: Mapping[str, Any], line: int) -> str:
    try:
        return json.dumps(job)
    except TypeError:
        pass
    try:
        return json.dumps(_without_bytes(job))
    except TypeError as error:
        raise TypeError(f"job {line}: {error}") from None


def _submit_each(jobs: Iterator[Job], queue: _native.Batch) -> Iterator[None]:
    for line, job in enumerate(jobs, 1):
        if isinstance(job, (str, bytes)):
            if line == 1:
                job = job.removeprefix("\ufeff") if isinstance(job, str) else job.removeprefix(b"\xef\xbb\xbf")
            if job and not job.isspace():
                queue.submit(job, line)
        else:
            queue.submit(_encoded(job, line), line)
        yield


def _submit_file(file: _native.JobFile, queue: _native.Batch) -> Iterator[None]:
    while queue.submit_next(file):
        yield


def _results(queue: _native.Batch, submissions: Iterator[None], lease: Lease | None) -> Generator[bytes, None, None]:
    """`lease` is here to last as long as the batch."""
    failure = None
    more = True
    try:
        while more or queue.pending() > 0:
            has_room = more and not queue.full()
            if (result := queue.take(0 if has_room else _SIGNAL_CHECK_NS)) is not None:
                yield result
            elif has_room:
                try:
                    more = next(submissions, False) is None
                except Exception as error:  # the jobs before it still give their results
                    more, failure = False, error
    finally:
        queue.close()
    if failure is not None:
        raise failure


def batch_lines(jobs: Jobs, **options: Unpack[BatchOptions]) -> Generator[bytes, None, None]:
    """As `batch`, but each result is the command's own line of JSON, without its newline."""
    chosen = given(options, BatchOptions)
    threads = chosen.get("threads", 0)
    if "threads" in chosen and not 1 <= threads <= _MOST_THREADS:
        raise ValueError(f"threads must be from 1 to {_MOST_THREADS}, or None for all cores")
    if isinstance(jobs, (Mapping, bytes)):
        raise TypeError("jobs must be an iterable of jobs, or the path of a job file or of a folder of scripts")
    native, lease = sandbox_options(chosen, for_batch=True)
    queue = _native.Batch(
        native, threads, chosen.get("unordered", False), chosen.get("timing", False), chosen.get("setup", "")
    )
    if isinstance(jobs, (str, os.PathLike)):
        return _results(queue, _submit_file(_native.JobFile(os.fsencode(jobs), native.limits), queue), lease)
    return _results(queue, _submit_each(iter(jobs), queue), lease)


def _parsed(lines: Generator[bytes, None, None]) -> Generator[dict[str, Any], None, None]:
    with closing(lines):
        for line in lines:
            yield json.loads(line.decode())


def batch(jobs: Jobs, **options: Unpack[BatchOptions]) -> Generator[dict[str, Any], None, None]:
    """Yields the results that `fuelsh batch` gives, in the jobs' order, reading jobs only as they are needed.

    `jobs` yields dicts or lines of JSON, or is the path of a job file or of a folder of scripts. The options are
    defaults and ceilings. Closing the generator, or dropping it, cancels what is unfinished.
    """
    return _parsed(batch_lines(jobs, **options))
