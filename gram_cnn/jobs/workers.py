"""Spreads documents over worker processes, a chunk at a time, and keeps their order.

Each worker has a pipe of its own. With the one pipe of `ProcessPoolExecutor`, a worker that is
killed while it sends a result leaves the job waiting for ever.
"""

import collections
import contextlib
import itertools
import multiprocessing
import os
import queue
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from gram_cnn.core.document import Document
from gram_cnn.core.errors import GramCnnError, option
from gram_cnn.process import runtime

Transform = Callable[[Iterable[Document]], Iterable[Any]]
"""Yields exactly one output for each document, in order. It may read ahead."""

# Forked workers share what is loaded. Elsewhere forking is unsafe, and each loads its own copy.
CAN_FORK = sys.platform == "linux"
CHUNK = 300_000  # Characters, which the tagger takes as one batch.
_DOCUMENT_COST = 50  # Counted as characters, so that empty documents also fill a chunk.
_MOST_WORKERS = 16
_WORKER_BYTES = 10**9  # A worker takes about half of this.


def default_count() -> int:
    """One worker for each core, as far as memory allows."""
    if not CAN_FORK:
        return 1
    return max(1, min(runtime.cores(), runtime.memory() // _WORKER_BYTES, _MOST_WORKERS))


def _chunks(documents: Iterable[Document]) -> Iterator[list[Document]]:
    chunk, size = [], 0
    for document in documents:
        chunk.append(document)
        size += len(document.text) + _DOCUMENT_COST
        if size >= CHUNK:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def _exit_with_parent() -> None:
    multiprocessing.parent_process().join()  # type: ignore[union-attr]
    os._exit(1)


def _serve(transform: Transform, pipe: Any) -> None:
    """A worker's life: answers each chunk with its outputs, or with an exception."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with contextlib.suppress(EOFError, ConnectionError):
        while chunk := pipe.recv():
            try:
                pipe.send(list(transform(chunk)))
            except Exception as error:
                error.add_note(f"In a worker process:\n{traceback.format_exc()}")
                pipe.send(error)


@contextlib.contextmanager
def _pool(transform: Transform, workers: int) -> Iterator[Callable[[list[Document]], Future]]:
    """Yields a function that hands a chunk to the next idle worker."""
    context: Any = multiprocessing.get_context("fork" if CAN_FORK else "spawn")
    idle = queue.SimpleQueue[Any]()

    def ask(chunk: list[Document]) -> list[Any]:
        pipe = idle.get()
        try:
            pipe.send(chunk)
            answer = pipe.recv()
        except (EOFError, OSError):
            raise GramCnnError(
                f"a worker process was killed. If memory ran out, try fewer {option('workers')}."
            ) from None
        finally:
            idle.put(pipe)
        if isinstance(answer, Exception):
            raise answer
        return answer

    runtime.prepare_to_fork()
    with ThreadPoolExecutor(workers) as threads, contextlib.ExitStack() as processes:
        for _ in range(workers):
            ours, theirs = context.Pipe()
            process = context.Process(target=_serve, args=(transform, theirs), daemon=True)
            process.start()
            processes.callback(process.kill)
            theirs.close()
            idle.put(ours)
        yield lambda chunk: threads.submit(ask, chunk)


def in_workers(transform: Transform, documents: Iterable[Document], workers: int) -> Iterator[Any]:
    """Yields what `transform` would. An input too small to repay the workers stays in this process.

    Args:
        transform: Must not have run TensorFlow in this process, as its threads survive no fork.
    """
    chunks = _chunks(documents)
    first = list(itertools.islice(chunks, workers + 1))
    if len(first) <= 2:
        yield from transform(list(itertools.chain(*first)))
        return
    waiting: collections.deque[Future] = collections.deque()
    with _pool(transform, min(workers, len(first))) as submit:
        for chunk in itertools.chain(first, chunks):
            waiting.append(submit(chunk))
            # Read just far enough ahead that one slow chunk leaves no worker idle.
            while waiting and (len(waiting) > 3 * workers or waiting[0].done()):
                yield from waiting.popleft().result()
        while waiting:
            yield from waiting.popleft().result()
