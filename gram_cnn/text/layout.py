"""What a line's end means: the end of an item in a list, or a place where prose was wrapped."""

import math
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gram_cnn.vectors.store import Vectors

_BULLET = re.compile(r"\s*(?:[-*•·▪◦–]|\(?\d{1,2}[.)]|\(?[a-z]\))\s")
_STOP = re.compile(r"[.?!](?:\s|$)")
PROSE_WORDS = 6  # Words on a line that are more than most lists have.
_FULL = 0.7  # In proportional type, a full line has at least this share of its neighbours' letters.
_SLACK = 8  # Letters by which narrow lines may differ besides.
_AHEAD = 16  # Lines within which a narrow column ends its sentence.
_HYPHENS = "-\u00ad\u2010"
BROKEN = re.compile(rf"[{_HYPHENS}][^\S\n]*+\n[^\S\n]*+")
_TAIL = re.compile(r"[a-z]{2,}+|[A-Z]{2,}+")
_HEAD = re.compile(r"(?<![^\W_])[^\W\d_]{2,40}\Z")
_COMMON = 20_000  # A word of a higher rank among the vectors may be only a syllable.


def _wrapped(lines: list[str], number: int) -> bool:
    """Whether the text of a line runs on into the next."""
    line, following = lines[number].rstrip(), lines[number + 1]
    words, coming = line.split(), following.split()
    if not words or not coming or _BULLET.match(following) or "\t" in line.lstrip():
        return False
    if line[-1] in _HYPHENS + ",":
        return True
    if len(words) == 1:
        return False
    # The widest that the column can be, if the next word did not fit on this line.
    widest = (len(line) + 1 + len(coming[0])) / _FULL
    if max(len(words), len(coming)) >= PROSE_WORDS:
        neighbours = lines[max(number - 1, 0) : number + 2]
        return coming[0][0].islower() or widest > max(map(len, neighbours))
    # Short lines are prose if they stay about as wide until a sentence ends.
    for later in lines[number + 1 : number + _AHEAD]:
        if len(later) > widest + _SLACK:
            return False
        if _STOP.search(later):
            return True
        if len(later.split()) < 2:
            return False
    return False


def line_starts(text: str) -> Iterator[int]:
    """Yields the start of each line that does not go on with wrapped prose."""
    lines, offset = text.split("\n"), 0
    for number, line in enumerate(lines[:-1]):
        offset += len(line) + 1
        if not _wrapped(lines, number):
            yield offset


def broken_words(text: str, vectors: "Vectors") -> Iterator[tuple[int, int]]:
    """Yields the spans of words that a hyphen and a line's end divide.

    The hyphen is the word's own, as in `insulin-dependent`, if both parts are far commoner than
    the whole, or if the whole is unknown and ends in a common word.
    """
    done = 0
    for gap in BROKEN.finditer(text):
        head = _HEAD.search(text, max(gap.start() - 41, 0), gap.start())
        tail = _TAIL.match(text, gap.end())
        if not head or not tail or head.start() < done or head[0].isupper() != tail[0].isupper():
            continue
        first, second, whole = (
            vectors.ranks.get(word.lower(), math.inf)
            for word in (head[0], tail[0], head[0] + tail[0])
        )
        one_word = second > _COMMON if whole == math.inf else whole < 8 * max(first, second)
        if one_word or gap[0][0] == "\u00ad":
            done = tail.end()
            yield head.start(), done
