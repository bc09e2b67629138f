"""The tagger: reads ahead, tokenises once for all models, and keeps every core busy."""

import collections
import dataclasses
import functools
import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Event
from typing import Any

import numpy as np

from gram_cnn.core.document import Document, FoundSentence, Sentence
from gram_cnn.core.errors import GramCnnError, option
from gram_cnn.files.checksums import checksum
from gram_cnn.formats.literature.sections import outside_untagged
from gram_cnn.models import model_folder
from gram_cnn.process import forks, runtime
from gram_cnn.tagging import mentions
from gram_cnn.tagging.preparation import prepare
from gram_cnn.text import batches
from gram_cnn.text.tagset import TagSet
from gram_cnn.text.tokens import Tokens

# A chunk is about one batch. Chunks start small, so that the first results come soon.
_FIRST_CHUNK, _CHUNK = 20_000, 500_000
_DOCUMENT_COST = 50  # Counted as characters, so that empty documents also fill a chunk.
_SMALL = 250_000  # The caller's own thread tags a smaller chunk, so that it waits behind no other.


def find_spans(
    predict: Callable, tagset: TagSet, batch: batches.Batch, trusted: np.ndarray
) -> mentions.Spans:
    """Runs one model on one batch."""
    tags, logs = predict(batch.inputs)
    return mentions.decode(tags, logs, batch.places, trusted, tagset)


def _document(number: int, item: object) -> Document:
    if isinstance(item, Document):
        return item
    if isinstance(item, str):
        return Document(str(number), item)
    if (
        item is None
        or type(item).__name__ == "NAType"
        or (isinstance(item, float) and item != item)
    ):
        return Document(str(number), "")
    raise TypeError(f"Item {number} is a {type(item).__name__}; expected str or Document.")


def _chunks(texts: Iterable[str | Document]) -> Iterator[list[Document]]:
    chunk, size, limit = [], 0, _FIRST_CHUNK
    for number, text in enumerate(texts, 1):
        chunk.append(_document(number, text))
        size += len(chunk[-1].text) + _DOCUMENT_COST
        if size >= limit:
            yield chunk
            chunk, size, limit = [], 0, min(4 * limit, _CHUNK)
    if chunk:
        yield chunk


def _sentences(tokens: Tokens) -> Iterator[list[Sentence]]:
    """Yields each document's sentences."""
    starts, ends = tokens.starts[tokens.bounds[:-1]], tokens.ends[tokens.bounds[1:] - 1]
    edges = starts.searchsorted(tokens.origins)
    origins = np.repeat(tokens.origins[:-1], np.diff(edges))
    found = list(map(FoundSentence, (starts - origins).tolist(), (ends - origins).tolist()))
    return (list(found[first:stop]) for first, stop in itertools.pairwise(edges.tolist()))


@dataclasses.dataclass
class _Job:
    """A chunk of documents on its way through the models."""

    documents: list[Document]
    tokens: list[Tokens]
    spans: list[list[Future[mentions.Spans]]]

    def futures(self) -> Iterator[Future[mentions.Spans]]:
        return itertools.chain.from_iterable(self.spans)

    def done(self) -> bool:
        return all(map(Future.done, self.futures()))


