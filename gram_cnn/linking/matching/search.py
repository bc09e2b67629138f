"""Finds the names most like a mention, by the share of words that they have in common.

A name is filed under its two most telling words, and is found only by a mention that has them or
words like them. So `autosomal dominant disease` never finds `autosomal dominant Parkinson
disease`, and a search reads a few short lists.
"""

import functools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from gram_cnn.linking.matching.index import Index
from gram_cnn.linking.matching.thesaurus import TELLING, UNKNOWN, Word, shelve
from gram_cnn.linking.names import NEGATION, Words

Gains = Mapping[str, float]  # What a word of the mention earns with each word that it can match.

# A word that only the mention has ("severe gout") costs less than one that only the name has.
_MENTION_SHARE, _NAME_SHARE = 0.35, 0.65
_LEAST_SCORE = 0.45
_MARGIN = 0.25  # Behind the best name.
_MOST_FOUND = 5
_SHORTEST_RESPELLED = 5  # In a shorter word, one letter changes the meaning.
_LEAST_SHARED_TRIGRAMS = 0.62
_MOST_RESPELLINGS = 6
_CONTRAST = re.compile(r"hyper|hypo|macro|micro|brady|tachy|inter|intra|extra|non|anti")


class Likeness(NamedTuple):
    """How a name compares with a mention.

    Attributes:
        score: Up to 1.
        name: Its sorted words.
        missing: The mention's words that the name lacks, with their weights.
        spare: The name's words that the mention lacks, with their weights.
        swapped: How many of its words are only like the mention's.
    """

    score: float
    name: str
    missing: dict[str, float]
    spare: dict[str, float]
    swapped: int


class NameSearch:
    """Scores names by shared words. Rare words weigh more, and a word like another counts in part.

    Args:
        more: Names to search besides those of the index.
    """

    def __init__(self, index: Index, more: Iterable[Words]) -> None:
        self._index = index
        self._unknown = index.word(UNKNOWN) or Word(1.0, {}, {})
        self._word = functools.lru_cache(maxsize=1 << 13)(self._read_word)
        self._gains = functools.lru_cache(maxsize=1 << 12)(self._find_gains)
        self._more_shelves = shelve(more, self._weight)

    def nearest(self, words: Words) -> list[Likeness]:
        """Returns the few names most like these words, best first."""
        gains = {word: self._gains(word) for word in words}
        mention_weight = _MENTION_SHARE * sum(map(self._weight, gains))
        found: dict[str, Likeness] = {}
        least = _LEAST_SCORE
        estimates = sorted(self._estimates(gains, mention_weight), reverse=True)
        for estimate, name, total_weight in estimates[: 2 * _MOST_FOUND]:
            if estimate < least:
                break
            likeness = self._compare(gains, name, total_weight)
            if likeness.score >= least and not self._contradicts(name, likeness):
                found[likeness.name] = likeness
                least = max(least, likeness.score - _MARGIN)
        close = [likeness for likeness in found.values() if likeness.score >= least]
        return sorted(close, key=lambda likeness: -likeness.score)[:_MOST_FOUND]

    def _estimates(
        self, gains: dict[str, Gains], mention_weight: float
    ) -> Iterator[tuple[float, list[str], float]]:
        """Yields an upper bound of each likely name's score, its words, and both sides' weight.

        It is quicker than `_compare`, as it lets one word of the mention match several.
        """
        earnings = {other: gain for options in gains.values() for other, gain in options.items()}
        earnings |= {word: options[word] for word, options in gains.items()}
        seconds = {"", *earnings}
        for first in earnings:
            for shelf in (self._word(first).shelf, self._more_shelves.get(first, {})):
                for second in shelf.keys() & seconds:
                    for line in shelf[second].splitlines():
                        name = line.split()
                        total_weight = mention_weight + _NAME_SHARE * float(name.pop())
                        earned = sum([earnings[word] for word in name if word in earnings])
                        if earned >= _LEAST_SCORE * total_weight:
                            yield earned / total_weight, name, total_weight

    def _compare(self, gains: dict[str, Gains], name: list[str], total_weight: float) -> Likeness:
        """Pairs the mention's words with a name's, equal words first."""
        spare = {word: self._weight(word) for word in name if word not in gains}
        missing = {}
        earned, swapped = 0.0, 0
        for word, options in gains.items():
            if word in name:
                earned += options[word]
            elif alike := [other for other in spare if other in options]:
                other = max(alike, key=options.__getitem__)
                earned += options[other]
                swapped += 1
                del spare[other]
            else:
                missing[word] = self._weight(word)
        return Likeness(min(earned / total_weight, 1.0), " ".join(name), missing, spare, swapped)

    def _contradicts(self, name: Sequence[str], likeness: Likeness) -> bool:
        """Whether the name says something telling that the mention does not, or its opposite."""
        missing, spare = likeness.missing, likeness.spare
        if not spare:
            return False
        says_more = max(spare.values()) >= TELLING * max(map(self._weight, name))
        negates = any(word.startswith(NEGATION) or NEGATION + word in missing for word in spare)
        has_other_number = any(map(is_number, missing)) and any(map(is_number, spare))
        return says_more or negates or has_other_number

    def _read_word(self, word: str) -> Word:
        return self._index.word(word) or self._unknown

    def _weight(self, word: str) -> float:
        return self._word(word).weight

    def _find_gains(self, word: str) -> Gains:
        alike = dict(self._word(word).swaps)
        for other, likeness in self._respellings(word):
            alike[other] = max(alike.get(other, 0), likeness)
        alike[word] = 1.0
        own_weight = _MENTION_SHARE * self._weight(word)
        contrasts = _CONTRAST.findall(word)
        return {
            other: likeness * (own_weight + _NAME_SHARE * self._weight(other))
            for other, likeness in alike.items()
            if _CONTRAST.findall(other) == contrasts
        }

    def _respellings(self, word: str) -> list[tuple[str, float]]:
        """Returns the words that are spelled much like this one, each with its likeness."""
        if len(word) < _SHORTEST_RESPELLED or not word.isalpha():
            return []
        others = set(self._index.words_starting(word[: max(4, len(word) - 5)]))
        if self._word(word) is self._unknown:
            # Its second or third letter may be wrong, but not its first: redness is no tiredness.
            same_end = self._index.words_ending(word[3:])
            others.update(other for other in same_end if other[0] == word[0])
        ours = _trigrams(word)
        shares = []
        for other in others:
            if len(other) >= _SHORTEST_RESPELLED and abs(len(other) - len(word)) < 6:
                theirs = _trigrams(other)
                shares.append((2 * len(ours & theirs) / (len(ours) + len(theirs)), other))
        return [
            (other, 0.2 + 0.75 * share)
            for share, other in sorted(shares, reverse=True)[:_MOST_RESPELLINGS]
            if share >= _LEAST_SHARED_TRIGRAMS
        ]


def is_number(word: str) -> bool:
    """Whether a word tells the members of a series apart, as in `hepatitis B`."""
    return len(word) == 1 or word[-1].isdigit()


def _trigrams(word: str) -> set[str]:
    padded = f"  {word} "
    return {padded[i : i + 3] for i in range(len(word) + 1)}
