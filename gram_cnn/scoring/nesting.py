"""Scores the mentions that lie inside longer ones apart from the rest."""

from gram_cnn.core.document import Mention, Span
from gram_cnn.scoring.counts import Counts
from gram_cnn.scoring.scorers import Scores


def by_depth(scores: Scores) -> dict[str, Counts]:
    """Returns the "outer" and the "inner" counts, which add up to the whole.

    A gold mention is inner if a longer gold mention holds it, and a false prediction if a longer
    prediction does.
    """
    outer, inner = Counts(), Counts()
    for match in scores.matches:
        found = [gold for gold, _ in match.found]
        right = [guess for _, guess in match.found]
        inner_gold = _inner_spans(found + match.missed)
        inner_guesses = _inner_spans(right + match.false)
        for m in found:
            (inner if (m.start, m.end) in inner_gold else outer).tp += 1
        for m in match.missed:
            (inner if (m.start, m.end) in inner_gold else outer).fn += 1
        for m in match.false:
            (inner if (m.start, m.end) in inner_guesses else outer).fp += 1
    return {"outer": outer, "inner": inner}


def _inner_spans(mentions: list[Mention]) -> set[Span]:
    spans = {(m.start, m.end) for m in mentions}
    inner = set()
    reached = -1
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if end <= reached:
            inner.add((start, end))
        reached = max(reached, end)
    return inner
