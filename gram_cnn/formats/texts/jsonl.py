"""JSON Lines: a record for each document. It holds everything that a Document does."""

import contextlib
import dataclasses
import functools
import itertools
import re
from collections.abc import Iterable, Iterator
from types import NoneType
from typing import Any, TextIO

import orjson

from gram_cnn.core.document import Document, Mention, Passage, Sentence, Span
from gram_cnn.core.errors import GramCnnError
from gram_cnn.formats.corpora import tool_records
from gram_cnn.formats.literature import citation
from gram_cnn.formats.machinery import shapes
from gram_cnn.formats.machinery.json_scanner import Scanner
from gram_cnn.formats.machinery.report import Report
from gram_cnn.formats.machinery.source import BadRecord, Options, Source
from gram_cnn.formats.machinery.standoff import integer, locate, sound_mentions
from gram_cnn.formats.tables import fields

_NOT_LINES = re.compile(r'\s*(\[\s*[\[\]{]|[\[{][ \t]*[\r\n]\s*")')
_MAX_UNCLEAR = 5  # If so many records at the start have no text, the fault is the whole file's.
_OPTIONS = orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY


def _field(record: dict[str, Any], key: str, *kinds: type) -> Any:
    """Takes a value that may be missing or null out of a record."""
    value = record.pop(key, None)
    if value is not None and type(value) not in kinds:
        expected = {str: "a string", float: "a number", list: "a list"}[kinds[0]]
        raise BadRecord(f'"{key}" should be {expected}, but is {value!r:.60}.')
    return value


def _pairs(pairs: list[Any]) -> list[Span]:
    if not all(isinstance(pair, list) and len(pair) == 2 for pair in pairs):
        raise BadRecord("spans should be given as [start, end].")
    return [(integer(start, "start"), integer(end, "end")) for start, end in pairs]


def _span(record: Any) -> Span:
    if not isinstance(record, dict):
        raise BadRecord(f'expected an object with "start" and "end", but found {record!r:.60}.')
    return integer(record.pop("start", None), '"start"'), integer(record.pop("end", None), '"end"')


def _mention(text: str, record: Any) -> Mention:
    span = _span(record)
    spans = _pairs(_field(record, "fragments", list) or []) or [span]
    kind = _field(record, "type" if "type" in record else "label", str)
    mention = locate(text, spans, _field(record, "text", str), kind or "")
    if record:
        mention.confidence = _field(record, "confidence", float, int)
        concept = _field(record, "concept_id", str, int)
        mention.concept_id = None if concept is None else str(concept)
        mention.concept_name = _field(record, "concept_name", str)
        mention.concept_score = _field(record, "concept_score", float, int)
        mention.metadata = shapes.checked(record or None)
    return mention


def _is_as_we_write(m: Mention, text: str) -> bool:
    return (
        0 <= m.start < m.end <= len(text)
        and m.text == text[m.start : m.end]
        and m.type == str.strip(m.type)
        and {type(m.confidence), type(m.concept_score)} <= {float, NoneType}
        and {type(m.concept_id), type(m.concept_name)} <= {str, NoneType}
        and (m.fragments, m.metadata) == ((), None)
    )


def mentions(records: list[Any], text: str, options: Options) -> list[Mention]:
    """Makes mentions of their parsed records, which it uses up. Raises BadRecord."""
    with contextlib.suppress(TypeError):  # Our own output needs far fewer steps.
        found = [Mention(**record) for record in records]
        if all(_is_as_we_write(mention, text) for mention in found):
            return found
    return sound_mentions(records, [functools.partial(_mention, text)], options)[1]


def _require_order(spans: Iterable[Span], start: int, end: int) -> None:
    edges = [start, *itertools.chain.from_iterable(spans), end]
    if edges != sorted(edges):
        raise BadRecord("the spans are out of order.")


def _passage(record: Any) -> Passage:
    start, end = _span(record)
    return Passage(start, end, _field(record, "kind", str) or "", record or None)


def _sentence(record: Any) -> Sentence:
    sentence = Sentence(*_span(record))
    if (tokens := _field(record, "tokens", list)) is not None:
        sentence.tokens = _pairs(tokens)
        _require_order(sentence.tokens, sentence.start, sentence.end)
    sentence.pos = pos = _field(record, "pos", list)
    if record or (pos and [type(tag) for tag in pos] != [str] * len(tokens or ())):
        raise BadRecord("this is not a sentence as we write it.")
    return sentence


def _parts(record: dict[str, Any], key: str, make: Any, text: str) -> list[Any]:
    """Takes passages or sentences. In any other shape they stay behind as the user's own data."""
    items = record.get(key)
    if not items or not isinstance(items, list) or not all(isinstance(i, dict) for i in items):
        return []
    try:
        parts = [make(dict(item)) for item in items]
        _require_order(((part.start, part.end) for part in parts), 0, len(text))
    except BadRecord:
        return []
    del record[key]
    return parts


def _by_fields(record: dict[str, Any], default_id: str, options: Options) -> Document:
    """Finds the text and the id under other keys than ours."""
    if record.get("text") is None:
        if record.keys() <= {"id", "text"}:
            raise BadRecord('the record has no "text".')
        if not options.text_columns:
            record.pop("text", None)
    elif not options.text_columns:
        options = dataclasses.replace(options, text_columns=["text"])
    prose = {key: fields.prose_in(v) if isinstance(v, str) else 0 for key, v in record.items()}
    choice = fields.choose(list(record), prose, options)
    # In one record, the name of a journal may well be longer than the title.
    choice.require_most_prose(prose, margin=fields.PARAGRAPH)
    options.report.add(f"records read with {choice.describe()}")
    return choice.document(record, default_id)


