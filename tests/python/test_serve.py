import base64
import io
import json
import os
import re
import signal
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

FOREVER = "while :; do :; done"


class Server:
    def __init__(self, command):
        self.process = subprocess.Popen(["timeout", "120", *command], stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def send(self, *requests):
        for request in requests:
            self.process.stdin.write((request if isinstance(request, bytes) else json.dumps(request).encode()) + b"\n")
        self.process.stdin.flush()

    def receive(self):
        return json.loads(self.process.stdout.readline())

    def ask(self, op, session=None, **members):
        self.send({"id": 1, "op": op, "session": session, **members})
        reply = self.receive()
        assert reply.pop("id") == 1
        return reply

    def open(self, **members):
        return self.ask("open", **members)["session"]

    def run(self, session, script, **members):
        return self.ask("run", session, script=script, **members)

    def kill_workers(self):
        def children(pid):
            return [int(each) for task in Path(f"/proc/{pid}/task").iterdir()
                    for each in (task / "children").read_text().split()]
        for worker in children(children(self.process.pid)[0]):
            os.kill(worker, signal.SIGKILL)


@pytest.fixture
def start(root):
    servers = []

    def started(*options):
        servers.append(Server([root / "build/fuelsh", *options]))
        return servers[-1]
    yield started
    for server in servers:
        server.process.communicate()
        assert server.process.returncode == 0


@pytest.fixture(params=[[], ["--isolate"]], ids=["threads", "isolated"])
def serve(request, start):
    return lambda *options: start("serve", *request.param, *options)


def test_a_session_lasts_and_forks(serve):
    server = serve()
    one = server.open(files={"a": "x\n"}, env={"E": "e"}, args=["p"], merge_output=True)
    assert server.run(one, "cd /tmp; v=$1; set -- q; (sleep 3; echo job) &")["jobs"] == 1
    two = server.ask("fork", one)["session"]
    assert server.run(two, "v=2; echo $1 >&2; rm ~/a")["stdout"] == "q\n"
    assert server.run(one, "wait; echo $v $E $PWD; cat ~/a -", stdin="in\n")["stdout"] == "job\np e /tmp\nx\nin\n"
    assert server.run(one, "exit 3").items() >= {"status": 3, "exited": True}.items()
    assert server.run(one, "echo $v $E; cat a", expect={"stdout": "e\nx\n"})["passed"]
    assert server.ask("close", one) == {}
    assert "no session named" in server.run(one, ":")["error"]
    assert server.run(two, "echo $v > f", collect=["f"])["files"] == {"f": "2\n"}


@pytest.mark.parametrize("machine", [[], ["--linux"]])
def test_files_go_in_and_out(serve, tmp_path, machine):
    (tmp_path / "f").write_text("one\n")
    server = serve("--overlay", f"{tmp_path}:/repo", "--mount-ro", f"{tmp_path}:/ro", "--cwd", "/repo", *machine)
    session = server.open()
    assert server.ask("write", session, files={"d/b": {"base64": "/w==", "mode": "755"}}) == {}
    assert server.ask("read", session, path="d/b") == {"text_base64": "/w=="}
    earlier = server.ask("fork", session)["session"]
    assert server.ask("edit", session, path="f", old="one", new="two") == {"replaced": 1}
    everything = {"created": ["/repo/d/", "/repo/d/b"], "changed": ["/repo/f"], "deleted": []}
    assert server.ask("changes", session, patch=False) == {"changes": everything}
    assert server.ask("changes", session, since=earlier, root=".")["patch"].endswith("b/f\n@@ -1 +1 @@\n-one\n+two\n")
    tar = tarfile.open(fileobj=io.BytesIO(base64.b64decode(server.ask("export", session)["tar"])))
    assert [tar.extractfile(name).read() for name in ("repo/f", "ro/f")] == [b"two\n", b"one\n"]
    server.run(session, "v=1; ls /ro")
    again = server.ask("restore", snapshot=server.ask("snapshot", session)["snapshot"])["session"]
    assert server.run(again, "echo $v; cat f /ro/f")["stdout"] == "1\ntwo\none\n"
    assert "/ro are read-only" in server.ask("describe", again)["description"]
    assert (tmp_path / "f").read_text() == "one\n"


def test_a_bad_request_costs_no_state(serve):
    server = serve("--memory", "1M")
    server.open(name="a")
    server.run("a", "v=1; echo kept > f; sleep 9 &")
    for request, why in [
        (b"{", "expected"), (b"[]", "expected"), (b'{"id": 1, "op": "\xff"}', "UTF-8"), ({}, "needs an \"op\""),
        ({"op": "dance"}, "one of"), ({"op": "run"}, "needs a \"script\""), ({"op": "run", "script": 1}, "script:"),
        ({"op": "run", "script": "v=2", "cwd": "/"}, "cwd: unknown"), ({"op": "close", "x": 1}, "x: unknown"),
        ({"op": "run", "script": "v=2", "limits": {"memory": "2M"}}, "--memory"),
        ({"op": "fork", "name": "a"}, "already"),
        ({"op": "run", "script": "v=2", "expect": {"stdout": {"pattern": "("}}}, "pattern"),
        ({"op": "run", "script": "v=2", "args": ["\0"]}, "NUL"), ({"op": "read", "path": "no"}, "No such file"),
        ({"op": "write", "files": {"f": "x" * 2**21}}, "out of memory"), ({"op": "changes", "since": "b"}, "'b'"),
        ({"op": "edit", "path": "f", "old": "z", "new": ""}, "not there"), ({"op": "export", "root": "f"}, "Not a dir"),
        ({"op": "open"}, "give \"name\""), ({"op": "open", "session": None, "script": ":"}, "give it to \"run\""),
        ({"op": "open", "session": None, "files": {"f": "x" * 2**21}}, "do not fit"),
        ({"op": "restore", "session": None, "snapshot": "AAAA"}, "not a fuelsh snapshot"),
    ]:
        server.send(request if isinstance(request, bytes) else {"id": "x", "session": "a", **request})
        reply = server.receive()
        assert set(reply) == {"id", "error"} and why in reply["error"]
    assert server.run("a", "echo $v; cat f").items() >= {"stdout": "1\nkept\n", "jobs": 1}.items()


def test_a_long_turn_holds_up_no_other_session_and_can_be_cancelled(serve):
    server = serve("-j1", "--fuel", "unlimited")
    slow, quick = server.open(), server.open()
    server.send(*({"id": id, "op": "run", "session": slow, "script": script}
                  for id, script in [("first", "v=1; " + FOREVER), ("second", "echo $v")]))
    assert server.run(quick, "echo hi")["stdout"] == "hi\n"
    server.send({"id": "stop", "op": "cancel", "session": slow, "request": "first"})
    first, second, stop = (server.receive() for _ in range(3))
    assert (first["trap"]["kind"], second["stdout"], stop) == ("cancelled", "1\n", {"id": "stop", "cancelled": 1})


def test_a_client_may_send_everything_before_it_reads(serve):
    server = serve("-j3")
    requests = [{"op": "open", "name": "0"}]
    for number in range(1, 200):
        parent = str(number // 2)
        requests += [{"op": "fork", "session": parent, "name": str(number)},
                     {"op": "run", "session": str(number), "script": f"echo {number} >> f; cat f; seq 500 >&2"},
                     {"op": "changes", "session": str(number), "since": parent, "patch": False}]
    server.send(*({"id": id, **request} for id, request in enumerate(requests)))
    replies = [server.receive() for _ in requests]
    assert not [reply for reply in replies if "error" in reply]
    by_session = {}
    for reply in replies:
        by_session.setdefault(requests[reply["id"]].get("session"), []).append(reply["id"])
    assert all(ids == sorted(ids) for ids in by_session.values())
    last = {reply["id"]: reply for reply in replies}[len(requests) - 2]
    assert last["stdout"].split() == ["1", "3", "6", "12", "24", "49", "99", "199"]


def test_the_sessions_and_their_memory_are_limited(serve):
    server = serve("--max-sessions", "3", "--total-memory", "5M", "-j2")
    sessions = [server.open() for _ in range(3)]
    assert "--max-sessions" in server.ask("open")["error"] and "--max-sessions" in server.ask("fork", "s1")["error"]
    server.send(*({"op": "run", "session": each, "script": "head -c 2M /dev/zero > f"} for each in sessions))
    traps = [reply["trap"] for reply in (server.receive() for _ in sessions) if reply["trap"]]
    assert traps and all("--total-memory" in trap["message"] for trap in traps)
    assert sum(int(server.run(each, "wc -c < f")["stdout"]) for each in sessions) <= 5 << 20
    assert "--total-memory" in server.ask("write", "s1", files={"g": "x" * 2**22})["error"]
    assert server.run("s1", "rm f")["status"] == 0
    for each in sessions[1:]:
        server.ask("close", each)
    server.run("s1", "head -c 3M /dev/zero > f")
    forks = [server.ask("fork", "s1")["session"] for _ in range(2)]  # what they share counts once
    assert [server.run(each, "wc -c < f")["stdout"] for each in forks] == ["3145728\n"] * 2


def test_a_real_sleep_leaves_the_thread_free(serve):
    server = serve("-j1", "--real-clock")
    slow, quick = server.open(), server.open()
    server.send({"id": 2, "op": "run", "session": slow, "script": "sleep 25"})
    assert server.run(quick, "sleep 0.01; echo up")["stdout"] == "up\n"
    server.send({"op": "cancel", "session": slow})
    assert server.receive()["trap"]["kind"] == "cancelled"


def test_a_dead_worker_loses_only_its_sessions(start):
    server = start("serve", "--isolate", "-j1")
    lost = server.open()
    server.kill_workers()
    reply = server.run(lost, ":")
    assert reply["lost"] and "signal 9" in reply["error"]
    assert server.run(server.open(), "echo new")["stdout"] == "new\n"


def test_requests_as_an_editor_saves_them(command):
    lines = '{"op": "open"}\r\n\r\n{"op": "run", "session": "s1", "script": "echo é"}'
    for encoding in ("utf-8-sig", "utf-16"):
        assert json.loads(command("serve", stdin=lines.encode(encoding)).splitlines()[1])["stdout"] == "é\n"


def rpc(id, method, **params):
    return {"jsonrpc": "2.0", "id": id, "method": method, "params": params}


def test_mcp_answers_what_the_official_client_never_sends(start):
    server = start("mcp", "--isolate")
    for message, code in [(b"{", -32700), (b"[]", -32600), (b"7", -32600), ({"id": 1, "method": "ping"}, -32600),
                          (rpc(1, "resources/list"), -32601), (rpc(1, "tools/call", name="zsh"), -32602)]:
        server.send(message)
        assert server.receive()["error"]["code"] == code
    call = rpc("c", "tools/call", name="bash", arguments={"command": "echo ${v-new}; v=old"})
    server.send([call, {"jsonrpc": "2.0", "method": "notifications/initialized"}, rpc("p", "ping")])
    assert {reply["id"] for reply in server.receive()} == {"c", "p"}
    server.kill_workers()
    for expected in ("The next call gets a new sandbox", "new\n"):
        server.send(call)
        assert expected in server.receive()["result"]["content"][0]["text"]


def test_the_tree_search_example(root):
    shown = subprocess.run([sys.executable, root / "examples/tree_search.py"], capture_output=True, text=True,
                           check=True, timeout=300).stdout
    assert shown.startswith("50000 files\n") and "\n+  echo $(($1 + $2))\n" in shown and "1000 different" in shown


def test_the_sample_of_the_guide(root, command):
    sample = re.search(r"<<'END'\n(.*?)END\n(.*?)```", (root / "docs/serve.md").read_text(), re.DOTALL)
    replies = command("serve", "-j1", stdin=sample[1].encode()).decode()
    assert re.sub(r'("fuel"|"peak_memory"): \d+', r"\1: ...", replies) == sample[2]


def test_a_checker_may_outrank_the_session(serve):
    server = serve("--linux")
    session = server.open()
    assert server.run(session, "v=1; touch /etc/x")["status"] == 1
    assert "nobody-at-all" in server.run(session, ":", user="nobody-at-all")["error"]
    assert server.run(session, "sleep 5 & echo $v", user="user")["stdout"] == "1\n"
    assert server.run(session, "touch /etc/x; echo $USER $v", user="root")["stdout"] == "root\n"
    assert server.run(session, "echo $USER")["stdout"] == "user\n"


def test_file_operations_may_have_only_the_users_rights(serve):
    server = serve("--linux")
    session = server.open()
    server.run(session, "echo 42 > /etc/answer; chmod 600 /etc/answer", user="root")
    for op, members in [("read", {"path": "/etc/answer"}), ("write", {"files": {"/etc/answer": "42 43"}}),
                        ("edit", {"path": "/etc/answer", "old": "42", "new": "44"})]:
        assert "Permission denied" in server.ask(op, session, as_user=True, **members)["error"]
        assert "error" not in server.ask(op, session, **members)
