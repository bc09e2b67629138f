"""BioCreative II gene mentions: sentences in a .in file, mentions in a .eval file.

An annotation is `id|first last|text`. Its offsets count only the characters that are not white
space, and include the last one.
"""

import collections
import dataclasses
import filecmp
import os
import re
import string
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from gram_cnn.core.document import Document, Mention, Sentence
from gram_cnn.core.errors import GramCnnError
from gram_cnn.files import atomic
from gram_cnn.files.compression import extension, unzipped
from gram_cnn.formats.machinery.companions import namesake, with_companions
from gram_cnn.formats.machinery.names import UniqueNames
from gram_cnn.formats.machinery.report import UNANNOTATED, Report, one_cell
from gram_cnn.formats.machinery.source import BadRecord, Options, Source, opened, quoted
from gram_cnn.formats.machinery.standoff import squeezed

TYPE = "Gene"
ROW = re.compile(r"\s*([^|\s]+)\|\s*(\d{1,18})\s+(\d{1,18})\s*(?:\|(.*))?")
_SENTENCE = re.compile(r"\s*(\S+)\s?(.*)")


class _Row(NamedTuple):
    line: int
    first: int
    last: int
    stated: str


def _rows(source: Source) -> dict[str, list[_Row]]:
    rows = collections.defaultdict(list)
    for number, line in source.lines():
        with source.record(number):
            if match := ROW.fullmatch(source.decoded(line, number)):
                rows[match[1]].append(_Row(number, int(match[2]), int(match[3]), match[4] or ""))
            elif line.strip():
                raise BadRecord(f"expected id|first last|text, but found {quoted(line)}.")
    return rows


def _sentences(source: Source) -> Iterator[Document]:
    for number, line in source.lines():
        source.next_document()
        with source.record(number):
            if match := _SENTENCE.fullmatch(source.decoded(line, number)):
                yield Document(match[1], match[2], sentences=[Sentence(0, len(match[2]))])


def _mentions(rows: list[_Row], text: str, report: Report) -> list[Mention]:
    offsets = [index for index, character in enumerate(text) if not character.isspace()]
    mentions = []
    for line, first, last, stated in rows:
        given = f"mention {quoted(stated)} is given at {first} {last}"
        if not first <= last < len(offsets):
            problem = f"{given}, but the sentence has {len(offsets)} characters besides spaces."
            raise BadRecord(problem, line)
        start, end = offsets[first], offsets[last] + 1
        found, expected = squeezed(text[start:end]), squeezed(stated)
        if expected and found != expected:
            # The official files have rows that take in a punctuation mark or stop a word short.
            marks_differ = found.strip(string.punctuation) == expected.strip(string.punctuation)
            stops_short = expected.startswith(found) and not text[end : end + 1].isalnum()
            if not marks_differ and not stops_short:
                raise BadRecord(f"{given}, where the text has {quoted(text[start:end])}.", line)
            report.add("mentions read by their offsets, which cover more or less than their text")
        mentions.append(Mention(start, end, text[start:end], TYPE))
    return mentions


def _annotated(
    source: Source, rows: dict[str, list[_Row]], documents: Iterable[Document]
) -> Iterator[Document]:
    unused = dict(rows)
    for document in documents:
        own = rows.get(document.id, [])
        with source.record():
            if own and unused.pop(document.id, None) is None:
                problem = f"more than one sentence has the id {quoted(document.id)}."
                raise BadRecord(problem, own[0].line)
            mentions = _mentions(own, document.text, source.report) if own else []
            yield dataclasses.replace(document, entities=mentions)
    for identifier, own in unused.items():
        source.skip(f"no sentence has the id {quoted(identifier)}.", own[0].line)


def read_against(
    path: str | os.PathLike[str], documents: Iterable[Document], **options: Any
) -> Iterator[Document]:
    """Yields a copy of each document, holding the mentions that a .eval file gives for it.

    This is how predictions and ALTGENE.eval are read: against the gold text.
    """
    with opened(Path(path), Options(**options)) as source:
        rows = _rows(source)
    yield from _annotated(source, rows, documents)


