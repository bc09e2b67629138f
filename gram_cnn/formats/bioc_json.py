"""BioC JSON: a collection, a document, a list of either, or several of those one after another."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, TextIO

import orjson

from gram_cnn.document import Document
from gram_cnn.formats.bioc_reading import Record, kept, to_document
from gram_cnn.formats.bioc_writing import to_records
from gram_cnn.formats.report import Report
from gram_cnn.formats.source import BadRecord, Source

_CHUNK = 1 << 20
_MAX_VALUE = 1 << 27
_VISIBLE = re.compile(r"\S")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_DOCUMENT_LISTS = ("documents", "PubTator3")


class _Scanner:
    """Steps through the outer levels of a JSON file, so that only one document is in memory."""

    def __init__(self, source: Source) -> None:
        self._source, self._stream = source, source.text(None)
        self._buffer, self._position = "", 0
        self._decode = json.JSONDecoder().raw_decode
        self.line = 1
        self.faults: list[BadRecord] = []

    def _fill(self) -> bool:
        rest = self._buffer[self._position :]
        more = self._stream.read(max(_CHUNK, len(rest))) if len(rest) < _MAX_VALUE else ""
        self._buffer, self._position = rest + more, 0
        return bool(more)

    def _advance(self, position: int) -> None:
        self.line += self._buffer.count("\n", self._position, position)
        self._position = position

    def peek(self) -> str:
        """The next character that is not white space; empty at the end."""
        while not (found := _VISIBLE.search(self._buffer, self._position)):
            self._advance(len(self._buffer))
            if not self._fill():
                return ""
        self._advance(found.start())
        return found[0]

    def take(self, expected: str) -> str:
        """Steps over one of the characters in `expected`."""
        found = self.peek()
        if not found or found not in expected:
            problem = f"found {found!r}" if found else "the file is cut short"
            raise self._source.error(self.line, f"expected {' or '.join(expected)}, but {problem}.")
        self._position += 1
        return found

    def items(self, brackets: str) -> Iterator[None]:
        """Stops before each item of a list or an object, for the caller to read it."""
        self.take(brackets[0])
        if self.peek() == brackets[1]:
            self.take(brackets[1])
            return
        yield
        while self.take("," + brackets[1]) == ",":
            yield

    def value(self) -> Any:
        """Parses the next value. A fault in its characters goes to `faults`."""
        self.peek()
        while True:
            try:
                value, end = self._decode(self._buffer, self._position)
            except (ValueError, RecursionError) as error:
                place = getattr(error, "pos", self._position)
                line = self.line + self._buffer.count("\n", self._position, place)
                cause = getattr(error, "msg", "nested too deeply")
                unfinished = place > len(self._buffer) - 16 or cause.startswith("Unterminated")
                if unfinished and self._fill():
                    continue
                problem = "the file is cut short" if unfinished else f"malformed JSON: {cause}"
                raise self._source.error(line, f"{problem}.") from None
            # A number near the end of the buffer may go on in the next chunk.
            length = end - self._position
            if end < len(self._buffer) - 16 or not self._fill():
                break
        raw = self._buffer[self._position : self._position + length]
        try:
            self._source.decoded(raw, self.line)
            if _SURROGATE_ESCAPE.search(raw):
                orjson.dumps(value)
        except BadRecord as fault:
            self.faults.append(fault)
        except orjson.JSONEncodeError:
            self.faults.append(BadRecord("a \\u escape gives half of a character.", self.line))
        self._advance(self._position + length)
        return value


def _records(scanner: _Scanner, report: Report) -> Iterator[tuple[int, Any, Record]]:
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
        report.add(
            "collection fields that follow the documents, not read", len(kept(fields, *collection))
        )


def read(source: Source) -> Iterator[Document]:
    """Yields each document. After malformed JSON there is no telling where the next begins."""
    scanner = _Scanner(source)
    while start := scanner.peek():
        for _ in scanner.items("[]") if start == "[" else [None]:
            scanner.peek()
            for line, record, collection in _records(scanner, source.report):
                faults, scanner.faults = scanner.faults, []
                try:
                    if faults:
                        raise faults[0]
                    yield to_document(record, collection, source)
                except BadRecord as fault:
                    source.skip(fault, line)


def write(documents: Iterable[Document], stream: TextIO, report: Report) -> None:
    """Writes one collection, with a document on each line."""
    records = to_records(documents, report)
    stream.write(orjson.dumps(next(records)).decode()[:-1] + ',"documents":[')
    for index, record in enumerate(records):
        line = orjson.dumps(record, option=orjson.OPT_SERIALIZE_NUMPY).decode()
        stream.write(f"{',' if index else ''}\n{line}")
    stream.write("\n]}\n")
