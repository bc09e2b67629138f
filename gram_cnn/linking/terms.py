"""A user's own terms, which add, retype or forbid mentions whatever the model found."""

import bisect
import functools
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from gram_cnn.core.document import Document, Mention
from gram_cnn.core.errors import InputError
from gram_cnn.files import delimited
from gram_cnn.formats.literature.sections import outside_untagged
from gram_cnn.text.folding import fold

NEVER = "-"
MAX_BYTES = 50_000_000
MAX_TERM = 300  # Characters.
_SHORT = 5  # Up to this length, a term with a capital may be an ordinary word in another case.
_COLUMNS = ("term", "type", "id")
_OTHER_HEADINGS = {"name": "term", "text": "term", "concept_id": "id", "concept id": "id"}
_TOKEN = re.compile(r"[^\W_]+|\n\s*\n|[^\s\u2010-\u2015-]")  # A hyphen counts as a space.
_TYPE = re.compile(r"-|[^\W\d_][\w -]*")


class _Term(NamedTuple):
    type: str
    id: str | None


@functools.lru_cache(maxsize=100_000)
def _spelled(token: str) -> str:
    """Spells a token as part of a key. Greek letters equal their names."""
    return fold(token) + " "


def _headings(cells: list[str]) -> list[str]:
    """Returns the names of the columns if these cells are a header, and else nothing."""
    names = [_OTHER_HEADINGS.get(cell.lower(), cell.lower()) for cell in cells]
    return names if "term" in names and "type" in names else []


def _rows(path: Path) -> Iterator[tuple[int, str, _Term]]:
    """Yields each term with its line."""
    columns: Sequence[str] = _COLUMNS
    for line, cells in delimited.read(path, is_header=_headings, max_bytes=MAX_BYTES):
        if header := _headings(cells):
            columns = header
            continue
        row = dict(zip(columns, cells, strict=False))
        term, type_name = row.get("term", ""), fold(row.get("type", ""))
        if any(cells[len(columns) :]) or not _TYPE.fullmatch(type_name):
            problem = "expected term,type,id, with the type - for a term that is never a mention."
            raise InputError(str(path), line, f"{problem} A term with a comma needs quotes.")
        if len(term) > MAX_TERM or not re.search(r"[^\W_]", term):
            raise InputError(str(path), line, f"expected a term of 1 to {MAX_TERM} characters.")
        yield line, term, _Term(type_name, row.get("id") or None)


class Terms:
    """The terms of some files.

    Args:
        known_types: The model's types. A term's type that differs only in case is spelled so.

    Attributes:
        types: Those of the mentions that the terms add.
    """

    def __init__(self, paths: Sequence[Path], known_types: Iterable[str] = ()) -> None:
        self._as_written: dict[str, _Term] = {}
        self._in_any_case: dict[str, _Term] = {}
        self._openings: set[str] = set()
        spellings = {name.lower(): name for name in known_types}
        for path in paths:
            for line, text, term in _rows(path):
                term = term._replace(type=spellings.setdefault(term.type.lower(), term.type))
                if self._add(text, term) != term:
                    raise InputError(str(path), line, f"{text!r} already has another type or id.")
        if not self._as_written:
            raise InputError(", ".join(map(str, paths)), None, "there are no terms.")
        self.types = {term.type for term in self._as_written.values()} - {NEVER}

    def _add(self, text: str, term: _Term) -> _Term:
        """Adds a term, and returns what its text now stands for. The first entry stays."""
        key = ""
        for token in _TOKEN.findall(text):
            key += _spelled(token)
            self._openings.add(key.lower())
        if len(text) > _SHORT or text.islower():
            self._in_any_case.setdefault(key.lower(), term)
        return self._as_written.setdefault(key, term)

    def _find(self, text: str, start: int, end: int) -> Iterator[Mention]:
        """Yields the longest term at each place, from left to right and never overlapping."""
        tokens, reached = list(_TOKEN.finditer(text, start, end)), start
        for first, opening in enumerate(tokens):
            if opening.start() < reached:
                continue
            key, longest = "", None
            for last in range(first, len(tokens)):
                key += _spelled(tokens[last][0])
                if key.lower() not in self._openings:
                    break
                if term := self._as_written.get(key) or self._in_any_case.get(key.lower()):
                    longest, reached = term, tokens[last].end()
            if longest:
                written = text[opening.start() : reached]
                yield Mention(opening.start(), reached, written, longest.type, 1.0, longest.id)

    def apply(self, document: Document) -> Document:
        """Changes the document's mentions, and returns it.

        A term replaces the mentions that it overlaps, unless one of them is longer and holds it.
        """
        passages = [(p.start, p.end) for p in document.passages] or [(0, len(document.text))]
        found = [term for span in passages for term in self._find(document.text, *span)]
        terms = outside_untagged(document, found)
        starts, ends = [term.start for term in terms], [term.end for term in terms]

        def overlapped(mention: Mention) -> range:
            return range(
                bisect.bisect(ends, mention.start), bisect.bisect_left(starts, mention.end)
            )

        overruled = {n for m in document.entities for n in overlapped(m) if _holds(m, terms[n])}
        kept = [m for m in document.entities if overruled.issuperset(overlapped(m))]
        added = [t for n, t in enumerate(terms) if n not in overruled and t.type != NEVER]
        document.entities = sorted(kept + added, key=lambda mention: (mention.start, -mention.end))
        return document


def _holds(outer: Mention, inner: Mention) -> bool:
    is_longer = outer.end - outer.start > inner.end - inner.start
    return is_longer and outer.start <= inner.start and inner.end <= outer.end
