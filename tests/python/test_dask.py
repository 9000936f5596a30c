"""A scheduler in this process and two worker processes, all on 127.0.0.1."""
import gc
import json
import os
import shutil
import signal
import subprocess
import sys
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

import distributed
import loopback
import pytest

import fuelsh
import fuelsh.dask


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


@pytest.mark.parametrize("version", [1, 2])
def test_each_version_of_receipt_is_kept_under_a_later_release(cluster, root, tmp_path, version):
    kept = shutil.copytree(root / f"tests/python/receipts/version_{version}", tmp_path / "kept")
    options = {"fuel": "1M", "env": {"WHO": "world"}}
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        old, = fuelsh.dask.batch(cluster.client, kept, kept, **options)
    assert (old.count, old.invalid, old.skipped, old.fuel_version) == (2, 1, True, 1)
    assert not fuelsh.dask.batch(cluster.client, kept, kept, seed=1, **options)[0].skipped


def test_mixed_bills_get_a_warning(cluster, tmp_path):
    jobs = write_shards(tmp_path / "jobs", 2)
    fuelsh.dask.batch(cluster.client, jobs, jobs)
    receipt = jobs / "00.results.done"
    receipt.write_text(json.dumps({**json.loads(receipt.read_text()), "release": "0.0.9", "fuel_version": 0}))
    with pytest.warns(UserWarning, match=r"bills .* are mixed.* 0\.0\.9 \(fuel version 0\)"):
        assert [shard.skipped for shard in fuelsh.dask.batch(cluster.client, jobs, jobs)] == [True, True]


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


class SlowShard:
    """One shard whose every job reads the fixture, and which takes long enough to be disturbed."""

    def __init__(self, cluster, folder):
        self.cluster, self.out, self.mounts = cluster, folder / "out", {"/data": folder / "data"}
        (folder / "data").mkdir()
        (folder / "data/word").write_text("right\n")
        self.jobs = write_shards(folder / "jobs", 1, "sleep 0.01; cat /data/word", 300)

    def run(self):
        return fuelsh.dask.batch(self.cluster.client, self.jobs, self.out, mounts=self.mounts, real_clock=True)

    def wait_until_started(self):
        deadline = time.monotonic() + 120
        while not list(self.out.glob(".*.part")):
            assert time.monotonic() < deadline
            time.sleep(0.005)

    def assert_right(self, shards):
        assert [json.loads(line)["stdout"] for line in shards[0].results.read_text().splitlines()] == ["right\n"] * 300


def test_a_call_that_is_interrupted_certifies_nothing_wrong(cluster, tmp_path, monkeypatch):
    shard = SlowShard(cluster, tmp_path)

    def interrupt(futures):
        shard.wait_until_started()
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(distributed, "wait", interrupt)
        shard.run()
    while list(shard.out.glob(".*.part")):
        time.sleep(0.005)
    shard.assert_right(shard.run())


def test_a_shard_whose_fixture_is_removed_gets_no_receipt(cluster, tmp_path):
    shard = SlowShard(cluster, tmp_path)
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(shard.run)
        shard.wait_until_started()
        for copy in list(cluster.folder.glob("*/*/fuelsh-*/0/word")):
            copy.unlink()
        with pytest.raises(fuelsh.Error, match="changed while a shard was running"):
            running.result(120)
    assert list(shard.out.iterdir()) == []


def test_a_worker_is_retired_in_the_middle_of_a_shard(cluster, tmp_path):
    shard = SlowShard(cluster, tmp_path)
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(shard.run)
        shard.wait_until_started()
        busy, = (address for address, tasks in cluster.client.processing().items() if tasks)
        retired = cluster.client.run(os.getpid, workers=[busy])[busy]
        cluster.client.retire_workers([busy], close_workers=True)
        shard.assert_right(running.result(120))
    cluster.workers.sort(key=lambda worker: worker.pid == retired)
    cluster.add_worker()
    cluster.client.wait_for_workers(2, timeout=120)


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
