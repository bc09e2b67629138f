"""The rows of a column file, what its first lines say of its layout, and the text they make."""

import collections
import dataclasses
import functools
import itertools
import re
from collections.abc import Iterable

from gram_cnn.core import schemes
from gram_cnn.core.document import Document, Mention, Sentence

MARKERS = ("-DOCSTART-", "###MEDLINE:")
_COMMENT = re.compile(r"# ?[\w.]+( [\w.]+)? = ")
_HEADER = re.compile(r"(?i)(.*\s)?(word|token)s?\s+(.*\s)?(ner|ner_tag|tag|label)s?\s*")
_ENTITY_TAG = re.compile(r"B-(?!([A-Z]{1,4}P|SBAR|PRT|INTJ|LST|cells?)$).+")  # Not a chunk's.
_TWO_WORD_TAG = re.compile(r"[BI]-(?!Cell)[A-Z]\S* \S+")


def cells_of(line: str) -> list[str]:
    """Splits at tabs if there are any, so that a token may hold a space, and else at spaces."""
    line = line.strip(" \t")
    if "\t" not in line:
        return [cell for cell in line.split(" ") if cell] if "  " in line else line.split(" ")
    return [cell.strip(" ") for cell in line.split("\t")] if " " in line else line.split("\t")


@functools.lru_cache(maxsize=4096)
def _is_sure_tag(cell: str) -> bool:
    """Whether a cell is O or a tag with a type. A bare "I" may be the end of "Type I"."""
    return cell == "O" or (len(cell) > 2 and schemes.split_tag(cell) is not None)


def is_comment(line: str) -> bool:
    """Whether a line before a sentence is a comment. A row may have the token "#"."""
    if not line.startswith("#"):
        return False
    rest = cells_of(line)[1:]
    tagged = rest and (schemes.split_tag(rest[-1]) or any(map(_is_sure_tag, rest)))
    return bool(_COMMENT.match(line) or ((len(line.split()) > 2 or len(line) > 8) and not tagged))


def is_header(line: str) -> bool:
    """Whether a line names the columns, as "word pos tag" does."""
    return bool(_HEADER.fullmatch(line[:100]))


def _first_rows(lines: list[str]) -> list[str]:
    rows = [line for line in lines if line.strip() and not line.startswith(MARKERS)]
    return [
        line for n, line in enumerate(rows) if not is_comment(line) and (n or not is_header(line))
    ]


def _commonest(values: Iterable[int], default: int) -> int:
    counts = collections.Counter(values)
    return min(counts, key=lambda value: (-counts[value], value), default=default)


@dataclasses.dataclass(slots=True)
class Rows:
    """The rows of one sentence. `glued` lists the tokens that no space follows."""

    words: list[str] = dataclasses.field(default_factory=list)
    pos: list[str] = dataclasses.field(default_factory=list)
    tags: list[str] = dataclasses.field(default_factory=list)
    glued: list[int] = dataclasses.field(default_factory=list)


@dataclasses.dataclass(frozen=True)
class Layout:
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

    @classmethod
    def of(cls, lines: list[str]) -> "Layout":
        rows = [cells_of(line) for line in _first_rows(lines)]
        spacing = bool(rows) and all(len(row) > 2 and row[-1] in ("+", "-") for row in rows[:50])
        spacing = spacing and all(schemes.split_tag(row[-2]) or len(row) > 3 for row in rows[:50])
        # A row tagged O shows the layout best, as no type with a space can lengthen it.
        lasts = [
            (row, max((n for n, c in enumerate(row) if n and _is_sure_tag(c)), default=0))
            for row in rows
        ]
        plain = [(row, last) for row, last in lasts if last and row[last] == "O"]
        if 4 * len(plain) < len(rows) and 2 * sum(bool(last) for _, last in lasts) < len(rows):
            plain = []
        trailing = _commonest((len(row) - 1 - last for row, last in plain), int(spacing))
        places = [last or len(row) - 1 - trailing for row, last in plain or lasts]
        tag = _commonest(places, 1)
        whole = [row for row in rows if len(row) > tag]
        numbers = [row for row in whole if row[0].isdecimal() and row[1:2] != ["CD"]]
        word = int(tag > 1 and len(numbers) >= 0.9 * len(whole) > 0)
        seconds = [row[word + 1] for row in whole if tag > word + 1]
        # Other tools put offsets, or the gold tag beside the predicted one, in that column.
        others = sum(
            cell.isdigit() or cell == "_" or schemes.split_tag(cell) is not None for cell in seconds
        )
        spacing = spacing and trailing == 1 and any(row[-1] == "+" for row in rows)
        more = any(_ENTITY_TAG.fullmatch(cell) for row in whole for cell in row[word + 1 : tag])
        return cls(word, tag, trailing, spacing, 2 * others < len(seconds), more)

    def regular(self, sentence: str) -> Rows | None:
        """Reads a sentence a column at a time, which is quicker, if no row needs `parse`."""
        separator, other = ("\t", " ") if "\t" in sentence else (" ", "\t")
        cells = sentence.replace("\n", f"{separator}\n{separator}").split(separator)
        step = self.tag + self.trailing + 2
        tags, ends = cells[self.tag :: step], cells[step - 1 :: step]
        aligned = ends == ["\n"] * sentence.count("\n") and len(cells) % step == step - 1
        if other in sentence or not aligned or "" in cells or not all(map(_is_sure_tag, set(tags))):
            return None
        pos = cells[self.word + 1 :: step] if self.has_pos else []
        marks = cells[step - 2 :: step] if self.spacing else ()
        glued = [index for index, mark in enumerate(marks) if mark == "-"]
        return Rows(cells[self.word :: step], pos, tags, glued)

    def parse(self, line: str) -> tuple[str, str | None, str | None, bool]:
        """A row's token, its POS tag and tag if it has them, and whether a space follows."""
        cells, at = cells_of(line), self.tag
        spaced = not self.spacing or cells[-1] != "-"
        if self.trailing and len(cells) > at + 1:
            del cells[max(at + 1, len(cells) - self.trailing) :]
        if len(cells) > at + 1 and "\t" not in line.strip():
            if _is_sure_tag(cells[at]) and cells[at] != "O" and not _is_sure_tag(cells[-1]):
                cells[at:] = [" ".join(cells[at:])]
            else:
                surplus = self.word + len(cells) - at
                cells[self.word : surplus] = [" ".join(cells[self.word : surplus])]
        word = min(self.word, len(cells) - 1)
        tag = cells[-1] if len(cells) > word + 1 and schemes.split_tag(cells[-1]) else None
        pos = cells[word + 1] if self.has_pos and len(cells) > at else None
        return cells[word], pos, tag, spaced


