"""The tagger: reads ahead, tokenises once for all models, and keeps every core busy."""

import collections
import dataclasses
import functools
import importlib
import itertools
import math
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Event, Lock
from typing import Any

import numpy as np

from gram_cnn.core.document import Document, FoundSentence, Mention, Sentence
from gram_cnn.core.errors import GramCnnError, option
from gram_cnn.files.checksums import checksum
from gram_cnn.formats.literature.sections import outside_untagged
from gram_cnn.models import model_folder
from gram_cnn.process import forks, runtime
from gram_cnn.tagging import mentions
from gram_cnn.tagging.preparation import prepare
from gram_cnn.text import batches
from gram_cnn.text.tokens import Tokens

# Sizes in characters. A full chunk is about one batch.
_FIRST_CHUNK, _FULL_CHUNK, _HUGE_CHUNK = 20_000, 500_000, 1_000_000
_DOCUMENT_COST = 50  # Counted as characters, so that empty documents also fill a chunk.


def _document(number: int, item: object) -> Document:
    if isinstance(item, Document):
        return item
    if isinstance(item, str):
        return Document(str(number), item)
    is_nan = isinstance(item, float) and math.isnan(item)
    if item is None or is_nan or type(item).__name__ == "NAType":  # The last is from pandas.
        return Document(str(number), "")
    raise TypeError(f"Item {number} is a {type(item).__name__}; expected str or Document.")


def _chunks(texts: Iterable[str | Document]) -> Iterator[tuple[list[Document], int]]:
    """Yields lists of documents, with their sizes. Those of a stream start small, to come soon."""
    limit = _FULL_CHUNK if isinstance(texts, Sequence) else _FIRST_CHUNK
    chunk, size = [], 0
    for number, text in enumerate(texts, 1):
        chunk.append(_document(number, text))
        size += len(chunk[-1].text) + _DOCUMENT_COST
        if size >= limit:
            yield chunk, size
            chunk, size, limit = [], 0, min(5 * limit, _FULL_CHUNK)
    if chunk:
        yield chunk, size


def _sentences(tokens: Tokens) -> Iterator[list[Sentence]]:
    """Yields each document's sentences."""
    starts, ends = tokens.starts[tokens.bounds[:-1]], tokens.ends[tokens.bounds[1:] - 1]
    edges = starts.searchsorted(tokens.origins)
    origins = np.repeat(tokens.origins[:-1], np.diff(edges))
    starts, ends = (starts - origins).tolist(), (ends - origins).tolist()
    found: list[Sentence] = list(map(FoundSentence, starts, ends))
    return (found[first:stop] for first, stop in itertools.pairwise(edges.tolist()))


class _Engine:
    """The models of a tagger, in this process. Until its first text, it may be forked."""

    def __init__(self, sources: Sequence[str]) -> None:
        with ThreadPoolExecutor(1) as reader:  # Reading overlaps with TensorFlow's slow start.
            loading = reader.map(model_folder.load, sources)
            importlib.import_module("gram_cnn.network.predictor")
            self.models = list(loading)
        self._functions: list[Callable] = []
        self._starting = Lock()
        self._threads = runtime.tagging_threads()
        self._pool = ThreadPoolExecutor(self._threads, "gram-cnn")

    def _start(self) -> None:
        from gram_cnn.network.predictor import functions

        forks.require_usable()
        with self._starting:
            self._functions = self._functions or list(functions(self.models))

    def tag(
        self, texts: Iterable[str | Document], min_confidence: float, stop: Event
    ) -> Iterator[Document]:
        """Full chunks go to the pool. The caller's thread tags others, so they wait behind none."""
        waiting: collections.deque[Future[list[Document]]] = collections.deque()
        try:
            for chunk, size in _chunks(texts):
                self._start()
                if _FULL_CHUNK <= size < _HUGE_CHUNK:
                    tagged = self._pool.submit(self._tag_chunk, chunk, min_confidence, stop, map)
                else:
                    map_batches = self._pool.map if size >= _HUGE_CHUNK else map
                    tagged = Future()
                    tagged.set_result(self._tag_chunk(chunk, min_confidence, stop, map_batches))
                waiting.append(tagged)
                # Read just far enough ahead to keep the threads fed.
                while waiting and (len(waiting) > self._threads or waiting[0].done()):
                    yield from waiting.popleft().result()
                    if stop.is_set():
                        return
            while waiting and not stop.is_set():
                yield from waiting.popleft().result()
        finally:
            for tagged in waiting:
                tagged.cancel()

    def _tag_chunk(
        self, documents: list[Document], min_confidence: float, stop: Event, map_batches: Callable
    ) -> list[Document]:
        """Returns the documents with their mentions, or nothing if `stop` is set."""
        scores = max(len(model.tagset.names) * model.depths for model in self.models)
        prepared, found = {}, []
        for model, predict in zip(self.models, self._functions, strict=True):
            key = model.text, model.vectors
            if key not in prepared:
                tokens = prepare(documents, model)
                prepared[key] = tokens, list(batches.for_tagging(tokens, scores))
            tokens, work = prepared[key]
            predictions = []
            for prediction in map_batches(predict, work):
                if stop.is_set():
                    return []
                predictions.append(prediction)
            found.append(
                mentions.by_document(documents, tokens, predictions, model, min_confidence)
            )
        entities = found[0] if len(found) == 1 else map(mentions.merged, zip(*found, strict=True))
        tokens, _ = next(iter(prepared.values()))  # The first model's sentences are reported.
        return list(map(_with_results, documents, entities, _sentences(tokens)))


def _with_results(
    document: Document, entities: list[Mention], sentences: list[Sentence]
) -> Document:
    entities = outside_untagged(document, entities)
    sentences = document.marked_sentences or sentences
    return dataclasses.replace(document, entities=entities, sentences=sentences)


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

    Args:
        lazy: Run nothing in TensorFlow until the first text, so that the process may still fork.

    Attributes:
        names: The models, as they were named.
        types: The entity types that they find.
    """

    def __init__(
        self,
        models: Sequence[str | os.PathLike[str]],
        *,
        min_confidence: float = 0.0,
        lazy: bool = False,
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
        if not lazy:
            list(self.tag("The first call is slow, so it is made now, when no text waits."))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_engine": None}

    def tag(
        self, texts: Iterable[str | Document] | str | Document, *, stop: Event | None = None
    ) -> Iterator[Document]:
        """Yields a document with its mentions and sentences for each text, lazily and in order.

        A string's id is its position, from "1", and a missing value is an empty text. A `Document`
        comes back as a copy with its `entities` replaced. Mentions may overlap, if there are
        several models or a model learned mentions inside others.

        Args:
            stop: Another thread may set it to end the results early, even within one document.
        """
        if isinstance(texts, Mapping) or hasattr(texts, "columns"):
            raise TypeError(
                f"A whole {type(texts).__name__} cannot be tagged. Give its texts, as in "
                'frame["abstract"].'
            )
        texts = [texts] if isinstance(texts, str | Document) else texts
        engine = self._engine or _reloaded(self._identities)
        return engine.tag(texts, self.min_confidence, stop or Event())
