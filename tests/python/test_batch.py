import itertools
import json

import pytest

import fuelsh

JOBS = [
    {"id": "a", "script": "wc -l < in.txt", "files": {"in.txt": "x\ny\n"}},
    {"id": 2, "script": "printf 'é\\xff'; nonesuch"},
    {"script": "while :; do :; done", "limits": {"fuel": 1000}},
    {"id": "greedy", "script": "true", "limits": {"fuel": "1G"}},
    {"id": "typo", "scirpt": "true"},
    {"steps": [{"script": "echo $GREETING > f"}, {"script": "cat f /data/note"}], "changes": True},
    *({"id": n, "script": f"seq {n * 37 % 500} | sort | tail -1"} for n in range(300)),
]
LINES = [json.dumps(job) + "\n" for job in JOBS]


@pytest.mark.parametrize("threads", [1, 4, None])
def test_the_results_are_the_commands(command, tmp_path, threads):
    (tmp_path / "note").write_text("shared\n")
    flags = ["--fuel", "1M", "--env", "GREETING=hi", "--overlay", f"{tmp_path}:/data"]
    expected = command("batch", *flags, "-", stdin="".join(LINES).encode()).splitlines()
    options = dict(
        threads=threads, fuel="1M", env={"GREETING": "hi"}, mounts={"/data": fuelsh.HostFolder(tmp_path, "overlay")}
    )
    assert len(expected) == len(JOBS)
    assert list(fuelsh.batch_lines(LINES, **options)) == expected
    assert list(fuelsh.batch(JOBS, **options)) == [json.loads(line) for line in expected]


@pytest.mark.parametrize("saved", [
    "".join(LINES[:5]).encode(),
    ("\ufeff" + "\r\n\r\n".join(line.strip() for line in LINES[:5])).encode(),
    "".join(LINES[:5]).encode("utf-16"),
    json.dumps(JOBS[:5], indent=2).encode(),
], ids=["plain", "windows", "utf-16", "array"])
def test_a_job_file_is_read_as_the_command_reads_it(command, tmp_path, saved):
    path = tmp_path / "jobs.jsonl"
    path.write_bytes(saved)
    results = list(fuelsh.batch_lines(path))
    assert len(results) == 5
    assert results == command("batch", path).splitlines()


def test_a_folder_of_scripts_and_a_missing_file(tmp_path):
    (tmp_path / "b.sh").write_text("echo b")
    (tmp_path / "a.sh").write_text("echo a")
    assert [result["stdout"] for result in fuelsh.batch(str(tmp_path))] == ["a\n", "b\n"]
    with pytest.raises(fuelsh.Error, match="nonesuch"):
        fuelsh.batch(tmp_path / "nonesuch")


def test_an_open_file_may_have_a_mark_and_blank_lines():
    first, second = fuelsh.batch(['\ufeff{"script": "echo hi"}\r\n', "\r\n", b"", "{"])
    assert (first["stdout"], second["line"]) == ("hi\n", 4)


def test_bytes_in_a_job():
    job = {"script": "cat - f | od -An -tx1", "stdin": b"\xff", "files": {"f": b"\xfe"}}
    assert next(fuelsh.batch([job]))["stdout"] == " ff fe\n"


def test_unordered_and_timing():
    results = list(fuelsh.batch(JOBS[6:], unordered=True, timing=True, threads=3))
    assert sorted(result["id"] for result in results) == list(range(300))
    assert all(result["wall_ns"] > 0 for result in results)


def test_endless_jobs_are_read_only_a_little_ahead():
    numbers = itertools.count()
    results = fuelsh.batch(({"id": n, "script": "seq 500"} for n in numbers), threads=1)
    assert [result["id"] for result in itertools.islice(results, 5000)] == list(range(5000))
    results.close()
    assert next(numbers) < 10_000


def test_results_before_a_bad_job_are_not_lost():
    results = fuelsh.batch([*JOBS[6:16], {"script": object()}])
    assert [result["id"] for result in itertools.islice(results, 10)] == list(range(10))
    with pytest.raises(TypeError, match="job 11: "):
        next(results)


def test_misuse_is_refused_at_the_call(tmp_path):
    with pytest.raises(TypeError, match="iterable of jobs"):
        fuelsh.batch(JOBS[0])
    with pytest.raises(ValueError, match="threads"):
        fuelsh.batch(JOBS, threads=0)
    with pytest.raises(fuelsh.Error, match="overlay"):
        fuelsh.batch(JOBS, mounts={"/m": fuelsh.HostFolder(tmp_path, "rw")})


def test_jobs_start_from_the_shell_that_was_set_up():
    jobs = [{"script": "twice $((++n))"}] * 2
    results = fuelsh.batch(jobs, setup="n=1; twice() { echo $(($1 * 2)); }")
    assert [result["stdout"] for result in results] == ["4\n", "4\n"]
    with pytest.raises(fuelsh.Error, match="set-up script failed with status 3"):
        fuelsh.batch(jobs, setup="exit 3")


def test_results_are_read_as_json_would_read_them():
    ids = ['-0', '1e2', '9223372036854775807', '9223372036854775808', '{"a": 1, "": [ ], "a": {"b" : null}}',
           r'"\ud83d\ude00\/\u0000"', json.dumps({f"k{n}": [n, n % 2 == 0] for n in range(200)})]
    jobs = [f'{{"id": {each}, "script": "printf \'é\\\\t%300s\'; nope; f() {{ f; }}; f"}}' for each in ids] + ["{"]
    assert repr(list(fuelsh.batch(jobs))) == repr([json.loads(line) for line in fuelsh.batch_lines(jobs)])


def test_every_kind_of_value_is_written_as_json_would_write_it():
    ids = [None, True, -2**63, 2**70, 1.5, "é\"\n\0😀", (1, [], {}), {1: 2}, {"a": {"b": [[[[[[[[[[False]]]]]]]]]]}}]
    results = fuelsh.batch([{"id": each, "script": ":"} for each in ids])
    assert [result["id"] for result in results] == json.loads(json.dumps(ids))
    assert "surrogate" in next(fuelsh.batch([{"script": "\ud800"}]))["error"]
    endless = {}
    endless["id"] = endless
    with pytest.raises(ValueError, match="Circular"):
        next(fuelsh.batch([endless]))