def holds_sentences(source: Source) -> bool:
    """Tells a .in file whose lines start with ids from prose that has the same extension."""
    if source.on_disk and namesake(source.path, ".eval"):
        return True
    rows = [line.split(maxsplit=1) for line in source.first_lines if line.strip()]
    ids = {row[0] for row in rows}
    if 2 * len(ids) <= len(rows) or not all(re.search(r"\d", name) for name in ids):
        return False
    # A sentence starts after a short id, as none does after "IL2".
    go_on = sum(row[-1][0].islower() and not re.search(r"\d{5}", row[0]) for row in rows)
    return 2 * go_on < len(rows)


def _has_sentence(file: Path, identifier: str, source: Source) -> bool:
    with opened(file, dataclasses.replace(source.options, on_error=lambda _: None)) as sentences:
        return any(document.id == identifier for document in _sentences(sentences))


def _sentence_file(source: Source, identifier: str) -> Path:
    """Finds the sentences for a .eval file, given one of its ids."""
    files = with_companions(source.path)[1:] if source.on_disk else []
    if len(files) > 1 and identifier:
        files = [file for file in files if _has_sentence(file, identifier, source)]
    if not files or not all(filecmp.cmp(files[0], file, shallow=False) for file in files[1:]):
        found = ", ".join(file.name for file in files) or "none"
        expected = f"one .in file beside it, such as {source.stem}.in"
        raise source.error(None, f"the sentences should be in {expected}; found {found}.")
    return files[0]


def read(source: Source) -> Iterator[Document]:
    """Yields each sentence of a .in file, or of the one beside a .eval file, as a document."""
    first_line = source.head.strip().partition("\n")[0]
    if extension(source.path) != ".eval" and not ROW.fullmatch(first_line):
        for document in _sentences(source):
            if source.options.annotated_only:
                source.pass_over(UNANNOTATED)
            else:
                yield document
        return
    rows = _rows(source) if source.options.annotations else {}
    wanted = next(iter(rows), None) or first_line.partition("|")[0]
    with source.beside(_sentence_file(source, wanted)) as sentences:
        yield from _annotated(source, rows, _sentences(sentences))


def write(
    documents: Iterable[Document], stream: TextIO, report: Report, sentences: TextIO | None = None
) -> None:
    """Writes the mentions to `stream` and the texts to `sentences`."""
    names = UniqueNames(report)
    for document in documents:
        identifier, text = names.take(document.id), document.text
        if sentences is None:
            report.add("texts not written, for want of a file name for the .in file")
        else:
            sentences.write(f"{identifier} {report.one_line(text)}\n")
        spans = {(m.start, m.end): m for m in document.entities}
        report.add("second types of one span not written", len(document.entities) - len(spans))
        position = first = 0
        for _, m in sorted(spans.items()):
            first += len("".join(text[position : m.start].split()))
            position, length = m.start, len("".join(m.text.split()))
            if not length:
                report.add("mentions that hold no token, not written")
                continue
            report.add(f"types other than {TYPE} not written", m.type != TYPE)
            stream.write(f"{identifier}|{first} {first + length - 1}|{one_cell(m.text)}\n")


def write_pair(
    documents: Iterable[Document], path: Path, report: Report, approve: atomic.Approve | None
) -> None:
    """Writes the mentions, and the sentences beside them unless the same are there already."""
    if extension(path) == ".in":
        raise GramCnnError(f"{path}: name the .eval file; the .in file is written beside it.")
    companion = unzipped(path).with_suffix(".in")
    with atomic.replacing(companion) as draft, atomic.text_stream(path, approve) as stream:
        with atomic.text_stream(draft) as sentences:
            write(documents, stream, report, sentences)
        if companion.exists() and not filecmp.cmp(companion, draft, shallow=False):
            problem = f"{companion} exists and holds other sentences."
            raise GramCnnError(f"{problem} Choose another name for {path}.")
