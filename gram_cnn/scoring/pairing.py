"""Finds each gold document's predictions, with offsets into the gold text."""

import bisect
import collections
import dataclasses
import itertools
import re
from collections.abc import Sequence

from gram_cnn.core.document import Document, Mention, Span
from gram_cnn.core.errors import GramCnnError

_WORD = re.compile(r"\S+")


@dataclasses.dataclass
class Pairing:
    """The other side's mentions, laid on the gold documents.

    Attributes:
        mentions: One list for each gold document.
        missing: The ids of gold documents that the other side lacks.
        extra: The ids of the other side's documents that gold lacks.
    """

    mentions: list[list[Mention]]
    missing: list[str] = dataclasses.field(default_factory=list)
    extra: list[str] = dataclasses.field(default_factory=list)


def pair(gold: Sequence[Document], other: Sequence[Document]) -> Pairing:
    """Pairs documents by id, and those of one id in order of occurrence.

    Texts may differ in white space. When both sides are the same text from start to end, ids and
    document boundaries do not matter: two column files need not have the same document markers.
    """
    waiting = collections.defaultdict[str, collections.deque[Document]](collections.deque)
    for document in other:
        waiting[document.id].append(document)
    partners = [waiting[g.id].popleft() if waiting[g.id] else None for g in gold]
    pairs = list(zip(gold, partners, strict=True))
    missing = [g.id for g, p in pairs if p is None]
    extra = [document.id for queue in waiting.values() for document in queue]
    differing = next(((g, p) for g, p in pairs if p and not _same_text([g], [p])), None)
    if (missing or extra or differing) and other and _same_text(gold, other):
        return Pairing(_project(other, gold))
    if differing:
        raise GramCnnError(_describe_difference(*differing))
    if gold and other and not any(partners):
        raise GramCnnError(
            "gold and predictions have no document in common: the texts differ, and so do the "
            f"ids, which start with {gold[0].id!r} in gold and {other[0].id!r} in the predictions."
        )
    return Pairing([_on_text_of(g, p) if p else [] for g, p in pairs], missing, extra)


def _same_text(first: Sequence[Document], second: Sequence[Document]) -> bool:
    if len(first) == len(second) == 1 and first[0].text == second[0].text:
        return True
    return "".join(map(_squeeze, first)) == "".join(map(_squeeze, second))


def _squeeze(document: Document) -> str:
    return "".join(document.text.split())


def _describe_difference(gold: Document, other: Document) -> str:
    columns = itertools.zip_longest(_squeeze(gold), _squeeze(other))
    agreed = next(rank for rank, (a, b) in enumerate(columns) if a != b)
    excerpts = []
    for document in (gold, other):
        place = _Ruler(document.text).offset(agreed)
        excerpts.append(document.text[max(place - 30, 0) : place + 30])
    return (
        f"document {gold.id!r} has another text in the predictions, so its offsets cannot be "
        f"compared. Gold has {excerpts[0]!r} where the predictions have {excerpts[1]!r}."
    )


def _on_text_of(gold: Document, other: Document) -> list[Mention]:
    return other.entities if gold.text == other.text else _project([other], [gold])[0]


class _Ruler:
    """Converts between offsets and ranks, which count only what is not white space."""

    def __init__(self, text: str) -> None:
        self._starts = [0, *(word.start() for word in _WORD.finditer(text))]
        self._ranks = [0, 0, *itertools.accumulate(map(len, text.split()))]

    def rank(self, offset: int) -> int:
        word = bisect.bisect_right(self._starts, offset) - 1
        return min(self._ranks[word] + offset - self._starts[word], self._ranks[word + 1])

    def offset(self, rank: int) -> int:
        word = bisect.bisect_right(self._ranks, rank, hi=len(self._starts)) - 1
        return self._starts[word] + rank - self._ranks[word]


def _project(source: Sequence[Document], target: Sequence[Document]) -> list[list[Mention]]:
    """Moves mentions to documents that hold the same text, spaced or divided in another way."""
    old, new = (_Ruler(" ".join(d.text for d in side)) for side in (source, target))
    old_bases, new_bases = (
        [0, *itertools.accumulate(len(d.text) + 1 for d in side[:-1])] for side in (source, target)
    )

    def move(span: Span, base: int, new_base: int = 0) -> Span:
        first, last = old.rank(base + span[0]), old.rank(base + span[1]) - 1
        return new.offset(first) - new_base, new.offset(max(first, last)) + 1 - new_base

    moved: list[list[Mention]] = [[] for _ in target]
    for document, base in zip(source, old_bases, strict=True):
        for mention in document.entities:
            start, end = move((mention.start, mention.end), base)
            index = bisect.bisect_right(new_bases, start) - 1
            shift = new_bases[index]
            parts = tuple(move(part, base, shift) for part in mention.fragments)
            moved[index].append(
                dataclasses.replace(mention, start=start - shift, end=end - shift, fragments=parts)
            )
    return moved
