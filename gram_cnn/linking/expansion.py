"""Spells out the abbreviations in a document's mentions."""

import re
from collections.abc import Iterator, Sequence

from gram_cnn.core.document import Document, Mention
from gram_cnn.linking.abbreviations import definitions, stands_for
from gram_cnn.linking.concept import kind_of

_WORD = re.compile(r"\w+")
_SHORT_IN_BRACKETS = re.compile(r"\(\s{0,8}([A-Z][\w-]{1,9})\s{0,8}[)\];,]")
_LONG_IN_BRACKETS = re.compile(r"\(([^()=<>%]{8,200})\)")
_LONG_THEN_SHORT = re.compile(r"\s*(?:or |i\.e\.,? )?([^,]{8,}),\s*(?:or )?([^\s,]{2,12})\s*")
_EMPTY_BRACKETS = re.compile(r" ?[(\[]\s*[)\]]")
_BINOMIAL = re.compile(r"([A-Z])[a-z]+ ([a-z]{3,})")

Pairs = Iterator[tuple[str, str]]  # Short forms with their long forms.


def long_forms(document: Document) -> dict[str, str]:
    """Maps each short form that the document defines and a mention uses to its long form."""
    text, mentions = document.text, document.entities
    longs = dict(_shortened_genera(mentions))
    if mentions and ("(" in text or "[" in text):
        used = "\n".join({mention.text for mention in mentions})
        ending_at = {mention.end: mention.text for mention in mentions}
        for short, (start, end) in definitions(text, used).items():
            # A mention knows its own first word better than the letters of its short form do,
            # unless it is only the last item of a list.
            mention = ending_at.get(end, "")
            longs[short] = mention if 2 * len(mention) > end - start else text[start:end]
        for short, long in (*_after_mentions(text, ending_at), *_in_brackets(text, used)):
            longs.setdefault(short, long)
    return longs


def _shortened_genera(mentions: Sequence[Mention]) -> Pairs:
    """Finds that "E. coli" is "Entamoeba coli", in a document that names that species."""
    for mention in mentions:
        if kind_of(mention.type) == "species" and (name := _BINOMIAL.fullmatch(mention.text)):
            yield f"{name[1]}. {name[2]}", mention.text


def _after_mentions(text: str, ending_at: dict[int, str]) -> Pairs:
    """Finds a short form whose letters the mention before it lacks: "Werner syndrome (WRN)"."""
    for bracket in _SHORT_IN_BRACKETS.finditer(text.replace("[", "(")):
        gap = text[max(0, bracket.start() - 8) : bracket.start()]
        spaces = len(gap) - len(gap.rstrip())
        short, long = bracket[1], ending_at.get(bracket.start() - spaces, "")
        if len(long) > len(short) and long[0].upper() == short[0]:
            yield short, long


def _in_brackets(text: str, used: str) -> Pairs:
    """Finds a long form in brackets: "WD (Wilson disease)", "(Wilson disease, WD)"."""
    for bracket in _LONG_IN_BRACKETS.finditer(text):
        parts = bracket[1].split(";")
        listed = (_LONG_THEN_SHORT.fullmatch(part) for part in parts if "," in part)
        pairs = [(pair[2], pair[1]) for pair in listed if pair]
        for before in text[max(0, bracket.start() - 15) : bracket.start()].split()[-1:]:
            pairs.append((before.lstrip("(["), parts[0].partition(",")[0].strip()))
        for short, long in pairs:
            if short.removesuffix("s") in used and stands_for(short, long):
                yield short, long


def appositions(text: str, mentions: Sequence[Mention]) -> Iterator[tuple[str, str]]:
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
