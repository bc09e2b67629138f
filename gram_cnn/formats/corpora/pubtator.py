"""PubTator: `id|t|title`, `id|a|abstract`, then a tab-separated row a mention or relation."""

import functools
import re
from collections.abc import Iterable, Iterator
from typing import TextIO

from gram_cnn.core.document import Document, Mention
from gram_cnn.formats.corpora.standoff import integer, joined, locate, quoted, sound_mentions
from gram_cnn.formats.machinery.report import Report, one_cell
from gram_cnn.formats.machinery.source import BadRecord, Source
from gram_cnn.formats.texts.shapes import own

_PASSAGE = re.compile(r"([^|\t]*)\|([A-Za-z]\w{0,30})\|")
_KINDS = {"t": "title", "a": "abstract"}
_OFFSET = re.compile(r"-?[\d.,]*")

Rows = list[tuple[int, str]]


def _records(source: Source) -> Iterator[Rows]:
    """Groups lines by document. Blank lines are too often missing or doubled to go by."""
    record: Rows = []
    identifier = None
    for number, line in source.lines():
        if match := _PASSAGE.match(line):
            if record and (match[2] in ("t", "T") or match[1] != identifier):
                yield record
                record = []
            identifier = match[1]
        if line.strip():
            record.append((number, line))
    if record:
        yield record


def _mention(text: str, row: tuple[int, list[str]]) -> Mention:
    line, cells = row
    try:
        if len(cells) < 4:
            raise BadRecord("a mention needs an id, a start, an end, its text and a type.")
        span = integer(cells[1], "start"), integer(cells[2], "end")
        mention = locate(text, [span], cells[3], cells[4] if len(cells) > 4 else "")
    except BadRecord as fault:
        raise BadRecord(fault.problem, line, cells[4] if len(cells) > 4 else None) from None
    mention.concept_id = (cells[5] or None) if len(cells) > 5 else None
    if cells[6:]:
        mention.metadata = {"pubtator": {"columns": cells[6:]}}
    return mention


def _document(record: Rows, source: Source) -> Document:
    identifier = ""
    parts, mentions, relations = [], [], []
    for number, line in record:
        if match := _PASSAGE.match(source.decoded(line, number)):
            identifier = match[1].strip()
            parts.append((_KINDS.get(match[2].lower(), match[2]), line[match.end() :]))
            continue
        cells = [cell.strip() for cell in line.rstrip().split("\t")]
        if len(cells) < 3 or not parts:
            expected = "a row of cells separated by tabs" if parts else "a title, as in 7|t|Gout."
            raise BadRecord(f"expected {expected}, but found {quoted(line)}.", number)
        if cells[0] != identifier:
            problem = f"a row for {quoted(cells[0])} stands in document {quoted(identifier)}."
            raise BadRecord(problem, number)
        if _OFFSET.fullmatch(cells[1]):
            mentions.append((number, cells))
        else:
            relations.append(cells[1:])

    # Spaces after the title are either text that the offsets count, or an editor's litter.
    readings = [joined(identifier, parts)]
    if any(text[-1:].isspace() for _, text in parts):
        readings.append(joined(identifier, [(kind, text.rstrip()) for kind, text in parts]))
    makers = [functools.partial(_mention, reading.text) for reading in readings]
    index, found = sound_mentions(mentions, makers, source.options)
    document = readings[index]
    document.entities = found if source.options.annotations else []
    if relations:
        document.metadata["pubtator"] = {"relations": relations}
    return document


def read(source: Source) -> Iterator[Document]:
    """Yields each document, with its title and abstract as passages."""
    for record in _records(source):
        try:
            yield _document(record, source)
        except BadRecord as fault:
            source.skip(fault, record[0][0])


def _title_end(document: Document) -> int:
    """Where the text can be cut into title and abstract: at a space after the first passage."""
    text = document.text
    if len(document.passages) > 1:
        end = document.passages[0].end
        for cut in (end, end - 1):
            if 0 <= cut < len(text) - 1 and text[cut] in " \r\n":
                return cut
    return len(text)


def write(documents: Iterable[Document], stream: TextIO, report: Report) -> None:
    """Writes the first passage as the title and all others as the abstract."""
    for document in documents:
        identifier = report.without(r"[|\t\r\n]|^\s|\s$|^$", document.id, "document ids")
        text, cut = report.one_line(document.text), _title_end(document)
        kept = 2 if cut < len(text) else 1
        report.add("passage boundaries not written", len(document.passages[kept:]))
        rows = []
        for m in document.entities:
            cells = [str(m.start), str(m.end), m.text, m.type]
            extra = own(m.metadata, "pubtator").get("columns", [])
            rows.append([*cells, m.concept_id or "", *extra])
        rows += own(document.metadata, "pubtator").get("relations", [])
        lines = [f"{identifier}|t|{text[:cut]}", f"{identifier}|a|{text[cut + 1 :]}"]
        lines += ["\t".join([identifier, *map(one_cell, row)]) for row in rows]
        stream.write("\n".join(lines) + "\n\n")
