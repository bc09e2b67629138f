"""Finds the abbreviations that a text defines, after Schwartz and Hearst (2003)."""

import bisect
import itertools
import re

from gram_cnn.core.document import Span
from gram_cnn.text.folding import fold

# How far before its bracket a long form may start, in characters. It keeps the time linear.
_REACH = 200

# One or two words that fill a bracket, or come before its first comma or semicolon.
_BRACKETED = re.compile(
    r"\(\s{0,8}+([^\s()\];,=]{1,20}+(?:\s{1,8}+[^\s()\];,=]{1,8}+)?)\s{0,8}+[)\];,]"
)
_SHORT_FORM = re.compile(r"(?=.{2,15}$)\d*-?[A-Za-z][\w'./+ -]*")
_CLAUSE_START = re.compile(r".*(?:[;:?!]\s|[a-z\d)\]]{2}\.\s+(?=[A-Z])|\n[ \t\r]*\n)", re.DOTALL)
_OTHER_SPACE = re.compile(r"[^\S\x00-\x7f]")
_SIGNS = b"".join(bytes([code]) for code in range(128) if not chr(code).isalnum())
_SIGNS_TO_SPACES = bytes.maketrans(_SIGNS, b" " * len(_SIGNS))
_FUNCTION_WORDS = frozenset(b"a an and are as at by for in is of on or the to was with".split())


def definitions(text: str, within: str | None = None) -> dict[str, Span]:
    """Maps each short form, spelled as in the text, to the span of its first long form.

    >>> definitions("In myotonic dystrophy (DM) and Wilson disease [WD; 277900] ...")
    {'DM': (3, 21), 'WD': (31, 45)}

    Args:
        within: Passes over the short forms that this text lacks, even without a plural's s.
    """
    found: dict[str, Span] = {}
    for bracket in _BRACKETED.finditer(text.replace("[", "(")):
        written = bracket[1]
        if written in found or (within is not None and written.removesuffix("s") not in within):
            continue
        short = fold(" ".join(written.split()))
        if _SHORT_FORM.fullmatch(short) and (span := _long_form(text, bracket.start(), short)):
            found[written] = span
    return found


def stands_for(short: str, long: str) -> bool:
    """Whether `short` can abbreviate the whole of `long`."""
    short, long = fold(short), fold(" ".join(long.split()))
    if short[:1].lower() != long[:1].lower() or len(long) < 2 * len(short):
        return False
    letters = _letters(short)
    is_word = len(short) > 4 and short.isalpha() and short[1:].islower()
    if len(letters) < 2 or is_word:
        return False
    return _match(long, letters, only_initials=short.islower()) == 0 and short not in long.split()


def could_stand_for(short: str, long: str) -> bool:
    """Whether a much longer name begins as `short` does and has its letters in order."""
    if len(long) < 2 * len(short) + 2 or short[:1].lower() != long[:1].lower():
        return False
    letters = iter(_letters(long))
    return all(letter in letters for letter in _letters(short.removesuffix("s")))


def _letters(short: str) -> bytes:
    """Returns the letters and digits in lower case. Bytes are quicker to translate than text."""
    return short.encode("ascii", "replace").lower().translate(None, _SIGNS)


def _long_form(text: str, bracket: int, short: str) -> Span | None:
    """Returns the span of the words before a bracket that spell out its short form."""
    letters = _letters(short)
    if len(letters) < 2:
        return None
    before = text[max(0, bracket - _REACH) : bracket]
    spaces = len(before) - len(before.rstrip())
    before, end = before.rstrip(), bracket - spaces
    most_words = min(len(letters) + 5, 2 * len(letters))
    head, *words = before.rsplit(None, most_words) or [""]
    if len(words) == most_words:
        before = before[len(head) :]
    if not before.isascii():
        before = _OTHER_SPACE.sub(" ", before)  # Folding is for tokens, and would drop them.

    folded = fold(before)
    start = _match(folded, letters, only_initials=short.islower())
    if start is None:
        return None
    long = folded[start:]
    unbalanced = long.count("(") != long.count(")") or long.count("[") != long.count("]")
    if unbalanced or len(long) <= len(short) or short in long.split() or _CLAUSE_START.match(long):
        return None
    if folded != before:  # Folding can change lengths, so the offset is counted back.
        folded_ends = list(itertools.accumulate(len(fold(character)) for character in before))
        start = bisect.bisect_right(folded_ends, start)
    return end - len(before) + start, end


def _match(before: str, letters: bytes, *, only_initials: bool) -> int | None:
    """Returns where in `before` the words that spell out `letters` start."""
    plain = before.encode("ascii", "replace").lower().translate(_SIGNS_TO_SPACES)
    words = plain.split()[-len(letters) :]
    initials = bytes([word[0] for word in words])
    is_reordered = sorted(initials) == sorted(letters) and _FUNCTION_WORDS.isdisjoint(words)
    by_initials = None
    if initials == letters or (is_reordered and not only_initials):
        by_initials = len(plain)
        for word in reversed(words):
            by_initials = plain.rfind(word, 0, by_initials)
    if initials == letters or only_initials:
        return by_initials

    # From the right, each letter may be anywhere, but the first must start a word.
    position = len(plain)
    for letter in letters[:0:-1]:
        position = plain.rfind(letter, 0, position)
        if position < 0:
            return by_initials
    position = (b" " + plain).rfind(b" " + letters[:1], 0, position + 1)
    # Initials out of order count only when the letters in order give no shorter phrase.
    return max(position, by_initials or 0) if position >= 0 else by_initials
