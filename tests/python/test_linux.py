import pickle
import tarfile

import pytest

import fuelsh


@pytest.fixture
def task(tmp_path):
    (tmp_path / "answer").write_text("42\n")
    (tmp_path / "answer").chmod(0o600)

    def as_root(member):
        member.uid = member.gid = 0
        return member

    with tarfile.open(tmp_path / "task.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "answer", "opt/answer", filter=as_root)
    return tmp_path / "task.tar.gz"


def test_root_reads_what_the_user_cannot(task):
    for image in (task, fuelsh.Image(task), fuelsh.Image.from_tar(task.read_bytes())):
        box = fuelsh.Sandbox(linux=True, sh="bash", image=image)
        assert "Permission denied" in box.run("cat /opt/answer").stderr
        box.reset_shell("root")
        assert box.run("cat /opt/answer").stdout == "42\n"


def test_jobs_name_their_images(task):
    jobs = [{"image": "task", "user": "root", "script": "cat /opt/answer"}, {"script": "ls /opt"}]
    assert [result["stdout"] for result in fuelsh.batch(jobs, linux=True, images={"task": task})] == ["42\n", ""]


def test_bad_options_name_their_cause():
    with pytest.raises(ValueError, match="sh: expected bash or dash"):
        fuelsh.Sandbox(sh="zsh")
    with pytest.raises(fuelsh.Error, match="neither a folder nor a tar"):
        fuelsh.Image(__file__)


def test_a_pickled_image_notices_a_change(task):
    saved = pickle.dumps(fuelsh.Image(task))
    assert fuelsh.Sandbox(image=pickle.loads(saved)).read_file("/opt/answer") == b"42\n"
    tarfile.open(task, "w").close()
    with pytest.raises(fuelsh.Error, match="not the same"):
        pickle.loads(saved)
