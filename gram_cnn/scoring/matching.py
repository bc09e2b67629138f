"""Decides which mentions of one document are right."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence

from gram_cnn.core.document import Document, Mention, Span

Key = tuple[int, int, tuple[Span, ...], str]


@dataclasses.dataclass(slots=True)
class Match:
    """One gold document's outcome.

    Attributes:
        found: Each gold mention that was found, with the prediction that found it.
        missed: The other gold mentions.
        false: The predictions that are wrong.
    """

    document: Document
    found: list[tuple[Mention, Mention]]
    missed: list[Mention]
    false: list[Mention]


def trimmed(document: Document) -> Document:
    """The document without the white space that annotators catch at the ends of mentions."""
    text = document.text

    def span(start: int, end: int) -> Span:
        inside = text[start:end]
        if not inside.strip():
            return start, end
        return end - len(inside.lstrip()), start + len(inside.rstrip())

    def trim(m: Mention) -> Mention:
        (start, end), parts = span(m.start, m.end), tuple(span(*part) for part in m.fragments)
        return dataclasses.replace(m, start=start, end=end, text=m.text.strip(), fragments=parts)

    if all(not m.fragments and span(m.start, m.end) == (m.start, m.end) for m in document.entities):
        return document
    return dataclasses.replace(document, entities=list(map(trim, document.entities)))


def distinct(mentions: Iterable[Mention], ignore_types: bool) -> dict[Key, Mention]:
    """Indexes mentions by what must agree in an exact match. Of repeats, the first is kept."""
    index: dict[Key, Mention] = {}
    for m in mentions:
        index.setdefault((m.start, m.end, m.fragments, "" if ignore_types else m.type), m)
    return index


def match_exactly(document: Document, predicted: list[Mention], ignore_types: bool) -> Match:
    """A prediction is right if a gold mention has its span and type. Repeats count once."""
    gold, guesses = distinct(document.entities, ignore_types), distinct(predicted, ignore_types)
    return Match(
        document,
        found=[(mention, guesses[key]) for key, mention in gold.items() if key in guesses],
        missed=[mention for key, mention in gold.items() if key not in guesses],
        false=[mention for key, mention in guesses.items() if key not in gold],
    )


def match_bc2gm(document: Document, predicted: list[Mention], alternatives: list[Mention]) -> Match:
    """The rule of BioCreative II's script, which has no types and counts every repeat.

    A gold mention is found if it is predicted exactly, or an alternative that overlaps it is.
    A prediction is false only if it equals no gold mention and no alternative.
    """
    gold = document.entities
    allowed = {(m.start, m.end) for m in alternatives}
    accepted = [m for m in predicted if (m.start, m.end) in allowed]
    finders = {i: accepted[j] for i, j in overlaps(gold, accepted)}
    by_span = {(m.start, m.end): m for m in predicted}
    match = Match(document, [], [], [])
    for index, mention in enumerate(gold):
        allowed.add((mention.start, mention.end))
        if finder := by_span.get((mention.start, mention.end), finders.get(index)):
            match.found.append((mention, finder))
        else:
            match.missed.append(mention)
    match.false = [m for m in predicted if (m.start, m.end) not in allowed]
    return match


def overlaps(first: Sequence[Mention], second: Sequence[Mention]) -> Iterator[tuple[int, int]]:
    """Yields (i, j) wherever first[i] overlaps second[j], in one sweep over the text."""
    if not (first and second):
        return
    starts = [(m.start, False, i) for i, m in enumerate(first)]
    starts += [(m.start, True, j) for j, m in enumerate(second)]
    open_first: list[int] = []
    open_second: list[int] = []
    for start, in_second, index in sorted(starts):
        if in_second:
            open_first = [i for i in open_first if first[i].end > start]
            yield from ((i, index) for i in open_first)
            open_second.append(index)
        else:
            open_second = [j for j in open_second if second[j].end > start]
            yield from ((index, j) for j in open_second)
            open_first.append(index)
