"""Clients that stall, leave or send a great deal, and names that are not this machine's."""

import contextlib
import json
import queue
import socket
import subprocess
import sys
import threading
import time

import httpx
import pytest

from gram_cnn.server import limits, running
from gram_cnn.server.app import create_app

LARGE = 600_000


class GatedTagger:
    """Holds each long text until the gate opens or it is told to stop."""

    names = types = ()

    def __init__(self):
        self.gate, self.events = threading.Event(), queue.Queue()

    def tag(self, documents, stop=None):
        for document in documents:
            if len(document.text) >= LARGE:
                self.events.put(f"began {document.text[0]}")
                until(lambda: self.gate.is_set() or (stop and stop.is_set()))
            yield document


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


class Served(contextlib.ExitStack):
    def __init__(self, names=()):
        super().__init__()
        self.tagger = GatedTagger()
        listener = self.enter_context(running.listen("127.0.0.1", 0))
        self.address = listener.getsockname()
        self.server = running.make_server(create_app(self.tagger), names)
        self.thread = threading.Thread(target=self.server.run, args=([listener],))
        self.thread.start()
        self.callback(self.stop)
        self.callback(self.tagger.gate.set)
        client = httpx.Client(base_url=running.address(listener), trust_env=False, timeout=30)
        self.client = self.enter_context(client)

    def stop(self):
        self.server.should_exit = True
        self.thread.join(30)
        assert not self.thread.is_alive()

    def send(self, data):
        connection = self.enter_context(socket.create_connection(self.address, 30))
        connection.sendall(data)
        return connection

    def status(self, text):
        return self.client.post("/tag", json={"text": text}).status_code

    def health(self):
        return self.client.get("/health").json()

    def holds(self, size):
        until(lambda: self.health()["waiting_bytes"] == size)


@pytest.fixture
def served(capfd):
    with Served() as served:
        yield served
    assert "Traceback" not in capfd.readouterr().err


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(limits, "PATIENCE_SECONDS", 0.3)


def head(size, path="/tag"):
    return f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {size}\r\n\r\n".encode()


def request(letter, size=LARGE):
    body = json.dumps({"text": letter * (size - 12)}).encode()
    return head(len(body)) + body


def large(letter):
    return request(letter, LARGE + 12)


def answer(connection):
    return int(connection.recv(12)[9:])


@pytest.mark.parametrize("path", ["/tag", "/"])
def test_a_stalled_body_times_out(served, impatient, path):
    assert answer(served.send(head(1000, path) + b"{")) == 408
    served.holds(0)


@pytest.mark.parametrize("start", [head(10**6), b"POST /tag HTTP/1.1\r\nX: ", head(10**9)])
def test_a_trickle_keeps_no_connection_open(served, impatient, start):
    connection = served.send(start)
    with pytest.raises(ConnectionError):
        until(lambda: connection.sendall(b"a"))


def test_a_slow_but_steady_body_is_read(served, monkeypatch):
    monkeypatch.setattr(limits, "PATIENCE_SECONDS", 1.0)
    data, connection = request("a", 300_000), served.send(b"")
    for start in range(0, len(data), 10_000):
        connection.sendall(data[start : start + 10_000])
        time.sleep(0.05)
    assert answer(connection) == 200


def test_a_silent_client_is_dropped(served, impatient):
    assert served.send(b"").recv(1) == b""


def test_a_client_that_takes_no_answer_is_dropped(served, monkeypatch):
    monkeypatch.setattr(limits, "PATIENCE_SECONDS", 1.0)
    served.tagger.gate.set()
    served.send(request("a", limits.MAX_BODY_BYTES))
    served.tagger.events.get(timeout=30)
    until(lambda: not served.server.server_state.connections)


def test_a_client_may_wait_long_for_its_answer(served, monkeypatch):
    monkeypatch.setattr(limits, "PATIENCE_SECONDS", 0.5)
    connection = served.send(large("a"))
    time.sleep(1.2)
    served.tagger.gate.set()
    assert answer(connection) == 200


