"""Beam transforms that read, tag, link and write documents.

>>> documents, errors = pipeline | ReadDocuments("gs://bucket/pubmed/*.xml.gz")
>>> documents | Tag() | Link("standard") | WriteDocuments("gs://bucket/mentions/part")
"""

import contextlib
import functools
import io
import logging
import os
import threading
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import apache_beam as beam
from apache_beam.io import fileio

import gram_cnn
from gram_cnn import linking
from gram_cnn.beam import storage
from gram_cnn.core.document import Document
from gram_cnn.core.errors import InputError
from gram_cnn.files import drafts
from gram_cnn.formats import Report
from gram_cnn.formats.machinery.source import Options
from gram_cnn.formats.reading import InputFile, read_file
from gram_cnn.formats.texts import jsonl

if TYPE_CHECKING:
    from gram_cnn.linking.linker import Linker
    from gram_cnn.tagging.tagger import Tagger

METRICS = "gram_cnn"  # The namespace of the counters: documents, mentions, errors, model_loads.
_BATCH = 2000  # Documents: enough to keep the tagger's threads busy.
_loading = threading.Lock()


def _count(name: str, amount: int = 1) -> None:
    beam.metrics.Metrics.counter(METRICS, name).inc(amount)


def _read(path: str, files: int, format: str | None, reading: dict[str, Any]) -> Iterator[Any]:
    errors: list[InputError] = []
    options = Options(on_error=errors.append, annotations=False, **reading)
    # A fault of the storage is raised, so that the runner tries the file again.
    with storage.local_file(path) as local:
        try:
            yield from read_file(InputFile(local, Path(local.name)), format, options, files > 1)
        except InputError as fault:
            errors.append(fault)
    _count("errors", len(errors))
    for error in errors:
        # The fault may lie in a companion, or in a member of an archive.
        name = error.path.removeprefix(f"{local.parent}{os.sep}")
        place = path.removesuffix(local.name) + name
        record = {"path": place, "line": error.line, "problem": error.problem}
        yield beam.pvalue.TaggedOutput("errors", record)


class ReadDocuments(beam.PTransform):
    """Reads the files that match a glob pattern, each on one worker, without their mentions.

    Returns two collections: the documents, and a dict of `path`, `line` and `problem` for each
    record or file that cannot be read.

    Args:
        reading: Further keywords of `gram_cnn.formats.read`, such as `sections`.
    """

    def __init__(
        self, pattern: str, format: str | None = None, encoding: str = "utf-8", **reading: Any
    ) -> None:
        super().__init__()
        self._pattern, self._format = pattern, format
        self._reading = {"encoding": encoding, **reading}

    def expand(self, begin: beam.pvalue.PBegin) -> Any:  # Beam warns of a tuple here.
        paths = (
            begin
            | fileio.MatchFiles(self._pattern, fileio.EmptyMatchTreatment.DISALLOW)
            | "Paths" >> beam.Map(lambda file: file.path)
            | "No drafts" >> beam.Filter(lambda path: not drafts.is_hidden(path))
        )
        files = beam.pvalue.AsSingleton(paths | beam.combiners.Count.Globally())
        read = beam.FlatMap(_read, files, self._format, self._reading)
        outputs = paths | beam.Reshuffle() | read.with_outputs("errors", main="documents")
        return outputs.documents, outputs.errors


@functools.lru_cache(maxsize=8)
def _load(models: tuple[str, ...], min_confidence: float) -> "Tagger":
    logging.getLogger(__name__).info("Loading %s", ", ".join(models))
    _count("model_loads")
    with contextlib.ExitStack() as stack:
        local = [stack.enter_context(storage.local_model(model)) for model in dict.fromkeys(models)]
        return gram_cnn.load(*local, min_confidence=min_confidence)


def _tag(
    batch: list[str | Document], models: tuple[str, ...], min_confidence: float
) -> Iterator[Document]:
    with _loading:  # A worker's threads share one tagger.
        tagger = _load(models, min_confidence)
    _count("documents", len(batch))
    texts = (Document("", item) if isinstance(item, str) else item for item in batch)
    for document in tagger.tag(texts):
        _count("mentions", len(document.entities))
        yield document


class Tag(beam.PTransform):
    """Turns strings or documents into documents with mentions. A string's id is empty.

    Each worker process loads the models once.

    Args:
        models: Bundled names, or model folders on any of Beam's file systems. By default
            `biomedical`.
    """

    def __init__(self, *models: str | Path, min_confidence: float = 0.0) -> None:
        super().__init__()
        self._models, self._min_confidence = tuple(map(str, models)), min_confidence

    def expand(self, texts: beam.PCollection) -> beam.PCollection:
        batches = texts | beam.BatchElements(_BATCH, _BATCH)
        return batches | beam.FlatMap(_tag, self._models, self._min_confidence)


@functools.lru_cache(maxsize=8)
def _load_linker(
    names: tuple[str, ...],
    synonyms: tuple[str, ...],
    threshold: float | None,
    types: tuple[str, ...],
) -> "Linker":
    with (
        storage.local_vocabularies(names) as local,
        storage.local_vocabularies(synonyms) as corpora,
    ):
        return linking.from_settings(local, corpora, threshold, types)


def _link(batch: list[Document], settings: tuple[Any, ...]) -> Iterator[Document]:
    with _loading:
        linker = _load_linker(*settings)
    yield from linker.link(batch)


class Link(beam.PTransform):
    """Gives mentions concept ids. Each worker process builds the linker once.

    Args:
        vocabularies: As for `gram_cnn.linking.load`, with files on any of Beam's file systems.
        synonyms: Annotated files whose mentions become synonyms of their concepts.
    """

    def __init__(
        self,
        *vocabularies: str | Path,
        synonyms: Iterable[str | Path] = (),
        threshold: float | None = None,
        types: Collection[str] | None = None,
    ) -> None:
        super().__init__()
        names, corpora = tuple(map(str, vocabularies)), tuple(map(str, synonyms))
        self._settings = names, corpora, threshold, tuple(types or ())

    def expand(self, documents: beam.PCollection) -> beam.PCollection:
        return documents | beam.BatchElements(_BATCH, _BATCH) | beam.FlatMap(_link, self._settings)


def _line(document: Document) -> str:
    stream = io.StringIO()
    jsonl.write([document], stream, Report())
    return stream.getvalue()


class WriteDocuments(beam.PTransform):
    """Writes documents as JSON Lines, in no order, to files named PREFIX-00000-of-00010.jsonl."""

    def __init__(self, prefix: str) -> None:
        super().__init__()
        self._prefix = prefix

    def expand(self, documents: beam.PCollection) -> beam.PCollection:
        write = beam.io.WriteToText(self._prefix, ".jsonl", append_trailing_newlines=False)
        return documents | beam.Map(_line) | write
