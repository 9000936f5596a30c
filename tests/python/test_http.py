"""A transport of the host's own, and the default one against a server on the loopback address."""
import asyncio
import ssl
import subprocess
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

import fuelsh

ORIGIN = "https://api.example.com"
PUBLIC_ADDRESS = "93.184.216.34"


class Mock:
    def __init__(self, answer=lambda request, abandoned: fuelsh.HttpResponse(body=b"hello")):
        self.send = answer

    def resolve(self, host):
        return [PUBLIC_ADDRESS]


def sandbox(transport):
    return fuelsh.Sandbox(allow_net=[ORIGIN], transport=transport)


def test_requests_and_responses_pass_through_the_hooks_and_the_transport():
    sent, seen, kept = [], [], []

    def answer(request, abandoned):
        sent.append(request)
        kept.append(abandoned)
        assert not abandoned()
        return fuelsh.HttpResponse(201, {"X-Id": "7"}, b"\x00\xff")

    def sign(request):
        request.headers.append(("Authorization", "Bearer token"))
        return "private" if request.url.endswith("/admin") else None

    box = sandbox(Mock(answer)).fork()
    box.set_hooks(before_request=sign, after_request=lambda request, response: seen.append(response))
    assert box.run(f"curl -s -d a=1 {ORIGIN}/items").stdout_bytes == b"\x00\xff"
    assert "private" in box.run(f"curl -sS {ORIGIN}/admin").stderr
    assert box.run("curl -s https://other.example.com/").status != 0
    [request] = sent
    assert (request.method, request.url, request.body) == ("POST", f"{ORIGIN}/items", b"a=1")
    assert request.addresses == [PUBLIC_ADDRESS]
    assert ("Authorization", "Bearer token") in request.headers
    assert seen == [fuelsh.HttpResponse(201, [("X-Id", "7")], b"\x00\xff")]
    assert kept[0]()


def refuse(request, abandoned):
    raise ConnectionError("the line is down")


@pytest.mark.parametrize("answer, message", [
    (refuse, "the line is down"),
    (lambda *_: "hello", "must return an HttpResponse"),
    (lambda *_: fuelsh.HttpResponse(failure="timeout", error="too slow"), "too slow"),
])
def test_a_transports_failure_is_the_requests(answer, message):
    result = sandbox(Mock(answer)).run(f"curl -sS {ORIGIN}/ || echo went on")
    assert result.stdout == "went on\n"
    assert message in result.stderr
    assert ".py" not in result.stderr


def test_a_request_blocks_neither_the_loop_nor_a_cancel():
    sending, gave_up = threading.Event(), threading.Event()

    def hang(request, abandoned):
        sending.set()
        while not abandoned():
            gave_up.wait(0.001)
        gave_up.set()
        return fuelsh.HttpResponse(failure="other")

    async def main():
        assert (await sandbox(Mock()).run_async(f"curl -s {ORIGIN}/")).stdout == "hello"
        task = asyncio.create_task(sandbox(Mock(hang)).run_async(f"curl {ORIGIN}/"))
        assert await asyncio.to_thread(sending.wait, 60)
        task.cancel()
        assert await asyncio.to_thread(gave_up.wait, 60)

    asyncio.run(main())


def test_a_batch_uses_the_transport():
    results = fuelsh.batch([{"script": f"curl -s {ORIGIN}/"}] * 20, allow_net=[ORIGIN], transport=Mock(), threads=3)
    assert [result["stdout"] for result in results] == ["hello"] * 20


def test_the_interpreter_ends_cleanly_during_a_request(python):
    assert python(f"""
        import threading, time, fuelsh
        sending = threading.Event()
        class Slow:
            def resolve(self, host):
                return ["{PUBLIC_ADDRESS}"]
            def send(self, request, abandoned):
                sending.set()
                while True:
                    time.sleep(0.001)
        run = fuelsh.Sandbox(allow_net=["{ORIGIN}"], transport=Slow()).start("curl {ORIGIN}/")
        while not sending.wait(0.01):
            run.step()
        print("end")
    """) == "end\n"


def test_ca_file_trusts_a_private_authority(tmp_path, root):
    key, certificate = tmp_path / "key.pem", tmp_path / "ca.pem"
    subprocess.run(
        ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=t",
         "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate], check=True, capture_output=True
    )
    (tmp_path / "page").write_text("private\n")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"https://127.0.0.1:{server.server_port}"
        trusting = fuelsh.Sandbox(allow_net=[url], ca_file=certificate).run(f"curl -s {url}/page")
        wary = fuelsh.Sandbox(allow_net=[url]).run(f"curl -s {url}/page")
        isolated = subprocess.run(
            [root / "build/fuelsh", "batch", "--isolate", "--allow-net", url, "--ca-file", certificate],
            input=f'{{"script": "curl -s {url}/page"}}', text=True, capture_output=True
        )
        server.shutdown()
    assert '"stdout": "private\\n"' in isolated.stdout
    assert (trusting.status, trusting.stdout, wary.status) == (0, "private\n", 60)
    with pytest.raises(FileNotFoundError):
        fuelsh.Sandbox(ca_file=tmp_path / "missing")
    with pytest.raises(ValueError, match="default transport"):
        fuelsh.Sandbox(ca_file=certificate, transport=Mock())
