"""Spells out the abbreviations in a document's mentions."""

import re
from collections.abc import Iterator

from gram_cnn.core.document import Document, Mention
from gram_cnn.linking.abbreviations import definitions, stands_for

_WORD = re.compile(r"\w+")
_SHORT_AFTER = re.compile(r"\(\s{0,8}([A-Z][\w-]{1,9})\s{0,8}[)\];,]")
_LONG_IN_BRACKETS = re.compile(r"\(([^()=<>%]{8,200})\)")
_LONG_THEN_SHORT = re.compile(r"\s*(?:or |i\.e\.,? )?([^,]{8,}),\s*(?:or )?([^\s,]{2,12})\s*")
_EMPTY_BRACKETS = re.compile(r" ?[(\[]\s*[)\]]")


def long_forms(document: Document) -> dict[str, str]:
    """Maps each short form that the document defines and a mention uses to its long form."""
    text = document.text
    if "(" not in text and "[" not in text:
        return {}
    # A mention knows its own first word better than the letters of its short form do, unless
    # it is only the last item of a list.
    ending_at = {mention.end: mention.text for mention in document.entities}
    used = "\n".join({mention.text for mention in document.entities})
    longs = {
        short: mention
        if 2 * len(mention := ending_at.get(end, "")) > end - start
        else text[start:end]
        for short, (start, end) in definitions(text, used).items()
    }
    # And a mention can define a short form whose letters it lacks: "Werner syndrome (WRN)".
    for short in _SHORT_AFTER.finditer(text.replace("[", "(")):
        if short[1] not in longs:
            gap = text[max(0, short.start() - 8) : short.start()]
            long = ending_at.get(short.start() - len(gap) + len(gap.rstrip()), "")
            if len(long) > len(short[1]) and long[0].upper() == short[1][0]:
                longs[short[1]] = long
    # The long form may be the one in brackets: "WD (Wilson disease)", "(Wilson disease, WD)".
    for bracket in _LONG_IN_BRACKETS.finditer(text):
        parts = bracket[1].split(";")
        pairs = [
            (pair[2], pair[1])
            for part in parts
            if "," in part and (pair := _LONG_THEN_SHORT.fullmatch(part))
        ]
        for before in text[max(0, bracket.start() - 15) : bracket.start()].split()[-1:]:
            pairs.append((before.lstrip("(["), parts[0].partition(",")[0].strip()))
        for written, long in pairs:
            wanted = written not in longs and written.removesuffix("s") in used
            if wanted and stands_for(written, long):
                longs[written] = long
    return longs


def appositions(text: str, mentions: list[Mention]) -> Iterator[tuple[str, str]]:
    """Yields, both ways round, a mention and one that fills the brackets after it."""
    starting_at = {mention.start: mention for mention in mentions}
    for first in mentions:
        second = starting_at.get(first.end + 2)
        if second and text.startswith(" (", first.end) and text.startswith(")", second.end):
            yield first.text, second.text
            yield second.text, first.text


def expand(text: str, longs: dict[str, str]) -> str:
    """Returns a mention's text with the short forms that `longs` defines spelled out."""
    if long := longs.get(text) or longs.get(text + "s") or longs.get(text.removesuffix("s")):
        return long
    if text.isalnum() or longs.keys().isdisjoint(_WORD.findall(text)):
        return text

    def spell(word: re.Match[str]) -> str:
        long = longs.get(word[0], word[0])
        return "" if long != word[0] and long in text else long

    return _EMPTY_BRACKETS.sub("", _WORD.sub(spell, text))
