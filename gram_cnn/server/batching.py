"""Gathers the requests that wait at one time into one call of the tagger."""

import asyncio
import collections
import itertools
from collections.abc import Callable, Iterable
from typing import NamedTuple

from gram_cnn.document import Document

Annotate = Callable[[list[Document]], Iterable[Document]]

# Enough to fill the network's batches, and little enough that no answer waits long for another.
_BATCH_CHARACTERS = 200_000


class _Job(NamedTuple):
    documents: list[Document]
    characters: int
    answer: asyncio.Future[list[Document]]


class Batcher:
    """Runs one batch at a time, on a thread. A request to an idle server waits for no other."""

    def __init__(self, annotate: Annotate) -> None:
        self._annotate = annotate
        self._waiting = collections.deque[_Job]()
        self._worker: asyncio.Task[None] | None = None

    async def annotate(self, documents: list[Document]) -> list[Document]:
        """Returns the documents with their mentions."""
        answer = asyncio.get_running_loop().create_future()
        self._waiting.append(_Job(documents, sum(len(d.text) for d in documents), answer))
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return await answer

    async def _work(self) -> None:
        while self._waiting:
            jobs = [self._waiting.popleft()]
            room = _BATCH_CHARACTERS - jobs[0].characters
            while self._waiting and self._waiting[0].characters <= room:
                jobs.append(self._waiting.popleft())
                room -= jobs[-1].characters
            await self._answer(jobs)

    async def _answer(self, jobs: list[_Job]) -> None:
        documents = [document for job in jobs for document in job.documents]
        try:
            results = iter(await asyncio.to_thread(lambda: list(self._annotate(documents))))
        except Exception as error:
            if len(jobs) > 1:
                # One client's text must not cost the others their answers.
                for job in jobs:
                    await self._answer([job])
            elif not jobs[0].answer.cancelled():
                jobs[0].answer.set_exception(error)
            return
        for job in jobs:
            own = list(itertools.islice(results, len(job.documents)))
            if not job.answer.cancelled():
                job.answer.set_result(own)
