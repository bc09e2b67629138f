"""Beam transforms that read, tag, link and write documents.

>>> documents, errors = pipeline | ReadDocuments("gs://bucket/pubmed/*.xml.gz")
>>> documents | Tag() | Link("standard") | WriteDocuments("gs://bucket/mentions/part")
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import apache_beam as beam
from apache_beam.io import fileio

from gram_cnn import linking
from gram_cnn.beam import storage
from gram_cnn.core.document import Document
from gram_cnn.files import drafts
from gram_cnn.formats.texts import jsonl

_BATCH = 2000  # Documents: enough to keep the tagger's threads busy.


def _read(path: str, files: int, format: str | None, reading: dict[str, Any]) -> Iterator[Any]:
    errors: list[dict] = []
    yield from storage.read(path, files > 1, errors, format, reading)
    yield from (beam.pvalue.TaggedOutput("errors", error) for error in errors)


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


def _tag(batch: list[str | Document], *settings: Any) -> Iterator[Document]:
    with storage.loading:
        tagger = storage.tagger(*settings)
    storage.count("documents", len(batch))
    texts = [Document("", item) if isinstance(item, str) else item for item in batch]
    for document in tagger.tag(texts):
        storage.count("mentions", len(document.entities))
        yield document


class Tag(beam.PTransform):
    """Turns strings or documents into documents with mentions. A string's id is empty.

    Args:
        models: Bundled names, or model folders on any of Beam's file systems. By default
            `biomedical`.
    """

    def __init__(self, *models: str | Path, min_confidence: float = 0.0) -> None:
        super().__init__()
        self._settings = tuple(map(str, models)), min_confidence

    def expand(self, texts: beam.PCollection) -> beam.PCollection:
        return texts | beam.BatchElements(_BATCH, _BATCH) | beam.FlatMap(_tag, *self._settings)


def _link(document: Document, settings: linking.Settings) -> Iterator[Document]:
    with storage.loading:
        linker = storage.linker(settings)
    yield from linker.link([document])


class Link(beam.PTransform):
    """Gives mentions concept ids. Its files may be on any of Beam's file systems.

    Args:
        settings: `terms`, `organism`, `threshold`, `synonyms` and `types`; see `linking.Settings`.
    """

    def __init__(self, *vocabularies: str | Path, **settings: Any) -> None:
        super().__init__()
        self._settings = linking.Settings.of(vocabularies, **settings)

    def expand(self, documents: beam.PCollection) -> beam.PCollection:
        return documents | beam.FlatMap(_link, self._settings)


class WriteDocuments(beam.PTransform):
    """Writes documents as JSON Lines, in no order, to files named PREFIX-00000-of-00010.jsonl."""

    def __init__(self, prefix: str) -> None:
        super().__init__()
        self._prefix = prefix

    def expand(self, documents: beam.PCollection) -> beam.PCollection:
        write = beam.io.WriteToText(self._prefix, ".jsonl", append_trailing_newlines=False)
        return documents | beam.Map(jsonl.line) | write
