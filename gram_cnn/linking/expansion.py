"""Spells out the abbreviations in a document's mentions."""

import re

from gram_cnn.document import Document
from gram_cnn.linking.abbreviations import definitions
from gram_cnn.linking.names import plain

_WORD = re.compile(r"\w+")
_BRACKETED = re.compile(r"\s{0,8}[(\[]\s{0,8}([A-Z][\w-]{1,9})\s{0,8}[)\];,]")


def _long_forms(document: Document) -> dict[str, str]:
    # A mention knows its own first word better than the letters of its short form do.
    ending_at = {mention.end: mention.text for mention in document.entities}
    longs = {
        plain(short): plain(ending_at.get(end) or document.text[start:end])
        for short, (start, end) in definitions(document.text).items()
    }
    # And a mention can define a short form whose letters it lacks: "Werner syndrome (WRN)".
    for end, text in ending_at.items():
        if (short := _BRACKETED.match(document.text, end)) and text[:1].upper() == short[1][0]:
            longs.setdefault(plain(short[1]), plain(text))
    return longs


def expand(document: Document) -> list[str]:
    """Returns each mention's text, with the short forms that the document defines spelled out."""
    longs = _long_forms(document) if document.entities else {}

    def spell(word: re.Match[str]) -> str:
        long = longs.get(word[0], word[0])
        return "" if long != word[0] and long in word.string else long

    texts = [plain(mention.text) for mention in document.entities]
    if not longs:
        return texts
    return [
        longs.get(text)
        or longs.get(text + "s")
        or longs.get(text.removesuffix("s"))
        or _WORD.sub(spell, text)
        for text in texts
    ]