def _document(record: dict[str, Any], default_id: str, options: Options) -> Document:
    """Makes a document of a parsed record, which it uses up. Raises BadRecord."""
    entities = _field(record, "entities", list) if options.annotations else None
    record.pop("entities", None)
    if record.get("text") is None or options.text_columns or options.id_column:
        layout = {key: record.pop(key) for key in ("passages", "sentences") if key in record}
        document = _by_fields(record, default_id, options)
        record.update(layout.items())
    else:
        text, identifier = _field(record, "text", str), _field(record, "id", str, int, float)
        if not isinstance(identifier, str):
            identifier = default_id if identifier is None else citation.identifier(identifier)
        document = Document(identifier, text)
    if entities:
        document.entities = mentions(entities, document.text, options)
    if record:
        document.passages = _parts(record, "passages", _passage, document.text) or document.passages
        document.sentences = _parts(record, "sentences", _sentence, document.text)
        document.metadata = record
        for metadata in (record, *(passage.metadata for passage in document.passages)):
            shapes.checked(metadata)
    return document


def _lines(source: Source) -> Iterator[tuple[int, int, Any]]:
    """Yields each record's number, its line and itself."""
    for number, line in source.lines():
        try:
            if line and not line.isspace():
                yield number, number, orjson.loads(line)
        except orjson.JSONDecodeError as error:
            with source.record(number):
                source.decoded(line, number)
                source.skip(f"not a line of JSON: {error.msg}, at column {error.colno}.", number)


def _values(source: Source) -> Iterator[tuple[int, int, Any]]:
    """Like `_lines`, for records that stand in a list or are indented over several lines."""
    scanner = Scanner(source)
    for number, _ in enumerate(scanner.outermost(), 1):
        line = scanner.line
        with source.record(line):
            yield number, line, scanner.checked(scanner.value())


def read(source: Source) -> Iterator[Document]:
    """Yields a document for each record. Its number stands in for an id."""
    records = _values if _NOT_LINES.match(source.head) else _lines
    unclear = 0
    for count, (number, line, record) in enumerate(records(source), 1):
        try:
            if (ours := tool_records.as_ours(record, source)) is not None:
                yield _document(ours, f"{source.id_prefix}{number}", source.options)
        except BadRecord as fault:
            unclear += isinstance(fault, fields.Unclear)
            if unclear == count == _MAX_UNCLEAR:
                raise source.error(line, f"{fault.problem} The rest is not read.") from None
            source.skip(fault.problem, line)


def _extended(record: dict[str, Any], metadata: dict[str, Any] | None) -> dict[str, Any]:
    for key, value in (metadata or {}).items():
        record.setdefault(key, value)
    return record


def _mention_record(m: Mention) -> dict[str, Any]:
    record: dict[str, Any] = {"start": m.start, "end": m.end, "text": m.text, "type": m.type}
    if m.confidence is not None:
        # Several times as fast as round(confidence, 4).
        record["confidence"] = (m.confidence * 10_000 + 0.5) // 1 / 10_000
    if m.concept_id is not None:
        record["concept_id"] = m.concept_id
    if m.concept_name is not None:
        record["concept_name"] = m.concept_name
    if m.concept_score is not None:
        record["concept_score"] = round(m.concept_score, 4)
    if m.fragments:
        record["fragments"] = m.fragments
    return _extended(record, m.metadata) if m.metadata else record


def _sentence_record(s: Sentence) -> dict[str, Any]:
    record = {"start": s.start, "end": s.end, "tokens": s.tokens, "pos": s.pos}
    return {key: value for key, value in record.items() if value is not None}


def to_record(document: Document) -> dict[str, Any]:
    """The record that stands for a document, ready for any JSON encoder."""
    record: dict[str, Any] = {
        "id": document.id,
        "text": document.text,
        "entities": [_mention_record(mention) for mention in document.entities],
    }
    if document.passages:
        record["passages"] = [
            _extended({"start": p.start, "end": p.end, "kind": p.kind}, p.metadata)
            for p in document.passages
        ]
    if document.marked_sentences:
        record["sentences"] = [_sentence_record(sentence) for sentence in document.marked_sentences]
    return _extended(record, document.metadata)


def line_of(record: dict[str, Any], identifier: str) -> str:
    """A document's record as one line of JSON, with its line end."""
    try:
        line = orjson.dumps(record, option=_OPTIONS).decode()
    except orjson.JSONEncodeError as error:
        raise GramCnnError(f"document {identifier!r} cannot be JSON: {error}.") from None
    if not line.isascii():
        # JSON allows these as they are, but str.splitlines and its like would break at them.
        for mark in "\x85\u2028\u2029":
            line = line.replace(mark, f"\\u{ord(mark):04x}")
    return line


def line(document: Document) -> str:
    """A document as one line of JSON, with its line end."""
    return line_of(to_record(document), document.id)


def write(documents: Iterable[Document], stream: TextIO, report: Report) -> None:
    """Writes a line for each document."""
    stream.writelines(map(line, documents))
