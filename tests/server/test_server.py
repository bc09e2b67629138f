"""The server, on a real loopback socket, around a tagger that marks two fixed words."""

import concurrent.futures
import contextlib
import dataclasses
import http.client
import re
import shutil
import socket
import subprocess
import sys
import threading
import time

import httpx
import pytest

from gram_cnn import GramCnnError, Mention
from gram_cnn.server import limits, running
from gram_cnn.server.app import create_app


class FakeTagger:
    names = ("fake",)
    types = ("Disease", "Gene")

    def __init__(self):
        self.batches = []

    def tag(self, documents, stop=None):
        documents = list(documents)
        self.batches.append(len(documents))
        time.sleep(0.01)
        for document in documents:
            if document.text == "refuse":
                raise GramCnnError("refused")
            found = re.finditer(r"(?P<Disease>gout)|(?P<Gene>p53)", document.text)
            mentions = [Mention(*m.span(), m[0], m.lastgroup, 0.9) for m in found]
            yield dataclasses.replace(document, entities=mentions)


class FakeLinker:
    def link(self, documents):
        for document in documents:
            for mention in document.entities:
                if mention.type == "Disease":
                    mention.concept_id, mention.concept_name, mention.concept_score = (
                        "D1",
                        "Gout",
                        1,
                    )
            yield document


@pytest.fixture(scope="module")
def tagger():
    return FakeTagger()


@pytest.fixture(scope="module")
def client(tagger):
    with running.listen("127.0.0.1", 0) as listener:
        server = running.make_server(create_app(tagger, FakeLinker()))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        with httpx.Client(base_url=running.address(listener), trust_env=False, timeout=60) as http:
            yield http
        server.should_exit = True
        thread.join()


def test_one_text(client):
    entities = [
        {"start": 2, "end": 5, "text": "p53", "type": "Gene", "confidence": 0.9},
        {"start": 7, "end": 11, "text": "gout", "type": "Disease", "confidence": 0.9}
        | {"concept_id": "D1", "concept_name": "Gout", "concept_score": 1},
    ]
    text = "😀 p53\r\ngout"
    answer = client.post("/tag", json={"text": text}).json()
    assert answer == {"documents": [{"id": "1", "text": text, "entities": entities}]}


@pytest.mark.parametrize("texts", [[], ["", "p53", "  "]])
def test_many_texts(client, texts):
    documents = client.post("/tag", json={"texts": texts}).json()["documents"]
    assert [d["text"] for d in documents] == texts


def test_a_byte_order_mark_and_no_content_type(client):
    assert client.post("/tag", content='\ufeff{"text": ""}'.encode()).status_code == 200


@pytest.mark.parametrize(
    "body",
    [
        *(b"", b"{", b"[]", b"{}", b'{"txt": "a"}', b'{"text": 5}', b'{"texts": "a"}'),
        *(b'{"text": "a", "texts": []}', b'{"text": "\\ud800"}', b'{"text": "\xff"}'),
        pytest.param(b"[" * 100_000, id="deep"),
    ],
)
def test_bad_bodies_are_explained(client, body):
    response = client.post("/tag", content=body)
    assert response.status_code == 422
    assert 'Send {"text"' in response.json()["detail"]


def test_too_many_texts(client):
    response = client.post("/tag", json={"texts": [""] * (limits.MAX_TEXTS + 1)})
    assert response.status_code == 413
    assert limits.STATEMENT in response.json()["detail"]


@pytest.mark.parametrize("path", ["/tag", "/"])
@pytest.mark.parametrize("chunked", [False, True])
def test_a_large_body_is_refused_before_its_end(client, path, chunked):
    size = limits.MAX_BODY_BYTES + 1
    connection = http.client.HTTPConnection("127.0.0.1", client.base_url.port, timeout=60)
    with contextlib.closing(connection):
        connection.putrequest("POST", path)
        connection.putheader(
            *(("Transfer-Encoding", "chunked") if chunked else ("Content-Length", size))
        )
        connection.endheaders(b"%x\r\n%s\r\n" % (size, b" " * size) if chunked else b"")
        response = connection.getresponse()
        assert response.status == 413
        assert limits.STATEMENT in response.read().decode()


def test_a_full_server_refuses_and_recovers(client, monkeypatch):
    monkeypatch.setattr(limits, "MAX_WAITING_BYTES", 50)
    statuses = [client.post("/tag", json={"text": "a" * n}).status_code for n in (60, 30, 30)]
    assert statuses == [503, 200, 200]


def test_concurrent_clients_share_batches_and_get_their_own_answers(client, tagger):
    def ask(number):
        for _ in range(3):
            if number == 7:
                assert client.post("/tag", json={"text": "refuse"}).json() == {"detail": "refused"}
                continue
            texts = [" " * (number + 40 * i) + "p53" for i in range(1 + number % 3)]
            documents = client.post("/tag", json={"texts": texts}).json()["documents"]
            assert [d["entities"][0]["end"] for d in documents] == list(map(len, texts))

    tagger.batches.clear()
    with concurrent.futures.ThreadPoolExecutor(32) as pool:
        list(pool.map(ask, range(32)))
    assert max(tagger.batches) > 3


def test_health_and_specification(client):
    health = client.get("/health").json()
    assert (health["status"], health["models"], health["linking"]) == ("ok", ["fake"], True)
    assert health["max_body_bytes"] == limits.MAX_BODY_BYTES
    specification = client.get("/openapi.json").json()
    assert set(specification["paths"]) == {"/tag", "/health"}
    body = specification["paths"]["/tag"]["post"]["requestBody"]["content"]["application/json"]
    assert client.post("/tag", json=body["schema"]["examples"][0]).status_code == 200


def test_pages_in_chromium(client):
    chromium = shutil.which("chromium") or pytest.skip("needs chromium on the PATH")
    playwright = pytest.importorskip("playwright.sync_api")
    text = "\nα p53 & gout </textarea><img src=x>"
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium).new_page()
        requests, complaints = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(str(client.base_url))
        page.fill("textarea", text)
        page.click("button")
        page.wait_for_selector("article")
        marks = page.locator("article mark")
        assert marks.all_text_contents() == ["p53", "gout"]
        assert "Concept Gout D1" in page.locator(".card").last.text_content()
        colours = marks.evaluate_all("all => all.map(m => getComputedStyle(m).backgroundColor)")
        assert len(set(colours)) == 2
        assert page.input_value("textarea") == text
        assert page.locator("img").count() == 0
        assert requests == [str(client.base_url)] * 2
        page.click("text=API")
        page.wait_for_selector("text=Try it out")
        route = page.locator(".opblock-post")
        route.locator('pre:has-text("confidence")').wait_for()
        assert limits.STATEMENT in page.inner_text("body")
        route.get_by_text("Try it out").click()
        route.locator("textarea").fill('{"text": "gout"}')
        route.get_by_text("Execute").click()
        route.locator('.live-responses-table pre:has-text("D1")').wait_for()
    assert all(url.startswith(str(client.base_url)) for url in requests)
    assert not complaints


def test_a_taken_port_is_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = cli("serve", "--model=disease", f"--port={port}", status=1)
    assert f"cannot listen on 127.0.0.1, port {port}" in result.stderr


def test_a_missing_extra_is_named():
    code = "import sys; sys.modules['fastapi'] = None; import gram_cnn.commands.cli as c; c.main()"
    result = subprocess.run([sys.executable, "-c", code, "serve"], capture_output=True, text=True)
    assert result.returncode == 1
    assert "pip install 'gram-cnn[serve]'" in result.stderr
