"""The rows of a column file, what its first lines say of its layout, and the text they make."""

import functools
import re
import statistics
from collections.abc import Sequence
from typing import NamedTuple

from gram_cnn.core import schemes
from gram_cnn.core.document import Document, Mention, Sentence

MARKERS = ("-DOCSTART-", "###MEDLINE:")
HEADER = re.compile(r"(?i)(?=.{,100}$)(.*\s)?(word|token)s?\s+(.*\s)?(ner|ner_tag|tag|label)s?\s*")
_COMMENT = re.compile(r"# ?[\w.]+( [\w.]+)? = ")
_ENTITY_TAG = re.compile(r"B-(?!([A-Z]{1,4}P|SBAR|PRT|INTJ|LST|cells?)$).+")  # Not a chunk's.
_TWO_WORD_TAG = re.compile(r"[BI]-(?!Cell)[A-Z]\S* \S+")


class Token(NamedTuple):
    """One row. `spaced` says whether a space follows it in the text."""

    word: str
    pos: str | None
    tag: str | None
    spaced: bool


def cells_of(line: str) -> list[str]:
    """Splits at tabs if there are any, so that a token may hold a space, and else at spaces."""
    line = line.strip(" \t")
    if "\t" in line:
        return [cell.strip(" ") for cell in line.split("\t")]
    return [cell for cell in line.split(" ") if cell]


def _is_sure_tag(cell: str) -> bool:
    """Whether a cell is O or a tag with a type. A bare "I" may be the end of "Type I"."""
    return cell == "O" or (len(cell) > 2 and schemes.split_tag(cell) is not None)


def is_comment(line: str) -> bool:
    """Whether a line before a sentence is a comment. A row may have the token "#"."""
    if not line.startswith("#"):
        return False
    rest = cells_of(line)[1:]
    is_tagged = rest and (schemes.split_tag(rest[-1]) or any(map(_is_sure_tag, rest)))
    is_long = len(line.split()) > 2 or len(line) > 8
    return bool(_COMMENT.match(line) or (is_long and not is_tagged))


def _first_rows(lines: list[str]) -> list[str]:
    rows = [line for line in lines if line.strip() and not line.startswith(MARKERS)]
    if rows and HEADER.fullmatch(rows[0]):
        del rows[0]
    return [line for line in rows if not is_comment(line)]


class Layout(NamedTuple):
    """Where the token and the tag stand in a row.

    Attributes:
        word, tag: Their columns, in a row in which neither holds a space.
        trailing: The number of columns after the tag.
        spacing: Whether the last column says, by + or -, if a space follows the token.
        has_pos: Whether a POS tag follows the token.
        more_tags: Whether another column holds entity tags too.
    """

    word: int
    tag: int
    trailing: int
    spacing: bool
    has_pos: bool
    more_tags: bool


def _tag_column(cells: list[str]) -> int:
    """The last column that surely holds a tag, or else simply the last."""
    sure = (n for n in range(len(cells) - 1, 0, -1) if _is_sure_tag(cells[n]))
    return next(sure, len(cells) - 1 - (len(cells) > 2 and cells[-1] in ("+", "-")))


def layout_of(lines: list[str]) -> Layout:
    """The layout that most of a file's first lines have."""
    rows = [cells_of(line) for line in _first_rows(lines)] or [["word", "O"]]
    signs = all(len(row) > 2 and row[-1] in ("+", "-") for row in rows)
    # A row tagged O shows the layout best, as no type with a space can lengthen it.
    outside = [row for row in rows if row[_tag_column(row)] == "O"]
    tag = min(statistics.multimode(map(_tag_column, outside or rows)))
    after = [len(row) - 1 - _tag_column(row) for row in outside]
    trailing = min(statistics.multimode(after), default=int(signs))
    whole = [row for row in rows if len(row) > tag]
    numbered = sum(row[0].isdecimal() and row[1:2] != ["CD"] for row in whole)
    word = 1 if tag > 1 and numbered >= 0.9 * len(whole) else 0
    # Other tools put offsets, or the gold tag beside the predicted one, where POS tags would be.
    seconds = [row[word + 1] for row in whole if tag > word + 1]
    no_pos = sum(cell.isdigit() or cell == "_" or bool(schemes.split_tag(cell)) for cell in seconds)
    spacing = signs and trailing == 1 and any(row[-1] == "+" for row in rows)
    more_tags = any(_ENTITY_TAG.fullmatch(cell) for row in whole for cell in row[word + 1 : tag])
    return Layout(word, tag, trailing, spacing, 2 * no_pos < len(seconds), more_tags)