def is_table(lines: list[str]) -> bool:
    """Whether tab-separated rows hold sentences or ids, as a table's do, where tokens should be."""
    rows = [cells_of(line) for line in _first_rows(lines) if "\t" in line.strip()]

    def holds_prose(row: list[str]) -> bool:
        token = int(row[0].isdecimal())  # Only a token may be two words, as "T cell" is.
        cells = [(len(cell.split()), n) for n, cell in enumerate(row) if not _is_sure_tag(cell)]
        return any(words > 1 + (n <= token) for words, n in cells)

    forms = {re.sub(r"\d+$", "0", row[0]) for row in rows}
    distinct = len({row[0] for row in rows}) == len(rows) > 1
    if distinct and len(forms) == 1 and not rows[0][0].isdecimal() and len(rows[0]) > 2:
        return True
    return 2 * sum(map(holds_prose, rows)) > len(rows)


def looks_like_columns(lines: list[str]) -> bool:
    """Tells a column file from prose, whose lines may also end in "B" or "B-cell"."""
    if next((line for line in lines if line.strip()), "").lstrip().startswith(MARKERS):
        return True
    rows = _first_rows(lines)
    if not rows or is_table(lines) or 2 * sum(len(row) > 200 for row in rows) > len(rows):
        return False
    layout = Layout.of(lines)
    width = layout.tag + 1 + layout.trailing
    tagged = {
        index: tag
        for index, line in enumerate(rows)
        if (tag := layout.parse(line)[2]) and (len(cells_of(line)) == width or " " in tag)
    }
    if not tagged or 2 * len(tagged) < len(rows):
        return False
    tags = tagged.values()
    typed = any(map(_is_sure_tag, tags))
    if layout.trailing and not layout.spacing:  # A table may have a column of blood groups.
        return len(tagged) >= 0.9 * len(rows) and any(len(tag) > 2 for tag in tags)
    if all("\t" in rows[index].strip() for index in tagged):
        return True
    if "O" not in tags and any(" " in tag for tag in tags):
        # One row is enough only if it cannot be words, as "diffuse B-cell lymphoma" can.
        return all(map(_TWO_WORD_TAG.fullmatch, tags)) and width <= 4
    sure = len(tagged) > 1 or (layout.spacing or "-X-" in rows[0])
    return sure and typed and (width <= 4 or len(tagged) > 4)


def document_of(identifier: str, sentences: list[Rows], annotated: bool) -> Document:
    """Joins the tokens by spaces, and the sentences by line feeds."""
    document, texts, offset = Document(identifier, ""), [], 0
    for rows in sentences:
        pieces = [f"{word} " for word in rows.words]
        for index in (*rows.glued, -1):
            pieces[index] = rows.words[index]
        texts.append(text := "".join(pieces))
        starts = itertools.accumulate(map(len, pieces), initial=offset)
        tokens = [(at, at + len(word)) for word, at in zip(rows.words, starts, strict=False)]
        pos = rows.pos if len(rows.pos) == len(tokens) else None
        tags = rows.tags if annotated else None
        document.sentences.append(Sentence(offset, tokens[-1][1], tokens, pos, tags))
        for first, last, kind in schemes.decode(tags or ()):
            start, end = tokens[first][0], tokens[last - 1][1]
            document.entities.append(Mention(start, end, text[start - offset : end - offset], kind))
        offset += len(text) + 1
    document.text = "\n".join(texts)
    return document
