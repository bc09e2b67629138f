"""Sorts errors into the kinds that the GRAM-CNN paper describes."""

import collections
import dataclasses
from collections.abc import Iterator

from gram_cnn.core.document import Document, Mention, Span
from gram_cnn.scoring.matching import Match, overlaps
from gram_cnn.scoring.scorers import Scores

KINDS = {
    "missed": "Missed mention",
    "wrong_type": "Wrong type",
    "wrong_boundary": "Wrong boundary",
    "split": "Mention cut in pieces",
    "inside_longer": "Mention inside a longer prediction",
    "joined": "Consecutive mentions joined",
    "spurious": "Spurious prediction",
}
WRONG_CONCEPT = "Wrong concept"


@dataclasses.dataclass(slots=True)
class Mistake:
    """A missed gold mention with the false predictions that overlap it, or one false prediction."""

    match: Match = dataclasses.field(repr=False)
    gold: Mention | None
    predicted: list[Mention]

    @property
    def document(self) -> Document:
        return self.match.document

    @property
    def span(self) -> Span:
        """The stretch of text that holds all the mentions involved."""
        mentions = [self.gold, *self.predicted] if self.gold else self.predicted
        return min(m.start for m in mentions), max(m.end for m in mentions)


def analyse(scores: Scores) -> dict[str, list[Mistake]]:
    """Lists the errors of each kind. Each false negative is in one kind other than "spurious"."""
    mistakes: dict[str, list[Mistake]] = {kind: [] for kind in KINDS}
    for match in scores.matches:
        for kind, mistake in _classify(match):
            mistakes[kind].append(mistake)
    return mistakes


def _classify(match: Match) -> Iterator[tuple[str, Mistake]]:
    attempts = collections.defaultdict(list)
    covered = collections.Counter[int]()
    for i, j in overlaps(match.missed, match.false):
        attempts[i].append(j)
        covered[j] += 1
    for i, gold in enumerate(match.missed):
        guesses = [match.false[j] for j in attempts[i]]
        kind = _kind(gold, guesses, any(covered[j] > 1 for j in attempts[i]))
        yield kind, Mistake(match, gold, guesses)
    for j, guess in enumerate(match.false):
        if not covered[j]:
            yield "spurious", Mistake(match, None, [guess])


def _kind(gold: Mention, guesses: list[Mention], joined: bool) -> str:
    if not guesses:
        return "missed"
    if any(
        (m.start, m.end, m.fragments) == (gold.start, gold.end, gold.fragments) for m in guesses
    ):
        return "wrong_type"
    if min(m.end for m in guesses) <= max(m.start for m in guesses):
        return "split"
    if joined:
        return "joined"
    if any(m.start <= gold.start and gold.end <= m.end for m in guesses):
        return "inside_longer"
    return "wrong_boundary"