@functools.lru_cache(maxsize=20_000)  # Most rows of a corpus are repeats.
def parse(line: str, layout: Layout) -> Token:
    """Reads a row."""
    cells, at = cells_of(line), layout.tag
    spaced = not layout.spacing or cells[-1] != "-"
    cells = cells[: max(at + 1, len(cells) - layout.trailing)]
    if len(cells) > at + 1 and "\t" not in line.strip():  # The type or the token holds a space.
        if _is_sure_tag(cells[at]) and cells[at] != "O" and not _is_sure_tag(cells[-1]):
            cells[at:] = [" ".join(cells[at:])]
        else:
            end = layout.word + len(cells) - at
            cells[layout.word : end] = [" ".join(cells[layout.word : end])]
    word = min(layout.word, len(cells) - 1)
    tag = cells[-1] if len(cells) > word + 1 and schemes.split_tag(cells[-1]) else None
    pos = cells[word + 1] if layout.has_pos and len(cells) > at else None
    return Token(cells[word], pos, tag, spaced)


def _holds_prose(cells: list[str]) -> bool:
    token = 1 if cells[0].isdecimal() else 0  # Only a token may be two words, as "T cell" is.
    return any(
        len(cell.split()) > (2 if column <= token else 1) and not _is_sure_tag(cell)
        for column, cell in enumerate(cells)
    )


def is_table(lines: list[str]) -> bool:
    """Whether tab-separated rows hold sentences or ids, as a table's do, where tokens should be."""
    rows = [cells_of(line) for line in _first_rows(lines) if "\t" in line.strip()]
    firsts = {row[0] for row in rows}
    prefixes = {first.rstrip("0123456789") for first in firsts}
    are_ids = len(firsts) == len(rows) > 1 and len(prefixes) == 1 and "" not in prefixes
    return (are_ids and len(rows[0]) > 2) or 2 * sum(map(_holds_prose, rows)) > len(rows)


def looks_like_columns(lines: list[str]) -> bool:
    """Tells a column file from prose, whose lines may also end in "B" or "B-cell"."""
    if "".join(lines).lstrip().startswith(MARKERS):
        return True
    rows = _first_rows(lines)
    if not rows or is_table(lines) or statistics.median(map(len, rows)) > 200:
        return False
    layout = layout_of(lines)
    width = layout.tag + 1 + layout.trailing
    parsed = [(line, parse(line, layout).tag or "") for line in rows]
    tagged = [(line, tag) for line, tag in parsed if len(cells_of(line)) == width or " " in tag]
    tags = [tag for _, tag in tagged if tag]
    if 2 * len(tags) < len(rows):
        return False
    if layout.trailing and not layout.spacing:  # A table may have a column of blood groups.
        return len(tags) >= 0.9 * len(rows) and any(len(tag) > 2 for tag in tags)
    if all("\t" in line.strip() for line, tag in tagged if tag):
        return True
    if "O" not in tags and any(" " in tag for tag in tags):
        # One row is enough only if it cannot be words, as "diffuse B-cell lymphoma" can.
        return all(map(_TWO_WORD_TAG.fullmatch, tags)) and width <= 4
    is_enough = len(tags) > (4 if width > 4 else 1) or layout.spacing or "-X-" in rows[0]
    return is_enough and any(map(_is_sure_tag, tags))


def document_of(identifier: str, sentences: Sequence[list[Token]], annotated: bool) -> Document:
    """Joins the tokens by spaces, and the sentences by line feeds."""
    document, pieces, offset = Document(identifier, ""), [], 0
    for tokens in sentences:
        spans = []
        for number, (word, _, _, spaced) in enumerate(tokens, 1):
            gap = "\n" if number == len(tokens) else " " if spaced else ""
            spans.append((offset, offset + len(word)))
            pieces.append(word + gap)
            offset += len(word) + len(gap)
        pos = [token.pos for token in tokens if token.pos is not None]
        tags = [token.tag or "O" for token in tokens] if annotated else None
        sentence = Sentence(spans[0][0], spans[-1][1], spans, None, tags)
        sentence.pos = pos if len(pos) == len(tokens) else None
        document.sentences.append(sentence)
        for first, last, mention_type in schemes.decode(tags or ()):
            document.entities.append(Mention(spans[first][0], spans[last - 1][1], "", mention_type))
    document.text = "".join(pieces)[:-1]
    for mention in document.entities:
        mention.text = document.text[mention.start : mention.end]
    return document
