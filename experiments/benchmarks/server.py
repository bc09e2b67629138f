"""Times `gram-cnn serve` on loopback, with concurrent clients that send one abstract a request.

python experiments/benchmarks/server.py --abstracts=FILE [--model=disease]
"""

import concurrent.futures
import contextlib
import http.client
import itertools
import re
import subprocess
import sys
import time
from collections.abc import Iterator

import numpy as np
import orjson
from absl import app, flags

ABSTRACTS = flags.DEFINE_string("abstracts", None, "File with one abstract a line.", required=True)
MODEL = flags.DEFINE_string("model", "disease", "Passed to gram-cnn serve.")
CLIENTS = flags.DEFINE_integer("clients", 32, "Concurrent clients.", 1)
SECONDS = flags.DEFINE_float("seconds", 10.0, "Stop after this long, or at the file's end.", 0.0)

_MAX_ABSTRACTS = 100_000


@contextlib.contextmanager
def serving(model: str) -> Iterator[int]:
    """Runs the real command, and yields its port once it is ready."""
    command = [sys.executable, "-m", "gram_cnn", "serve", f"--model={model}", "--port=0"]
    with (
        subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server,
        concurrent.futures.ThreadPoolExecutor(1) as log,
    ):
        assert server.stderr is not None
        try:
            for line in server.stderr:
                if ready := re.match(r"Serving at http://127\.0\.0\.1:(\d+)", line):
                    log.submit(sys.stderr.writelines, server.stderr)
                    yield int(ready[1])
                    return
                sys.stderr.write(line)
            sys.exit("The server did not start.")
        finally:
            server.terminate()


def client(port: int, texts: list[str], deadline: float) -> list[tuple[float, str]]:
    """Sends texts one after another on one connection. Returns each one's latency."""
    answered = []
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as server:
        for text in texts:
            if (start := time.perf_counter()) > deadline:
                break
            server.request("POST", "/tag", orjson.dumps({"text": text}))
            response = server.getresponse()
            body = response.read()
            answered.append((time.perf_counter() - start, text))
            if response.status != 200 or orjson.loads(body)["documents"][0]["text"] != text:
                raise RuntimeError(f"Wrong answer, with status {response.status}: {body[:200]!r}")
    return answered


def main(_: list[str]) -> None:
    with open(ABSTRACTS.value, encoding="utf-8-sig") as lines:
        # No abstract is sent twice, so that no cache flatters the figure.
        texts = list(dict.fromkeys(itertools.islice(filter(str.strip, lines), _MAX_ABSTRACTS)))
    count = CLIENTS.value
    if len(texts) < count:
        raise app.UsageError(f"{count} clients need at least as many different abstracts.")
    with serving(MODEL.value) as port, concurrent.futures.ThreadPoolExecutor(count) as pool:
        start = time.perf_counter()
        deadline = start + SECONDS.value
        runs = [pool.submit(client, port, texts[i::count], deadline) for i in range(count)]
        answered = [answer for run in runs for answer in run.result()]
        seconds = time.perf_counter() - start
    words = sum(len(text.split()) for _, text in answered)
    p50, p99 = 1000 * np.percentile([latency for latency, _ in answered], [50, 99])
    print(f"{count} clients, {len(answered):,} requests, {words:,} words, {seconds:.1f} s")
    print(
        f"{len(answered) / seconds:,.0f} requests a second, {words / seconds:,.0f} words a second"
    )
    print(f"Latency: p50 {p50:.0f} ms, p99 {p99:.0f} ms")


if __name__ == "__main__":
    app.run(main)
