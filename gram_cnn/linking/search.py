"""Finds the names most like a mention."""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from gram_cnn.linking.names import Words
from gram_cnn.linking.postings import Postings
from gram_cnn.linking.thesaurus import Thesaurus

# A word that only the mention has ("severe gout") costs less than one that only the name has.
_MENTION_SHARE = 0.35
_BOTH_DIFFER = 0.85  # "lung cancer" for "skin cancer"
_NUMBERS_DIFFER = 0.6  # "hepatitis B" for "hepatitis C"
_SHORTLIST = 128
_UNSEEN_NAMES = 1000  # Keeps every word of a short list from looking common.


def _is_number(word: str) -> bool:
    return len(word) == 1 or word[-1].isdigit()


class NameSearch:
    """Scores names by the share of words that they have in common with a mention.

    Rare words weigh more, and a word may be matched in part by one like it.

    Args:
        names: Distinct names.
        groups: The distinct names of each concept.
    """

    def __init__(self, names: list[Words], groups: Iterable[Sequence[Words]]) -> None:
        self._names = names
        self._by_word = by_word = Postings(map(dict.fromkeys, names))
        self._thesaurus = Thesaurus(by_word.numbers, groups)
        weights = np.log1p((len(names) + _UNSEEN_NAMES) / by_word.counts)
        weights *= [self._thesaurus.importance(word) for word in by_word.numbers]
        self._weights = dict(zip(by_word.numbers, weights.tolist(), strict=True))
        self._rarest = math.log1p(len(names) + _UNSEEN_NAMES)
        totals = np.bincount(by_word.rows, np.repeat(weights, by_word.counts), len(names))
        self._totals = (1 - _MENTION_SHARE) * totals

    def nearest(self, words: Words, least: float) -> Iterator[tuple[Words, float, float]]:
        """Yields the few names most like `words`, roughly best first.

        Each comes with its score, from `least` to 1, and a ceiling on the scores still to come.
        """
        total = 0.0
        gains: dict[str, dict[str, float]] = {}  # What each word earns from each of its matches.
        for word in dict.fromkeys(words):
            weight = _MENTION_SHARE * self._weights.get(word, self._rarest)
            total += weight
            gains[word] = {
                other: likeness * (weight + (1 - _MENTION_SHARE) * self._weights[other])
                for other, likeness in self._thesaurus.alike(word).items()
                if other in self._weights
            }
        matches = [match for options in gains.values() for match in options.items()]
        if not matches:
            return

        # A ceiling may count a word twice and knows no penalty, so names are then scored singly.
        holders = [self._by_word.holding(other) for other, _ in matches]
        rows = np.concatenate(holders)
        earned = np.array([gain for _, gain in matches]).repeat(list(map(len, holders)))
        ceilings = np.bincount(rows, earned)[rows] / (total + self._totals[rows])
        (places,) = (ceilings >= least).nonzero()
        places = places[(-ceilings[places]).argsort(kind="stable")[:_SHORTLIST]]
        for row, ceiling in dict(
            zip(rows[places].tolist(), ceilings[places].tolist(), strict=True)
        ).items():
            score = _earned(gains, self._names[row]) / (total + self._totals.item(row))
            if score >= least:
                yield self._names[row], score, ceiling


def _earned(gains: dict[str, dict[str, float]], name: Words) -> float:
    """Pairs a mention's words with a name's, equal words first, and adds up what they earn."""
    spare = [word for word in name if word not in gains]
    missing = []
    earned = 0.0
    for word, options in gains.items():
        if word in name:
            earned += options[word]
        elif alike := [other for other in spare if other in options]:
            other = max(alike, key=options.__getitem__)
            earned += options[other]
            spare = [left for left in spare if left != other]
        else:
            missing.append(word)
    if not (missing and spare):
        return earned
    numbers_differ = any(map(_is_number, missing)) and any(map(_is_number, spare))
    return earned * (_NUMBERS_DIFFER if numbers_differ else _BOTH_DIFFER)
