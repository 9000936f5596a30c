"""A scheduler in this process and two worker processes, all on 127.0.0.1."""
import gc
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import distributed
import loopback
import pytest

import fuelsh
import fuelsh.dask
from fuelsh._shards import run_shard


class Cluster:
    def __init__(self, client, folder):
        self.client, self.folder, self.workers = client, folder, []

    def add_worker(self):
        arguments = [sys.executable, loopback.__file__, self.client.scheduler.address, self.folder]
        self.workers.append(subprocess.Popen(arguments, stderr=subprocess.DEVNULL))


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    sys.addaudithook(loopback.refuse_other_addresses)
    folder = tmp_path_factory.mktemp("workers")
    with distributed.LocalCluster(
        n_workers=0, host="127.0.0.1", scheduler_port=0, dashboard_address="127.0.0.1:0", local_directory=folder,
        scheduler_kwargs={"dashboard": False},
    ) as scheduler, distributed.Client(scheduler) as client:
        cluster = Cluster(client, folder)
        try:
            cluster.add_worker()
            cluster.add_worker()
            client.wait_for_workers(2, timeout=120)
            yield cluster
        finally:
            for worker in cluster.workers:
                worker.kill()
                worker.wait()
    gc.collect()  # Dask's abandoned futures complain as they go


def write_shards(folder, count, script="echo $1", jobs=5):
    folder.mkdir()
    for shard in range(count):
        lines = (json.dumps({"id": n, "script": script, "args": [shard * jobs + n]}) + "\n" for n in range(jobs))
        (folder / f"{shard:02}.jsonl").write_text("".join(lines))
    return folder


def assert_equal_to_a_local_run(shards, **options):
    for shard in shards:
        assert shard.results.read_bytes() == b"\n".join([*fuelsh.batch_lines(shard.jobs, **options), b""])


def test_a_rerun_skips_only_what_is_whole_and_made_from_the_same_inputs(cluster, tmp_path):
    jobs, out, data = write_shards(tmp_path / "jobs", 6), tmp_path / "out", tmp_path / "data"
    data.mkdir()
    (data / "f").write_text("1")

    def redone(**options):
        shards = fuelsh.dask.batch(cluster.client, jobs, out, mounts={"/data": data}, **options)
        assert_equal_to_a_local_run(shards, mounts={"/data": data}, **options)
        return [index for index, shard in enumerate(shards) if not shard.skipped]

    assert redone() == [0, 1, 2, 3, 4, 5]
    assert redone(threads=2) == []
    (out / "00.results.jsonl").write_bytes((out / "00.results.jsonl").read_bytes()[:100])
    (out / "01.results.done").unlink()
    (out / "02.results.done").write_text('{"version": 1, "jo')
    (jobs / "03.jsonl").write_text('{"script": "echo other"}\n')
    (out / "04.results.jsonl").write_bytes((out / "05.results.jsonl").read_bytes())
    (out / "04.results.done").write_bytes((out / "05.results.done").read_bytes())
    assert redone() == [0, 1, 2, 3, 4]
    assert len(redone(seed=1)) == 6
    (data / "f").write_text("2")
    assert len(redone(seed=1)) == 6


def test_a_receipt_of_version_1_is_understood(root, tmp_path):
    kept = shutil.copytree(root / "tests/python/receipt_v1", tmp_path / "kept")
    shard = run_shard(kept / "a.jsonl", kept / "a.results.jsonl", "the same settings", {})
    assert (shard.count, shard.invalid, shard.skipped) == (2, 1, True)


def test_workers_see_a_fixture_as_a_local_run_does(cluster, tmp_path):
    data = tmp_path / "data"
    (data / "sub/empty").mkdir(parents=True)
    (data / "sub/tool").write_bytes(b"echo \xff\n")
    (data / "sub/tool").chmod(0o750)
    (data / "link").symlink_to("sub/tool")
    os.utime(data / "sub/tool", ns=(0, 123_456_789_123))
    jobs = write_shards(tmp_path / "jobs", 3, "find /data -printf '%p %M %T@ %l\\n'; /data/link; rm -r /data/sub")
    (jobs / "02.jsonl").write_text('{"script": "true"}\nnot a job\n')
    options = {"mounts": {"/data": fuelsh.HostFolder(data, "overlay")}, "follow_symlinks": True}
    shards = fuelsh.dask.batch(cluster.client, jobs, jobs, **options)
    assert_equal_to_a_local_run(shards, **options)
    assert json.loads(shards[0].results.read_text().splitlines()[0])["stderr"] == ""
    assert [(shard.count, shard.invalid) for shard in shards] == [(5, 0), (5, 0), (2, 1)]
    assert len(fuelsh.dask.batch(cluster.client, jobs, jobs, **options)) == 3
    assert list(cluster.folder.glob("**/fuelsh-*")) == []


def test_misuse_is_refused_before_any_work(cluster, tmp_path):
    one, two = write_shards(tmp_path / "one", 1), write_shards(tmp_path / "two", 1)
    out = tmp_path / "out"
    with pytest.raises(fuelsh.Error, match="both be answered"):
        fuelsh.dask.batch(cluster.client, [one / "00.jsonl", two / "00.jsonl"], out)
    with pytest.raises(fuelsh.Error, match="holds no .jsonl"):
        fuelsh.dask.batch(cluster.client, tmp_path, out)
    with pytest.raises(ValueError, match="fuel"):
        fuelsh.dask.batch(cluster.client, one, out, fuel="lots")
    assert not out.exists()


def test_a_shard_that_fails_does_not_stop_the_others(cluster, tmp_path):
    jobs, out = write_shards(tmp_path / "jobs", 4), tmp_path / "out"
    (out / "00.results.jsonl").mkdir(parents=True)
    with pytest.raises(IsADirectoryError):
        fuelsh.dask.batch(cluster.client, jobs, out)
    assert len(list(out.glob("*.done"))) == 3


def is_writing(worker):
    try:
        return any(os.readlink(fd).endswith(".part") and ".jsonl." in os.readlink(fd)
                   for fd in os.scandir(f"/proc/{worker.pid}/fd"))
    except FileNotFoundError:
        return False


def test_a_worker_is_killed_in_the_middle_of_a_shard(cluster, tmp_path):
    data, out = tmp_path / "data", tmp_path / "out"
    data.mkdir()
    (data / "words").write_text("".join(f"word {n}\n" for n in range(20_000)))
    jobs = write_shards(tmp_path / "jobs", 10, 'sort -r /data/words | grep -c "$1"', jobs=40)
    victim = cluster.workers[0]
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(fuelsh.dask.batch, cluster.client, jobs, out, mounts={"/data": data})
        while not running.done():
            victim.send_signal(signal.SIGSTOP)  # so that it is still in that shard when it dies
            os.waitpid(victim.pid, os.WUNTRACED)
            if is_writing(victim):
                victim.kill()
                break
            victim.send_signal(signal.SIGCONT)
            time.sleep(0.005)
        shards = running.result(120)
    assert victim.wait(60) == -signal.SIGKILL
    assert [shard.count for shard in shards] == [40] * 10
    assert_equal_to_a_local_run(shards, mounts={"/data": data})
    assert list(out.glob(".*")) == []
