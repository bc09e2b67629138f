"""What a page and a terminal have in common: colours, labels, and mentions that nest."""

import collections
import dataclasses
import itertools
import re
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from gram_cnn.core.document import Document, Mention

# Fills for black text, all in the cube of a 256-colour terminal. The six usual ones stay apart
# under simulated protanopia, deuteranopia and tritanopia.
_USUAL_COLOURS = {
    "disease": "#ff8787",
    "gene": "#87d7ff",
    "chemical": "#afd7af",
    "species": "#ffff87",
    "variant": "#d787ff",
    "cellline": "#afffff",
}
_SPARE_COLOURS = ("#ffd787", "#afafff", "#ffd7ff", "#87ffaf", "#d7d7d7", "#d7af87")
# Control characters other than tab and line feed, direction overrides, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class Palette:
    """Gives each type a colour of its own while they last, and as a rule the same one each time."""

    def __init__(self) -> None:
        self._given: dict[str, str] = {}

    def colour(self, name: str) -> str:
        """The type's colour, as #rrggbb."""
        if name not in self._given:
            first = zlib.crc32(visible(name).encode()) % len(_SPARE_COLOURS)
            choices = [*_SPARE_COLOURS[first:], *_SPARE_COLOURS[:first], *_USUAL_COLOURS.values()]
            if usual := _USUAL_COLOURS.get(re.sub("[ _-]", "", name.lower())):
                choices.insert(0, usual)
            taken = self._given.values()
            self._given[name] = next((c for c in choices if c not in taken), choices[0])
        return self._given[name]


class Edge(NamedTuple):
    """Where a mention's highlight opens or closes. It is `last` where the mention ends."""

    mention: Mention
    opens: bool
    last: bool = False


def visible(text: str) -> str:
    """Replaces each character that a terminal or a browser would obey rather than show."""
    return _UNSAFE.sub("\ufffd", text)


def one_line(text: str) -> str:
    """Makes text safe to show on one line."""
    return visible(re.sub(r"\s+", " ", text))


def counted(count: int, noun: str) -> str:
    """Such as "1 mention" and "1,024 mentions"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def type_name(type: str) -> str:
    """A type as a heading shows it."""
    return one_line(type) or "(untyped)"


def without_repeats(document: Document) -> Document:
    """The document with one mention for each span and type: the most confident."""
    best: dict[tuple, Mention] = {}
    for m in document.entities:
        key = (m.start, m.end, m.fragments, m.type)
        if key not in best or (m.confidence or 0) > (best[key].confidence or 0):
            best[key] = m
    return dataclasses.replace(document, entities=list(best.values()))


def nest(document: Document) -> Iterator[str | Edge]:
    """Yields the text in pieces, between edges that nest properly.

    A mention that outlasts one that began earlier closes with it, and opens again.
    """
    text = _shown_text(document)
    starting = collections.defaultdict(list)
    ending = collections.Counter[int]()
    for mention in document.entities:
        for start, end in mention.fragments or [(mention.start, mention.end)]:
            if start < end:
                starting[start].append((end, mention))
                ending[end] += 1
    stack: list[tuple[int, Mention]] = []
    done = 0
    for place in sorted({*starting, *ending}):
        yield text[done:place]
        done = place
        opening = starting[place]
        while ending[place]:
            end, mention = stack.pop()
            yield Edge(mention, opens=False, last=end == place == mention.end)
            if end == place:
                ending[place] -= 1
            else:
                opening.append((end, mention))
        for end, mention in sorted(opening, key=lambda item: -item[0]):
            stack.append((end, mention))
            yield Edge(mention, opens=True)
    yield text[done:]


def _shown_text(document: Document) -> str:
    """The text at its own offsets, made safe, with each passage on a line of its own."""
    text = visible(document.text.replace("\r\n", " \n"))
    gaps = [p.end for p in document.passages[:-1] if text[p.end : p.end + 1] == " "]
    edges = itertools.pairwise([-1, *gaps, len(text)])
    return "\n".join(text[before + 1 : after] for before, after in edges)
