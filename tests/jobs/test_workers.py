"""Worker processes give what one process would, and never leave a job hanging."""

import json
import multiprocessing
import os
import random
import signal
import subprocess
import sys
import time

import pytest

from gram_cnn import Document, GramCnnError
from gram_cnn.jobs import workers

# Forking pytest's own process, in which TensorFlow may be running, is safe for these transforms.
pytestmark = [
    pytest.mark.skipif(not workers.CAN_FORK, reason="needs fork"),
    pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning"),
]


@pytest.fixture(autouse=True)
def a_document_is_a_chunk(monkeypatch):
    monkeypatch.setattr(workers, "CHUNK", 1)


def numbered(count):
    return (Document(str(number), "text") for number in range(count))


def ids_and_processes(documents):
    time.sleep(random.random() / 500)
    return [(document.id, os.getpid()) for document in documents]


def test_outputs_keep_their_order_and_the_reader_stays_close():
    documents = numbered(100)
    outputs = workers.in_workers(ids_and_processes, documents, 3)
    ids, processes = zip(*(next(outputs) for _ in range(50)), strict=True)
    assert ids == tuple(map(str, range(50)))
    assert len(set(processes) - {os.getpid()}) == 3
    assert int(next(documents).id) <= 60
    outputs.close()
    for process in multiprocessing.active_children():
        process.join(10)
    assert not multiprocessing.active_children()


@pytest.mark.parametrize(
    ("own", "file", "limit", "count"),
    [
        ("0::/job", "job/memory.max", 4 << 30, 4),
        ("0::/job", "job/memory.max", "max", 16),
        ("5:memory:/", "memory/memory.limit_in_bytes", 900 << 20, 1),
    ],
)
def test_the_default_fits_a_containers_memory(tmp_path, monkeypatch, own, file, limit, count):
    (tmp_path / file).parent.mkdir()
    (tmp_path / file).write_text(f"{limit}\n")
    (tmp_path / "own").write_text(own)
    monkeypatch.setattr(workers.runtime, "_CGROUPS", tmp_path)
    monkeypatch.setattr(workers.runtime, "_OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(workers.runtime, "cores", lambda: 64)
    monkeypatch.setattr(os, "sysconf", lambda name: 1 << 20)
    assert workers.default_count() == count


def test_a_small_input_stays_in_this_process():
    outputs = workers.in_workers(ids_and_processes, numbered(2), 4)
    assert list(outputs) == [("0", os.getpid()), ("1", os.getpid())]


def test_workers_that_are_not_forked_do_the_same(monkeypatch):
    monkeypatch.setattr(workers, "CAN_FORK", False)
    assert list(workers.in_workers(list, numbered(5), 2)) == list(numbered(5))


def test_a_fault_in_a_worker_is_raised_here():
    def refuse(documents):
        raise GramCnnError("no such organism")

    with pytest.raises(GramCnnError, match="no such organism"):
        list(workers.in_workers(refuse, numbered(9), 2))


def test_a_worker_killed_halfway_through_its_answer_fails_the_job():
    def send_half(connection, message):
        os.write(connection.fileno(), message[: len(message) // 2])
        os.kill(os.getpid(), signal.SIGKILL)

    def doomed(documents):
        multiprocessing.connection.Connection._send = send_half
        return documents

    with pytest.raises(GramCnnError, match="worker process was killed"):
        list(workers.in_workers(doomed, numbered(9), 2))


@pytest.mark.parametrize("end", ["interrupt", "kill"])
def test_no_worker_outlives_the_job(end):
    program = """if True:
        import os, sys, time
        from gram_cnn import Document
        from gram_cnn.jobs import workers
        def slow(documents):
            os.write(1, b"working\\n")
            time.sleep(600)
        try:
            list(workers.in_workers(slow, [Document("", "x" * workers.CHUNK)] * 9, 2))
        except KeyboardInterrupt:
            sys.exit(130)
    """
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    job = subprocess.Popen([sys.executable, "-c", program], start_new_session=True, **pipes)
    assert job.stdout.readline() == job.stdout.readline() == b"working\n"
    if end == "kill":
        job.kill()
    else:
        os.killpg(job.pid, signal.SIGINT)  # As a terminal sends Ctrl-C.
    assert job.communicate(timeout=60) == (b"", b"")  # The pipes close with the last worker.
    assert job.returncode == (-signal.SIGKILL if end == "kill" else 130)


def test_the_command_gives_what_the_library_does(cli, model_dir, tagger, texts, tmp_path):
    many = texts * (3 * 300_000 // sum(map(len, texts)))
    (tmp_path / "terms.tsv").write_text("id\tname\nD1\tgout\n")
    flags = [f"--model={model_dir}", f"--link={tmp_path}/terms.tsv", "--input_format=lines"]
    lines = cli("tag", *flags, "--workers=2", stdin="\n".join(many)).stdout.splitlines()
    records = list(map(json.loads, lines))
    assert [record["id"] for record in records] == [str(n + 1) for n in range(len(many))]
    expected = [[(m.start, m.end, m.type) for m in d.entities] for d in tagger.tag(texts)]
    found = [[(m["start"], m["end"], m["type"]) for m in r["entities"]] for r in records]
    assert found == expected * (len(many) // len(texts))
    assert any(m.get("concept_id") == "D1" for r in records[-len(texts) :] for m in r["entities"])
