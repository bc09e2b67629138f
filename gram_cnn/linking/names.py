"""Reduces a name to the words that carry its meaning, and takes coordinated names apart."""

import functools
import re

from gram_cnn.text.folding import fold

Words = tuple[str, ...]

_WORD = re.compile(
    r"\b[^\W\d_]\d+|\b(?:iii?|iv)(?=[a-e]\b)|[^\W\d_]+|\d+"
)  # C7 is one word; IIb two.
_POSSESSIVE = re.compile(r"'[sS]\b")
_SMALL_WORDS = frozenset(["of", "the", "and", "or", "in", "with", "to", "for", "type", "included"])
_NUMBERS = {
    word: str(number)
    for words in (
        "i ii iii iv v vi vii viii ix - xi xii xiii",
        "first second third fourth fifth sixth seventh eighth ninth",
    )
    for number, word in enumerate(words.split(), 1)
}
_BRITISH = re.compile(r"[ao](?=e[a-z]{3})|(?<=[a-z]{3}o)u(?=r)")
_PLURAL = re.compile(r"(?<=[a-z]{2}[^sui])s$")
_CONJUNCTION = re.compile(r" and | or |/")
_COORDINATOR = re.compile(r",? (?:and ?/ ?or|and|or) |, | ?/ ?")
_MOST_PARTS = 8


@functools.lru_cache(maxsize=1 << 16)
def _stem(word: str) -> str:
    if word in _NUMBERS:
        return _NUMBERS[word]
    if len(word) > 4 and word.endswith("ies"):
        word = word[:-3] + "y"
    return _BRITISH.sub("", _PLURAL.sub("", word))


def plain(name: str) -> str:
    """Spells a name in ASCII where it can be, with single spaces."""
    return fold(" ".join(name.split()))


def words_of(name: str) -> Words:
    """Returns a name's words, sorted, without case, plurals, small words or Roman numerals.

    >>> words_of("Type II Tumours of the Kidney") == words_of("kidney tumor, 2")
    True
    """
    name = plain(name)
    if "'" in name:
        name = _POSSESSIVE.sub("", name)
    if name.isupper() and len(name) < 6 and name.isalpha():
        return (name.lower(),)  # The S of an acronym is no plural.
    words = _WORD.findall(name.lower())
    return tuple(sorted([_stem(word) for word in words if word not in _SMALL_WORDS] or words))


def readings(name: str) -> list[list[str]]:
    """Returns the ways to read a coordination as several names that share first or last words.

    >>> ["breast cancer", "ovarian cancer"] in readings("breast and ovarian cancer")
    True
    """
    if not _CONJUNCTION.search(name):
        return []
    parts = [part.split() for part in _COORDINATOR.split(name) if part.strip()]
    if not 2 <= len(parts) <= _MOST_PARTS:
        return []
    first, last = parts[0], parts[-1]
    ways = [parts]
    for shared in range(1, min(len(last), 4)):
        ways.append([*(part + last[-shared:] for part in parts[:-1]), last])
    for shared in range(1, min(len(first), 4)):
        ways.append([first, *(first[:shared] + part for part in parts[1:])])
    return [[" ".join(part) for part in way] for way in ways]
