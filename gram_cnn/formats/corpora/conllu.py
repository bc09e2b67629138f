"""CoNLL-U, with entity tags in its last column or in one after it. Read only."""

import itertools
import re
from collections.abc import Iterator

from gram_cnn.core import schemes
from gram_cnn.core.document import Document
from gram_cnn.formats.corpora.columns import Token, document_of
from gram_cnn.formats.machinery.source import BadRecord, Source, quoted

_ID = re.compile(r"\d{1,9}(?:([-.])(\d{1,9}))?")
_NAME = re.compile(r"# ?(newdoc|sent_id)(?: id)?(?: ?= ?(.*))?")
_TAG = re.compile(r"(?:^|\|)(?i:NER?|name|NamedEntity|ner_tag)=([^|]+)")


def looks_like(lines: list[str]) -> bool:
    """Whether the first rows have CoNLL-U's ten columns, with a token's number first."""
    rows = [line.split("\t") for line in lines if line.strip() and not line.startswith("#")][:20]
    if not rows or not all(len(row) >= 10 and _ID.fullmatch(row[0]) for row in rows):
        return False
    has_heads = all(row[6].isdecimal() or row[6] == "_" for row in rows)
    return has_heads and rows[0][0].partition("-")[0] in ("0", "1") and rows[0][1].count(" ") < 2


def _tag(cells: list[str], line: int, source: Source) -> str:
    if found := _TAG.search(cells[9]):
        if not schemes.split_tag(found[1]) and source.options.annotations:
            raise BadRecord(f"{quoted(found[1])} is not a tag such as O or B-Gene.", line)
        return found[1]
    source.report.add("tokens whose Entity= brackets were not read", "Entity=" in cells[9])
    return next((cell for cell in cells[9:] if schemes.split_tag(cell)), "O")


def _sentence(rows: list[tuple[int, str]], source: Source) -> list[Token]:
    tokens = []
    # A row such as "1-2 can't" says that its words stand together, and what follows the last.
    last_word, space_after_last = 0, True
    for number, line in rows:
        cells = source.decoded(line, number).rstrip().split("\t")
        if len(cells) < 10 or not (identifier := _ID.fullmatch(cells[0])):
            problem = f"expected a number and nine more cells, between tabs, in {quoted(line)}."
            raise BadRecord(problem, number)
        spaced = "SpaceAfter=No" not in cells[9]
        if identifier[1] == "-":
            last_word, space_after_last = int(identifier[2]), spaced
        elif not identifier[1]:
            if int(cells[0]) <= last_word:
                spaced = int(cells[0]) == last_word and space_after_last
            pos = None if cells[4] == "_" else cells[4]
            tokens.append(Token(cells[1], pos, _tag(cells, number, source), spaced))
    return tokens


def _documents(source: Source) -> Iterator[tuple[str, list[list[Token]]]]:
    """Yields each document's name, if it has one, and its sentences."""
    name, in_document = "", False
    sentences: list[list[Token]] = []
    for _, group in itertools.groupby(source.lines(), lambda row: bool(row[1].strip())):
        rows = [row for row in group if row[1].strip()]
        comments = filter(None, (_NAME.fullmatch(line.strip()) for _, line in rows))
        names = {comment[1]: comment[2] or "" for comment in comments}
        if "newdoc" in names or not in_document:
            if sentences:
                yield name, sentences
            in_document, sentences = "newdoc" in names, []
            name = names.get("newdoc" if in_document else "sent_id", "")
        with source.record():
            if tokens := _sentence([row for row in rows if not row[1].startswith("#")], source):
                sentences.append(tokens)
    if sentences:
        yield name, sentences


def read(source: Source) -> Iterator[Document]:
    """Yields what follows each `# newdoc` as a document, and with none each sentence."""
    for number, (name, sentences) in enumerate(_documents(source), 1):
        identifier = name.encode(errors="replace").decode() or f"{source.id_prefix}{number}"
        yield document_of(identifier, sentences, source.options.annotations)
