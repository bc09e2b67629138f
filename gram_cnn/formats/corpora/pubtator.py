"""PubTator: `id|t|title`, `id|a|abstract`, then a tab-separated row a mention or relation."""

import functools
import re
from collections.abc import Iterable, Iterator
from typing import TextIO

from gram_cnn.core.document import Document, Mention
from gram_cnn.formats.machinery.report import Report, one_cell
from gram_cnn.formats.machinery.shapes import own
from gram_cnn.formats.machinery.source import BadRecord, Source, quoted
from gram_cnn.formats.machinery.standoff import integer, joined, locate, sound_mentions

_PASSAGE = re.compile(r"([^|\t]*)\|([A-Za-z]\w{0,30})\|")
_KINDS = {"t": "title", "a": "abstract"}
_OFFSET = re.compile(r"-?[\d.,]*")
_NCBI_PREFIX = re.compile(r"(?i)\bNCBI(?:Gene|Taxon):(?=\d)")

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
    if len(cells) < 4:
        raise BadRecord("a mention needs an id, a start, an end, its text and a type.", line)
    _, start, end, stated, mention_type, concept_id = [*cells, "", ""][:6]
    try:
        span = integer(start, "start"), integer(end, "end")
    except BadRecord as fault:
        raise BadRecord(fault.problem, line, mention_type) from None
    mention = locate(text, [span], stated, mention_type, line)
    mention.concept_id = concept_id or None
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
        with source.record(record[0][0]):
            yield _document(record, source)


def _title_end(document: Document) -> int:
    """Where the text can be cut into title and abstract: at a space after the first passage."""
    text = document.text
    if len(document.passages) > 1:
        end = document.passages[0].end
        for cut in (end, end - 1):
            if 0 <= cut < len(text) - 1 and text[cut] in " \r\n":
                return cut
    return len(text)


def _as_ncbi_writes(concept_id: str) -> str:
    """Genes and taxa go by their bare numbers, and cell lines as in CVCL_0030."""
    return _NCBI_PREFIX.sub("", concept_id).replace("CVCL:", "CVCL_")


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
            rows.append([*cells, _as_ncbi_writes(m.concept_id or ""), *extra])
        rows += own(document.metadata, "pubtator").get("relations", [])
        lines = [f"{identifier}|t|{text[:cut]}", f"{identifier}|a|{text[cut + 1 :]}"]
        lines += ["\t".join([identifier, *map(one_cell, row)]) for row in rows]
        stream.write("\n".join(lines) + "\n\n")
