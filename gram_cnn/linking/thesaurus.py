"""Learns from a vocabulary's own synonyms which words matter, and which stand in for which."""

import collections
import functools
import itertools
import math
import re
from collections.abc import Iterable, Sequence

import numpy as np

from gram_cnn.linking.names import Words
from gram_cnn.linking.postings import Postings

_FEWEST_CONCEPTS = 3  # That must swap two words before they count as alike.
_HALFWAY_SHARE = 0.03  # Words swapped in this share of their concepts are half alike.
_LEAST_LIKENESS = 0.3
_SHORTEST_RESPELLED = 5  # In a shorter word, one letter changes the meaning.
_LEAST_SHARED_TRIGRAMS = 0.62
_MOST_RESPELLINGS = 6
_MOST_NAMES = 200  # Of one concept, to learn from.
_CONTRAST = re.compile(r"hyper|hypo|macro|micro|brady|tachy|inter|intra|extra|non|anti")


def _trigrams(word: str) -> list[str]:
    padded = f"  {word} "
    return list(dict.fromkeys(padded[i : i + 3] for i in range(len(word) + 1)))


class Thesaurus:
    """Knows that `tumor` is like `neoplasm` and `deficient` like `deficiency`.

    Args:
        words: Every word of the vocabulary.
        groups: The distinct names of each concept.
    """

    def __init__(self, words: Iterable[str], groups: Iterable[Sequence[Words]]) -> None:
        self._spelled = [w for w in words if len(w) >= _SHORTEST_RESPELLED and w.isalpha()]
        self._by_trigram = Postings(map(_trigrams, self._spelled))
        self._concepts: collections.Counter[str] = collections.Counter()
        self._omitted: collections.Counter[str] = collections.Counter()
        swapped: collections.Counter[tuple[str, str]] = collections.Counter()
        for names in groups:
            if len(names) < 2:
                continue
            fillers = collections.defaultdict(list)
            for name in names[:_MOST_NAMES]:
                for place, word in enumerate(name):
                    if len(word) > 3:
                        fillers[name[:place] + name[place + 1 :]].append(word)
            self._concepts.update(set().union(*fillers.values()))
            self._omitted.update({word for name in names for word in fillers.get(name, ())})
            slots = (choice for rest, choice in fillers.items() if rest and len(choice) > 1)
            swapped.update({pair for slot in slots for pair in itertools.permutations(slot, 2)})

        self._swaps: dict[str, dict[str, float]] = {}
        for (word, other), count in swapped.items():
            if count >= _FEWEST_CONCEPTS:
                share = count / math.sqrt(self._concepts[word] * self._concepts[other])
                if (likeness := share / (share + _HALFWAY_SHARE)) >= _LEAST_LIKENESS:
                    self._swaps.setdefault(word, {})[other] = likeness
        self.alike = functools.lru_cache(maxsize=1 << 15)(self._alike)

    def importance(self, word: str) -> float:
        """Is 1, or less for a word that concepts' other names leave out, such as `familial`."""
        return 1 - self._omitted[word] / (self._concepts[word] + _FEWEST_CONCEPTS)

    def _alike(self, word: str) -> dict[str, float]:
        """Maps the word, and words that can stand in for it, to a likeness from 0 to 1."""
        alike = dict(self._swaps.get(word, {}))
        if len(word) >= _SHORTEST_RESPELLED:
            grams = _trigrams(word)
            holders = np.concatenate([self._by_trigram.holding(gram) for gram in grams])
            rows, shared = np.unique(holders, return_counts=True)
            dice = 2 * shared / (len(grams) + self._by_trigram.sizes[rows])
            close = np.flatnonzero(dice >= _LEAST_SHARED_TRIGRAMS)
            for place in close[np.argsort(-dice[close], kind="stable")[:_MOST_RESPELLINGS]]:
                other = self._spelled[rows[place]]
                if _CONTRAST.findall(word) == _CONTRAST.findall(other):
                    alike[other] = max(alike.get(other, 0), 0.2 + 0.75 * float(dice[place]))
        alike[word] = 1.0
        return alike