class _Engine:
    """The models of a tagger, running in this process."""

    def __init__(self, sources: Sequence[str]) -> None:
        forks.require_usable()
        with ThreadPoolExecutor(1) as reader:  # Reading overlaps with TensorFlow's slow start.
            loading = reader.map(model_folder.load, sources)
            from gram_cnn.network.predictor import functions

            self.models = list(loading)
        self._functions = list(functions(self.models))
        self._threads = runtime.tagging_threads()
        self._pool = ThreadPoolExecutor(self._threads, "gram-cnn")
        list(self.tag(["The first call is slow, so it is made now, when no text waits."], 0))

    def tag(
        self, texts: Iterable[str | Document], min_confidence: float, stop: Event | None = None
    ) -> Iterator[Document]:
        waiting: collections.deque[_Job] = collections.deque()
        try:
            for chunk in itertools.chain(_chunks(texts), [None]):
                if chunk:
                    waiting.append(self._start(chunk))
                # Read just far enough ahead to keep the threads fed.
                while waiting and (not chunk or len(waiting) > self._threads or waiting[0].done()):
                    for future in waiting[0].futures():
                        if stop and stop.is_set():
                            return
                        future.result()
                    yield from self._finish(waiting.popleft(), min_confidence)
        finally:
            for job in waiting:
                for future in job.futures():
                    future.cancel()

    def _start(self, documents: list[Document]) -> _Job:
        forks.require_usable()
        job = _Job(documents, [], [])
        run = (
            _now
            if sum(len(document.text) for document in documents) < _SMALL
            else self._pool.submit
        )
        prepared, tags = {}, max(len(model.tagset.names) for model in self.models)
        for model, function in zip(self.models, self._functions, strict=True):
            if (key := (model.text, model.vectors)) not in prepared:
                tokens = prepare(documents, model)
                prepared[key] = tokens, list(batches.for_tagging(tokens, tags))
            tokens, work = prepared[key]
            job.tokens.append(tokens)
            job.spans.append([run(find_spans, function, model.tagset, *item) for item in work])
        return job

    def _finish(self, job: _Job, min_confidence: float) -> Iterator[Document]:
        found = [
            mentions.by_document(
                job.documents, tokens, map(Future.result, futures), model, min_confidence
            )
            for model, tokens, futures in zip(self.models, job.tokens, job.spans, strict=True)
        ]
        for document, sentences, entities, *others in zip(
            job.documents, _sentences(job.tokens[0]), *found, strict=True
        ):
            if others:
                entities = sorted(
                    itertools.chain(entities, *others), key=lambda m: (m.start, m.end)
                )
            yield dataclasses.replace(
                document,
                entities=outside_untagged(document, entities),
                sentences=document.marked_sentences or sentences,
            )


def _now(function: Callable[..., mentions.Spans], *arguments: Any) -> Future[mentions.Spans]:
    future: Future[mentions.Spans] = Future()
    future.set_result(function(*arguments))
    return future


def _identity(model: str | os.PathLike[str]) -> tuple[str, str]:
    """Returns a name by which any process finds the model, and its checksum."""
    folder = model_folder.locate(model)
    source = str(model) if model in model_folder.bundled_names() else str(folder.absolute())
    return source, checksum(folder / model_folder.MANIFEST)


@functools.lru_cache(maxsize=4)
def _reloaded(identities: tuple[tuple[str, str], ...]) -> _Engine:
    """Loads the models of an unpickled tagger, once for all the tasks of a worker."""
    for source, digest in identities:
        if _identity(source)[1] != digest:
            raise GramCnnError(f"{source} is no longer the model that this tagger was made with.")
    return _Engine([source for source, _ in identities])


class Tagger:
    """One or more loaded models. Make one with `gram_cnn.load`; it is safe to share among threads.

    It pickles as the names and checksums of its models, which the copy loads when it first tags.

    Attributes:
        names: The models, as they were named.
        types: The entity types that they find.
    """

    def __init__(
        self, models: Sequence[str | os.PathLike[str]], *, min_confidence: float = 0.0
    ) -> None:
        if not 0 <= min_confidence <= 1:
            raise GramCnnError(f"{option('min_confidence', min_confidence)}; expected from 0 to 1.")
        distinct = list(dict.fromkeys(models or [model_folder.DEFAULT]))
        self.names = [os.fspath(model) for model in distinct]
        self.min_confidence = min_confidence
        self._identities = tuple(map(_identity, distinct))
        engine = _Engine([source for source, _ in self._identities])
        self.types = list(dict.fromkeys(name for model in engine.models for name in model.types))
        self._engine: _Engine | None = engine

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_engine": None}

    def tag(
        self, texts: Iterable[str | Document] | str | Document, *, stop: Event | None = None
    ) -> Iterator[Document]:
        """Yields a document with its mentions and sentences for each text, lazily and in order.

        A string's id is its position, from "1", and a missing value is an empty text. A `Document`
        comes back as a copy with its `entities` replaced. Mentions from different models may
        overlap.

        Args:
            stop: Another thread may set it to end the results early, even within one document.
        """
        if isinstance(texts, Mapping) or hasattr(texts, "columns"):
            raise TypeError(
                f"A whole {type(texts).__name__} cannot be tagged. Give its texts, as in "
                'frame["abstract"].'
            )
        texts = [texts] if isinstance(texts, str | Document) else texts
        return (self._engine or _reloaded(self._identities)).tag(texts, self.min_confidence, stop)
