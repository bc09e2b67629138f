"""Column files: a token a row with its tag last, and a blank line after each sentence."""

import bisect
import dataclasses
import itertools
from collections.abc import Iterable, Iterator
from typing import TextIO

from gram_cnn.core import schemes
from gram_cnn.core.document import Document, Mention, Sentence, Span
from gram_cnn.formats.corpora import columns
from gram_cnn.formats.corpora.columns import MARKERS, Layout, Rows
from gram_cnn.formats.corpora.standoff import quoted
from gram_cnn.formats.machinery.report import Report, one_cell
from gram_cnn.formats.machinery.source import BadRecord, Source
from gram_cnn.formats.texts import shapes


def _blocks(source: Source) -> Iterator[str | list[tuple[int, str]]]:
    """Yields each document marker, and the numbered lines of each sentence."""
    block: list[tuple[int, str]] = []
    for row in source.lines():
        line = row[1]
        marker = line.startswith(MARKERS)
        if marker or not line.strip(" \t"):
            if block:
                yield block
                block = []
            if marker:
                yield line.rstrip().encode(errors="replace").decode()
        elif block or not (columns.is_comment(line) or (row[0] == 1 and columns.is_header(line))):
            block.append(row)
    if block:
        yield block


def _rows(block: list[tuple[int, str]], layout: Layout, source: Source) -> Rows:
    text = source.decoded("\n".join([line for _, line in block]), block[0][0])
    if rows := layout.regular(text):
        return rows
    rows = Rows()
    for number, line in block:
        word, pos, tag, spaced = layout.parse(line)
        if tag:
            rows.tags.append(tag)
        elif source.options.annotations:
            raise BadRecord(
                f"the row {quoted(line)} does not end in a tag such as O or B-Gene, after a tab"
                " or a space.",
                number,
            )
        if not spaced:
            rows.glued.append(len(rows.words))
        rows.words.append(word)
        if pos is not None:
            rows.pos.append(pos)
    return rows


def read(source: Source) -> Iterator[Document]:
    """Yields what stands between markers as a document, and with no marker each sentence."""
    layout = Layout.of(source.first_lines)
    if layout.more_tags and source.options.annotations:
        source.report.add("files with several columns of tags, of which only the last is read")
    numbers = itertools.count(1)
    marker = ""
    sentences: list[Rows] = []

    def finished() -> Document:
        identifier = f"{source.id_prefix}{next(numbers)}"
        if marker.startswith("###"):
            identifier = columns.cells_of(marker)[0].partition(":")[2] or identifier
        document = columns.document_of(identifier, sentences, source.options.annotations)
        if marker:
            document.metadata["conll"] = {"marker": marker}
        return document

    for block in _blocks(source):
        if isinstance(block, str):
            if marker:
                yield finished()
            marker, sentences = block, []
            continue
        try:
            sentences.append(_rows(block, layout, source))
        except BadRecord as fault:
            source.skip(fault, None)
            if not marker:
                next(numbers)
            continue
        if not marker:
            yield finished()
            sentences = []
    if marker:
        yield finished()


def _apart(mentions: list[Mention], report: Report) -> list[Mention]:
    """Keeps the first, and of those that start together the longest, of overlapping mentions."""
    kept: list[Mention] = []
    for mention in sorted(mentions, key=lambda m: (m.start, -m.end)):
        if not kept or mention.start >= kept[-1].end:
            kept.append(mention)
    report.add("overlapping mentions not written", len(mentions) - len(kept))
    return kept


def _widened(document: Document, report: Report) -> list[Mention]:
    """Stretches mentions to whole tokens, so that a file's own rows come back as they were."""
    spans = [span for sentence in document.marked_sentences for span in sentence.tokens or ()]
    starts, ends = [start for start, _ in spans], [end for _, end in spans]
    mentions = []
    for m in document.entities:
        first, last = bisect.bisect_right(ends, m.start), bisect.bisect_left(starts, m.end) - 1
        if first <= last and (starts[first] < m.start or m.end < ends[last]):
            report.add("mentions widened to whole tokens")
            m = dataclasses.replace(m, start=starts[first], end=ends[last])
        mentions.append(m)
    return mentions


def _tokens(
    sentences: list[Sentence], mentions: list[Mention], text: str
) -> tuple[list[Span], list[str | None], list[int]]:
    """Lists all tokens, cut at the edges of mentions, their POS tags, and where sentences end."""
    edges = sorted({edge for mention in mentions for edge in (mention.start, mention.end)})
    spans: list[Span] = []
    pos: list[str | None] = []
    ends = []
    for sentence in sentences:
        for index, (start, end) in enumerate(sentence.tokens or ()):
            cuts = edges[bisect.bisect_right(edges, start) : bisect.bisect_left(edges, end)]
            for piece in itertools.pairwise([start, *cuts, end]):
                if text[piece[0] : piece[1]].strip(" \t\r\n"):
                    spans.append(piece)
                    pos.append(sentence.pos[index] if sentence.pos else None)
        ends.append(len(spans))
    return spans, pos, ends


def _sentence_rows(document: Document, sentences: list[Sentence], report: Report) -> list[str]:
    """Renders each sentence. Two that share a mention become one."""
    text = document.text
    mentions = _apart(document.entities, report)
    spans, pos, ends = _tokens(sentences, mentions, text)
    starts = [start for start, _ in spans]
    chunks = []
    for m in mentions:
        first, last = bisect.bisect_left(starts, m.start), bisect.bisect_left(starts, m.end)
        if first < last:
            chunks.append((first, last, report.without(r"\s", m.type, "types")))
    report.add("mentions that hold no token, not written", len(mentions) - len(chunks))
    tags = schemes.encode(chunks, len(spans))
    words = [one_cell(text[start:end]).strip(" ") for start, end in spans]
    cells = zip(words, *([map(str, pos)] if all(pos) else []), tags, strict=True)
    rows = ["\t".join(row) + "\n" for row in cells]
    # A space in front keeps a token from being read as a marker.
    rows = [f" {row}" if row.startswith(MARKERS) else row for row in rows]
    cuts = sorted({0, len(rows), *(e for e in ends if e < len(rows) and tags[e][0] != "I")})
    ranges = list(itertools.pairwise(cuts))
    respaced = "\n".join(" ".join(words[first:last]) for first, last in ranges) != text
    report.add("documents whose spacing, and so offsets, were not kept", respaced)
    return ["".join(rows[first:last]) + "\n" for first, last in ranges]


def write(documents: Iterable[Document], stream: TextIO, report: Report) -> None:
    """Writes IOB2 with tabs. The tags come from the mentions, never from `Sentence.tags`."""
    marked = False
    for number, document in enumerate(documents, 1):
        sentences = document.marked_sentences
        tokenised = bool(sentences) and all(s.tokens is not None for s in sentences)
        if tokenised:
            document = dataclasses.replace(document, entities=_widened(document, report))
        else:
            from gram_cnn.text import tokens

            sentences = tokens.sentences(document)
        blocks = _sentence_rows(document, sentences, report)
        marker = one_cell(shapes.own(document.metadata, "conll").get("marker", ""))
        marked = marked or bool(marker) or not tokenised or len(blocks) != 1
        named = marker == f"###MEDLINE:{document.id}" or document.id == str(number)
        report.add("document ids not written", not named)
        if marked:
            has_pos = bool(sentences and sentences[0].pos)
            usual = "-DOCSTART-\t-X-\tO" if has_pos else "-DOCSTART-\tO"
            stream.write(f"{marker if marker.startswith('###MEDLINE:') else usual}\n\n")
        stream.writelines(blocks)
