"""BioC JSON: a collection, a document, a list of either, or several of those one after another."""

from collections.abc import Iterable, Iterator
from typing import Any, TextIO

import orjson

from gram_cnn.core.document import Document
from gram_cnn.formats.corpora.bioc.reading import Record, kept, to_document
from gram_cnn.formats.corpora.bioc.writing import to_records
from gram_cnn.formats.machinery.json_scanner import Scanner
from gram_cnn.formats.machinery.report import Report
from gram_cnn.formats.machinery.source import Source

_DOCUMENT_LISTS = ("documents", "PubTator3")


def _records(scanner: Scanner, report: Report) -> Iterator[tuple[int, Any, Record]]:
    """Yields the line, the record and the collection of each document in the next object."""
    line, fields, is_collection = scanner.line, {}, False
    collection: Record = {}
    for _ in scanner.items("{}"):
        key = str(scanner.value())
        scanner.take(":")
        if key not in _DOCUMENT_LISTS:
            fields[key] = scanner.value()
            continue
        is_collection = True
        collection = kept(fields)
        for _ in scanner.items("[]"):
            scanner.peek()
            yield scanner.line, scanner.value(), collection
    if not is_collection:
        yield line, fields, {}
    else:
        late = kept(fields, *collection)
        report.add("collection fields that follow the documents, not read", len(late))


def read(source: Source) -> Iterator[Document]:
    """Yields each document. After malformed JSON there is no telling where the next begins."""
    scanner = Scanner(source)
    for _ in scanner.outermost():
        for line, record, collection in _records(scanner, source.report):
            with source.record(line):
                yield to_document(scanner.checked(record), scanner.checked(collection), source)


def write(documents: Iterable[Document], stream: TextIO, report: Report) -> None:
    """Writes one collection, with a document on each line."""
    records = to_records(documents, report)
    stream.write(orjson.dumps(next(records)).decode()[:-1] + ',"documents":[')
    for index, record in enumerate(records):
        line = orjson.dumps(record, option=orjson.OPT_SERIALIZE_NUMPY).decode()
        stream.write(f"{',' if index else ''}\n{line}")
    stream.write("\n]}\n")
