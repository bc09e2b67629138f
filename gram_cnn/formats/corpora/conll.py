"""Column files: a token a row with its tag last, and a blank line after each sentence."""

import bisect
import dataclasses
import itertools
from collections.abc import Iterable, Iterator
from typing import TextIO

from gram_cnn.core import schemes
from gram_cnn.core.document import Document, Mention, Sentence, Span
from gram_cnn.formats.corpora import columns
from gram_cnn.formats.corpora.columns import MARKERS, Layout, Token
from gram_cnn.formats.machinery import shapes
from gram_cnn.formats.machinery.report import Report, one_cell
from gram_cnn.formats.machinery.source import BadRecord, Source, quoted


def _blocks(source: Source) -> Iterator[tuple[int, list[str]]]:
    """Yields the first line's number and the lines of each sentence, and of each marker."""
    first = 0
    block: list[str] = []
    for number, line in itertools.chain(source.lines(), [(0, "")]):
        is_marker = line.startswith(MARKERS)
        if is_marker or not line.strip(" \t"):
            if block:
                yield first, block
            block = []
            if is_marker:
                yield number, [line.rstrip().encode(errors="replace").decode()]
        elif block:
            block.append(line)
        elif not columns.is_comment(line) and not (number == 1 and columns.HEADER.fullmatch(line)):
            first, block = number, [line]


def _sentence(lines: list[str], first: int, layout: Layout, source: Source) -> list[Token]:
    source.decoded("\n".join(lines), first)
    tokens = [columns.parse(line, layout) for line in lines]
    for index, token in enumerate(tokens):
        if token.tag is None and source.options.annotations:
            expected = "a tag such as O or B-Gene, after a tab or a space"
            problem = f"the row {quoted(lines[index])} does not end in {expected}."
            raise BadRecord(problem, first + index)
    return tokens


def _documents(source: Source) -> Iterator[tuple[str, list[list[Token]]]]:
    """Yields each marker with the sentences after it, and each sentence before any by itself."""
    layout = columns.layout_of(source.first_lines)
    if layout.more_tags and source.options.annotations:
        source.report.add("files with several columns of tags, of which only the last is read")
    marker = ""
    sentences: list[list[Token]] = []
    for first, lines in _blocks(source):
        if lines[0].startswith(MARKERS):
            if marker:
                yield marker, sentences
            marker, sentences = lines[0], []
            continue
        with source.record():
            sentences.append(_sentence(lines, first, layout, source))
        if not marker:
            yield "", sentences
            sentences = []
    if marker:
        yield marker, sentences


def read(source: Source) -> Iterator[Document]:
    """Yields what stands between markers as a document, and with no marker each sentence."""
    for number, (marker, sentences) in enumerate(_documents(source), 1):
        pmid = columns.cells_of(marker)[0].partition(":")[2] if marker.startswith("###") else ""
        identifier = pmid or f"{source.id_prefix}{number}"
        document = columns.document_of(identifier, sentences, source.options.annotations)
        if marker:
            document.metadata["conll"] = {"marker": marker}
        if marker or sentences:
            yield document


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
) -> tuple[list[Span], list[str], list[int]]:
    """Lists all tokens, cut at the edges of mentions, their POS tags, and where sentences end."""
    edges = sorted({edge for mention in mentions for edge in (mention.start, mention.end)})
    spans: list[Span] = []
    pos: list[str] = []
    ends = []
    for sentence in sentences:
        for index, (start, end) in enumerate(sentence.tokens or ()):
            cuts = edges[bisect.bisect_right(edges, start) : bisect.bisect_left(edges, end)]
            for piece in itertools.pairwise([start, *cuts, end]):
                if text[piece[0] : piece[1]].strip(" \t\r\n"):
                    spans.append(piece)
                    pos.append(sentence.pos[index] if sentence.pos else "")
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
    table = [words, pos, tags] if all(pos) else [words, tags]
    rows = ["\t".join(row) + "\n" for row in zip(*table, strict=True)]
    # A space in front keeps a token from being read as a marker.
    rows = [f" {row}" if row.startswith(MARKERS) else row for row in rows]
    outside_mentions = [end for end in ends if end < len(rows) and tags[end][0] != "I"]
    ranges = list(itertools.pairwise(sorted({0, *outside_mentions, len(rows)})))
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
            from gram_cnn.text import tokens  # Late, as it brings NumPy.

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
