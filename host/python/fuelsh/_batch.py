"""Many jobs, each in a fresh sandbox, on native threads."""
import base64
import json
import os
from collections.abc import Callable, Generator, Iterable, Mapping
from contextlib import closing
from functools import partial
from typing import Any, Unpack

from . import _native
from ._http import Lease
from ._options import BatchOptions, given, sandbox_options

Job = Mapping[str, Any] | str | bytes
Jobs = Iterable[Job] | str | os.PathLike[str]
_Chunks = Generator[list[Any], None, None]
_Parse = Callable[[bytes], Any] | None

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


def _spelled(job: Job, line: int) -> str | bytes | None:
    """None for a blank line."""
    if not isinstance(job, (str, bytes)):
        return _encoded(job, line)
    if line == 1:
        job = job.removeprefix("\ufeff") if isinstance(job, str) else job.removeprefix(b"\xef\xbb\xbf")
    return job if job and not job.isspace() else None


def _chunks(queue: _native.Batch, fill: Callable[[], bool], parse: _Parse, lease: Lease | None) -> _Chunks:
    """`lease` is here to last as long as the batch."""
    failure = None
    more = True
    try:
        while more or queue.pending() > 0:
            try:
                more = more and fill()
            except Exception as error:  # the jobs before it still give their results
                more, failure = False, error
            yield queue.take(more, _SIGNAL_CHECK_NS, parse)
    finally:
        queue.close()
    if failure is not None:
        raise failure


def _start(jobs: Jobs, options: BatchOptions, parse: _Parse) -> _Chunks:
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
        fill = partial(queue.fill_from_file, _native.JobFile(os.fsencode(jobs), native.limits))
    else:
        fill = partial(queue.fill_from_iterator, iter(jobs), _spelled)
    return _chunks(queue, fill, parse, lease)


def _each(chunks: _Chunks) -> Generator[Any, None, None]:
    with closing(chunks):
        for results in chunks:
            yield from results


def batch_lines(jobs: Jobs, **options: Unpack[BatchOptions]) -> Generator[bytes, None, None]:
    """As `batch`, but each result is the command's own line of JSON, without its newline."""
    return _each(_start(jobs, options, None))


def batch(jobs: Jobs, **options: Unpack[BatchOptions]) -> Generator[dict[str, Any], None, None]:
    """Yields the results that `fuelsh batch` gives, in the jobs' order, reading jobs only as they are needed.

    `jobs` yields dicts or lines of JSON, or is the path of a job file or of a folder of scripts. The options are
    defaults and ceilings. Closing the generator, or dropping it, cancels what is unfinished.
    """
    return _each(_start(jobs, options, json.loads))
