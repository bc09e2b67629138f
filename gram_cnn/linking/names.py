"""Reduces a name to the keys that it is looked up by."""

import functools
import re
from collections.abc import Callable

from gram_cnn.text.folding import fold

Words = tuple[str, ...]

NEGATION = "non"

_WORD = re.compile(r"\b[^\W\d_]\d+|\b(?:iii?|iv)(?=[a-e]\b)|[^\W\d_]+|\d+")  # C7 is one; IIb two.
_POSSESSIVE = re.compile(r"'[sS]\b")
_SMALL_WORDS = frozenset(["of", "the", "and", "or", "in", "with", "to", "for", "type", "included"])
_VAGUE_STEMS = frozenset(["abno", "dise", "diso", "dysf", "inju", "synd"])
_NUMERALS = "i ii iii iv v vi vii viii ix x xi xii xiii"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth"
# X is more often a chromosome than ten.
_ROMAN = {word: str(n) for n, word in enumerate(_NUMERALS.split(), 1) if word != "x"}
_NUMBERS = _ROMAN | {word: str(n) for n, word in enumerate(_ORDINALS.split(), 1)}
_SAME_WORDS = dict.fromkeys(["agent", "medication"], "drug")
_SAME_WORDS |= dict.fromkeys(["condition", "problem"], "disorder")
_BRITISH = re.compile(r"[ao](?=e[a-z]{3})|(?<=[a-z]{3}o)u(?=r)")
_PLURAL = re.compile(r"(?<=[a-z]{2}[^sui])s$")
_NEGATED = re.compile(r"\b(?:non|not)[ -]+")
_WITHOUT = re.compile(r"(?<!with or )\bwithout ([^,;]+)")
_GREEK = re.compile(r"alpha|beta(?![ihmx][nie])|gamma|delta|epsilon|kappa|lambda|zeta")
_PIECE = re.compile(r"[^\W\d_]+|\d+")
_BETWEEN_NUMBERS = re.compile(r" (?<=\d )(?=\d)")
_TWO_NUMBERS = re.compile(r"\d\D+\d")
_LINE_BREAK = re.compile(r"([^\W_]+)[-\u00ad\u2010][ \t]*[\r\n]\s*(?=([^\W_]+))")


@functools.lru_cache(maxsize=1 << 14)
def _stem(word: str) -> str:
    if word in _NUMBERS:
        return _NUMBERS[word]
    if len(word) > 4 and word.endswith("ies"):
        word = word[:-3] + "y"
    word = _BRITISH.sub("", _PLURAL.sub("", word.replace("sulph", "sulf")))
    return _SAME_WORDS.get(word, word)


@functools.lru_cache(maxsize=1 << 14)
def _shortened(piece: str) -> str:
    return _ROMAN.get(piece) or _GREEK.sub(lambda letter: letter[0][0], piece)


def plain(name: str) -> str:
    """Spells a name in ASCII where it can be, with single spaces."""
    name = " ".join(name.split())
    return name if name.isascii() else fold(name.replace("\u03bc", "mu"))


def unbroken(name: str, is_word: Callable[[str], bool]) -> str:
    """Joins what a hyphen at a line's end divides, and keeps the hyphen between two whole words."""

    def join(match: re.Match[str]) -> str:
        left, right = (_stem(fold(part).lower()) for part in match.groups())
        joined = _stem(fold(match[1]).lower() + right)
        are_two_words = is_word(left) and is_word(right) and not is_word(joined)
        return match[1] + "-" if are_two_words or not joined.isalpha() else match[1]

    return _LINE_BREAK.sub(join, name) if "\n" in name or "\r" in name else name


def squeezed(name: str) -> str:
    """Returns a plain name's letters and numbers in order, with Greek letters as Latin ones.

    >>> squeezed("IL-1 beta"), squeezed("Factor VIII"), squeezed("2,4-D")
    ('il1b', 'factor8', '2.4d')
    """
    name = name.lower()
    if name.isalpha():
        return _shortened(name)
    pieces = map(_shortened, _PIECE.findall(name))
    return _BETWEEN_NUMBERS.sub(".", " ".join(pieces)).replace(" ", "")


def words_in(name: str) -> list[str]:
    """Returns a plain name's words, without case, plurals, small words or Roman numerals.

    A negated word becomes another word: `non-polyposis` is `nonpolyposis`, and so is the last
    word of `without polyposis`.
    """
    if "'" in name:
        name = _POSSESSIVE.sub("", name)
    if len(name) < 6 and name.isupper() and name.isalpha():
        return [name.lower()]  # The S of an acronym is no plural.
    name = name.lower()
    if name.endswith("ic acid"):
        name = name.removesuffix("ic acid") + "ate"
    if "no" in name:
        name = _NEGATED.sub(NEGATION, name)
    if "without" in name:
        name = _WITHOUT.sub(lambda rest: NEGATION + rest[1].replace(" ", " " + NEGATION), name)
    words = _WORD.findall(name)
    return [_stem(word) for word in words if word not in _SMALL_WORDS] or words


@functools.lru_cache(maxsize=256)
def words_of(name: str) -> Words:
    """Returns `words_in`, sorted.

    >>> words_of("Type II Tumours of the Kidney") == words_of("kidney tumor, 2")
    True
    """
    return tuple(sorted(words_in(name)))


def share_a_stem(name: str, other: str) -> bool:
    """Whether two names have words that start alike, besides such words as `disease`."""
    ours, theirs = ({word[:4] for word in words_in(plain(each))} for each in (name, other))
    return bool((ours & theirs) - _VAGUE_STEMS)


@functools.lru_cache(maxsize=256)
def keys_of(name: str) -> tuple[str, str]:
    """Returns a plain name's two keys: its letters in order, and its words in any order.

    Order tells `family 2 member 4` from `family 4 member 2`, so with several numbers the second
    key is the first again.
    """
    key = squeezed(name)
    if len(name) < 5 or _TWO_NUMBERS.search(name):
        return key, key
    return key, " ".join(words_of(name))