def test_stalled_uploads_give_way(served, monkeypatch):
    monkeypatch.setattr(limits, "MAX_WAITING_BYTES", 800_000)
    stalled = []
    for count in range(1, 5):
        stalled.append(served.send(head(200_001) + b" " * 200_000))
        served.holds(count * 200_000)
    assert [served.status("a" * size) for size in (1000, 150_000)] == [200, 200]
    assert answer(stalled[0]) == 503
    served.holds(600_000)


def test_small_requests_pass_large_ones_even_when_the_server_is_full(served, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BODY_BYTES", LARGE + 12)
    monkeypatch.setattr(limits, "MAX_WAITING_BYTES", 2 * (LARGE + 12))
    waiting = [served.send(large(letter)) for letter in "ab"]
    served.holds(limits.MAX_WAITING_BYTES)
    assert served.health()["status"] == "full"
    assert [served.status("a" * size) for size in (1000, 50_000, 200_000)] == [200, 200, 503]
    served.tagger.gate.set()
    assert list(map(answer, waiting)) == [200, 200]
    assert served.health()["status"] == "ok"


def test_the_work_of_a_client_that_left_is_dropped(served):
    connections = []
    for count, letter in enumerate("abc", 1):
        connections.append(served.send(large(letter)))
        served.holds(count * (LARGE + 12))
    for count in (2, 1):
        connections[count - 1].close()
        served.holds(count * (LARGE + 12))
    served.tagger.gate.set()
    assert [served.tagger.events.get(timeout=30) for _ in range(2)] == ["began a", "began c"]


def test_shutdown_answers_what_it_can_and_waits_for_no_stalled_client(served, monkeypatch):
    monkeypatch.setattr(limits, "PATIENCE_SECONDS", 1000)
    monkeypatch.setattr(limits, "SHUTDOWN_SECONDS", 1.5)
    served.send(b"POST /t")
    served.send(head(1000) + b"{")
    waiting = served.send(large("a"))
    served.holds(LARGE + 13)
    served.server.should_exit = True
    until(lambda: not served.server.servers[0].is_serving())
    served.tagger.gate.set()
    assert answer(waiting) == 200
    served.stop()


FEW_FILES = """
import resource, types
from gram_cnn.server import running
from gram_cnn.server.app import create_app

app = create_app(types.SimpleNamespace(names=(), types=()))
resource.setrlimit(resource.RLIMIT_NOFILE, (128, 128))
listener = running.listen("127.0.0.1", 0)
print(listener.getsockname()[1], flush=True)
running.serve(app, listener, ())
"""


def test_more_idle_connections_than_files_leave_the_log_empty(tmp_path):
    def is_up():
        with contextlib.suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success

    with contextlib.ExitStack() as stack:
        log = stack.enter_context((tmp_path / "log").open("w"))
        command = [sys.executable, "-c", FEW_FILES]
        server = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log))
        stack.callback(server.terminate)
        port = int(server.stdout.readline())
        until(is_up)
        with contextlib.ExitStack() as idle:
            for _ in range(150):
                last = idle.enter_context(socket.create_connection(("127.0.0.1", port), 30))
            assert last.recv(1) == b""
        until(is_up)
    assert (tmp_path / "log").read_text() == ""


def test_only_loopback_names_and_allowed_ones_are_answered():
    good = [
        "localhost",
        "LocalHost.:80",
        "127.0.0.1:8000",
        "[::1]:1",
        "a.localhost",
        "Lab.test:443",
    ]
    bad = ["other.test", "localhost.other.test", "127.0.0.1.other.test", "localhost@other.test", ""]
    with Served(["lab.test"]) as served:
        for path in ("/", "/health", "/docs"):
            statuses = [
                served.client.get(path, headers={"Host": h}).status_code for h in good + bad
            ]
            assert statuses == [200] * len(good) + [400] * len(bad)


def test_an_open_server_takes_any_name_unless_some_are_given():
    class Listener:
        def __init__(self, address):
            self.getsockname = lambda: (address, 8000)

    assert running.host_names(Listener("127.0.1.1"), "bench", []) == ["bench"]
    assert running.host_names(Listener("0.0.0.0"), "0.0.0.0", []) is None
    assert "lab.test" in running.host_names(Listener("0.0.0.0"), "0.0.0.0", ["lab.test"])
