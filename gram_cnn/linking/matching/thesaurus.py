"""Learns from a vocabulary's own synonyms which words matter, and which stand in for which."""

import collections
import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from gram_cnn.linking.names import Words

UNKNOWN = ""  # Stands for every word that the vocabulary lacks.
TELLING = 0.7  # A word is telling if it has this share of the greatest weight in its name.

# Names that share their most telling word, by their second telling word or else by "". Each name
# is a line of its words and their total weight, as text is quick to load.
Shelf = dict[str, str]

_FEWEST_CONCEPTS = 3  # That must swap two words before they count as alike.
_HALFWAY_SHARE = 0.03  # Words swapped in this share of their concepts are half alike.
_LEAST_LIKENESS = 0.3
_MOST_SWAPS = 8
_MOST_NAMES = 200  # Of one concept, to learn from.
_UNSEEN_NAMES = 1000  # Keeps every word of a short list from looking common.
# A short list cannot show that these say little.
_EMPTY_WORDS = dict.fromkeys(["disease", "disorder", "syndrome", "mellitus"], 0.5)


class Word(NamedTuple):
    """What a vocabulary shows of a word.

    Attributes:
        weight: More for a rare word, and less for one that synonyms leave out, as `familial`.
        swaps: The words that stand in for it, as `tumor` for `neoplasm`, with a likeness up to 1.
        shelf: The names whose most telling word it is.
    """

    weight: float
    swaps: dict[str, float]
    shelf: Shelf


def learn(groups: Sequence[Sequence[Words]]) -> dict[str, Word]:
    """Describes every word, given the distinct names of each concept."""
    names = dict.fromkeys(itertools.chain.from_iterable(groups))
    in_names = collections.Counter(word for name in names for word in set(name))
    in_concepts: collections.Counter[str] = collections.Counter()
    omitted: collections.Counter[str] = collections.Counter()
    swapped: collections.Counter[tuple[str, str]] = collections.Counter()
    for group in (group for group in groups if len(group) > 1):
        fillers = collections.defaultdict(list)  # The words that complete each name with a gap.
        for name in group[:_MOST_NAMES]:
            for place, word in enumerate(name):
                if len(word) > 3:
                    fillers[name[:place] + name[place + 1 :]].append(word)
        in_concepts.update(set().union(*fillers.values()))
        omitted.update({word for name in group for word in fillers.get(name, ())})
        choices = (words for rest, words in fillers.items() if rest and len(words) > 1)
        swapped.update({pair for words in choices for pair in itertools.permutations(words, 2)})

    words = {}
    for word, count in [(UNKNOWN, 1), *sorted(in_names.items())]:
        kept = 1 - omitted[word] / (in_concepts[word] + _FEWEST_CONCEPTS)
        rarity = math.log1p((len(names) + _UNSEEN_NAMES) / count)
        words[word] = Word(round(rarity * min(kept, _EMPTY_WORDS.get(word, 1)), 2), {}, {})
    for (word, other), count in sorted(swapped.items(), key=lambda pair: (-pair[1], pair[0])):
        if count >= _FEWEST_CONCEPTS and len(words[word].swaps) < _MOST_SWAPS:
            share = count / math.sqrt(in_concepts[word] * in_concepts[other])
            if (likeness := share / (share + _HALFWAY_SHARE)) >= _LEAST_LIKENESS:
                words[word].swaps[other] = round(likeness, 2)
    for word, shelf in shelve(names, lambda word: words[word].weight).items():
        words[word].shelf.update(shelf)
    return words


def shelve(names: Iterable[Words], weight: Callable[[str], float]) -> dict[str, Shelf]:
    """Files each name under its most telling word, and then under the next if it has another."""
    lines = collections.defaultdict(list)
    for name in names:
        ranked = sorted({(weight(word), word) for word in name}, reverse=True)
        (most, first), (next_most, second) = [*ranked, (0.0, "")][:2]
        place = first, second if next_most >= TELLING * most else ""
        lines[place].append(f"{' '.join(name)} {sum(each for each, _ in ranked):.2f}\n")
    shelves: dict[str, Shelf] = collections.defaultdict(dict)
    for (first, second), filed in lines.items():
        shelves[first][second] = "".join(filed)
    return shelves
