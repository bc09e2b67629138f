"""Gathers waiting requests into calls of the tagger, so that small ones never wait for large."""

import asyncio
import bisect
import collections
import contextlib
import dataclasses
import itertools
import threading
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from gram_cnn.core.document import Document

Annotate = Callable[[Iterable[Document], threading.Event], Iterable[Document]]
"""Yields each document with its mentions. It may end early once the event is set."""

Answer = TypeVar("Answer")

# Enough to spread the cost of a call, and little enough that the tagger runs it ahead of the
# queued batches of a large request.
_BATCH_CHARACTERS = 60_000
_QUEUE_CHARACTERS = (20_000, 500_000)  # Abstracts, articles, and then everything larger.
_DOCUMENT_COST = 50  # Counted as characters, since empty texts take time too.


@dataclasses.dataclass(eq=False)
class _Job:
    documents: list[Document]
    characters: int
    render: Callable[[list[Document]], Any]
    answer: asyncio.Future[Any]


class _Queue:
    """Runs one batch at a time, on a thread, in order of arrival."""

    def __init__(self, annotate: Annotate) -> None:
        self._annotate = annotate
        self._waiting = collections.deque[_Job]()
        self._running: list[_Job] = []
        self._stop = threading.Event()
        self._worker: asyncio.Task[None] | None = None

    def add(self, job: _Job) -> None:
        self._waiting.append(job)
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())

    def drop(self, job: _Job) -> None:
        with contextlib.suppress(ValueError):
            self._waiting.remove(job)
        if all(running.answer.done() for running in self._running):
            self._stop.set()

    async def _work(self) -> None:
        while self._waiting:
            jobs = [self._waiting.popleft()]
            room = _BATCH_CHARACTERS - jobs[0].characters
            while self._waiting and self._waiting[0].characters <= room:
                jobs.append(self._waiting.popleft())
                room -= jobs[-1].characters
            await self._answer(jobs)

    async def _answer(self, jobs: list[_Job]) -> None:
        if not (jobs := [job for job in jobs if not job.answer.done()]):
            return
        self._running, self._stop = jobs, threading.Event()
        try:
            answers = await asyncio.to_thread(self._compute, jobs, self._stop)
        except Exception as error:
            if len(jobs) > 1:
                # One client's text must not cost the others their answers.
                for job in jobs:
                    await self._answer([job])
            elif not jobs[0].answer.done():
                jobs[0].answer.set_exception(error)
            return
        finally:
            self._running = []
        for job, answer in zip(jobs, answers, strict=False):
            if not job.answer.done():
                job.answer.set_result(answer)

    def _compute(self, jobs: list[_Job], stop: threading.Event) -> list[Any]:
        def wanted(documents: Iterable[Document]) -> Iterable[Document]:
            return itertools.takewhile(lambda _: not stop.is_set(), documents)

        documents = (document for job in jobs for document in job.documents)
        results = iter(list(wanted(self._annotate(wanted(documents), stop))))
        if stop.is_set():
            return []
        return [job.render(list(itertools.islice(results, len(job.documents)))) for job in jobs]


class Batcher:
    """Has a queue for each size of request. A request to an idle queue waits for no other."""

    def __init__(self, annotate: Annotate) -> None:
        self._queues = [_Queue(annotate) for _ in range(len(_QUEUE_CHARACTERS) + 1)]

    async def annotate(
        self, documents: list[Document], render: Callable[[list[Document]], Answer]
    ) -> Answer:
        """Returns what `render` makes of the tagged documents. Cancelling it drops the work."""
        characters = sum(len(document.text) + _DOCUMENT_COST for document in documents)
        job = _Job(documents, characters, render, asyncio.get_running_loop().create_future())
        queue = self._queues[bisect.bisect_left(_QUEUE_CHARACTERS, characters)]
        queue.add(job)
        try:
            return await job.answer
        except asyncio.CancelledError:
            queue.drop(job)
            raise
