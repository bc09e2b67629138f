"""CoNLL-U, with entity tags in its last column or in one after it. Read only."""

import itertools
import re
from collections.abc import Iterator

from gram_cnn.core import schemes
from gram_cnn.core.document import Document
from gram_cnn.formats.corpora.columns import Rows, document_of
from gram_cnn.formats.corpora.standoff import quoted
from gram_cnn.formats.machinery.source import BadRecord, Source

_ID = re.compile(r"\d{1,9}(?:([-.])(\d{1,9}))?")
_NAME = re.compile(r"# ?(newdoc|sent_id)(?: id)?(?: ?= ?(.*))?")
_TAG = re.compile(r"(?:^|\|)(?i:NER?|name|NamedEntity|ner_tag)=([^|]+)")


def looks_like(lines: list[str]) -> bool:
    """Whether the first rows have CoNLL-U's ten columns, with a token's number first."""
    rows = [line.split("\t") for line in lines if line.strip() and not line.startswith("#")][:20]
    return (
        bool(rows)
        and all(
            len(row) >= 10 and _ID.fullmatch(row[0]) and re.fullmatch(r"\d+|_", row[6])
            for row in rows
        )
        and rows[0][0].partition("-")[0] in ("0", "1")
        and rows[0][1].count(" ") < 2
    )


def _tag(cells: list[str], line: int, source: Source) -> str:
    if len(cells) == 10 and cells[9] == "_":
        return "O"
    if found := _TAG.search(cells[9]):
        if not schemes.split_tag(found[1]) and source.options.annotations:
            raise BadRecord(f"{quoted(found[1])} is not a tag such as O or B-Gene.", line)
        return found[1]
    source.report.add("tokens whose Entity= brackets were not read", "Entity=" in cells[9])
    return next((cell for cell in cells[9:] if schemes.split_tag(cell)), "O")


def _rows(block: list[tuple[int, str]], source: Source) -> Rows:
    rows = Rows()
    together, glued = 0, False  # The last word of a token such as "can't", and what follows it.
    for number, line in block:
        cells = source.decoded(line, number).rstrip().split("\t")
        if len(cells) < 10 or not (identifier := _ID.fullmatch(cells[0])):
            problem = f"expected a number and nine more cells, between tabs, in {quoted(line)}."
            raise BadRecord(problem, number)
        unspaced = "SpaceAfter=No" in cells[9]
        if identifier[1] == "-":
            together, glued = int(identifier[2]), unspaced
        elif not identifier[1]:
            index = int(cells[0])
            if unspaced or index < together or (index == together and glued):
                rows.glued.append(len(rows.words))
            rows.words.append(cells[1])
            rows.tags.append(_tag(cells, number, source))
            if cells[4] != "_":
                rows.pos.append(cells[4])
    return rows


def read(source: Source) -> Iterator[Document]:
    """Yields what follows each `# newdoc` as a document, and with none each sentence."""
    numbers = itertools.count(1)
    sentences: list[Rows] = []
    name, in_document = "", False

    def finished() -> Document:
        identifier = f"{source.id_prefix}{next(numbers)}"
        return document_of(name or identifier, sentences, source.options.annotations)

    for filled, group in itertools.groupby(source.lines(), lambda row: bool(row[1].strip())):
        block = []
        for row in group if filled else ():
            if not row[1].startswith("#"):
                block.append(row)
            elif (found := _NAME.fullmatch(row[1].strip())) and (
                found[1] == "newdoc" or not in_document
            ):
                if sentences:
                    yield finished()
                name = (found[2] or "").encode(errors="replace").decode()
                sentences, in_document = [], found[1] == "newdoc"
        try:
            if (rows := _rows(block, source)).words:
                sentences.append(rows)
        except BadRecord as fault:
            source.skip(fault, None)
        if sentences and not in_document:
            yield finished()
            name, sentences = "", []
    if sentences:
        yield finished()
