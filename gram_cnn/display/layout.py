"""What a page and a terminal have in common: colours, labels, and mentions that nest."""

import collections
import re
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from gram_cnn.document import Document, Mention

_HUES = (50, 280, 175, 28, 320, 80, 245)
_USUAL_HUES = {"disease": 0, "gene": 210, "chemical": 130}
# Control characters other than tab and line feed, direction overrides, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class Palette:
    """Gives each type a hue of its own while they last, and as a rule the same one every time.

    Attributes:
        hues: The hue, in degrees, of each type asked for so far.
    """

    def __init__(self) -> None:
        self.hues: dict[str, int] = {}

    def hue(self, name: str) -> int:
        if name not in self.hues:
            first = zlib.crc32(visible(name).encode()) % len(_HUES)
            choices = [*_HUES[first:], *_HUES[:first], *_USUAL_HUES.values()]
            if name.lower() in _USUAL_HUES:
                choices.insert(0, _USUAL_HUES[name.lower()])
            self.hues[name] = next((h for h in choices if h not in self.hues.values()), choices[0])
        return self.hues[name]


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


def details(mention: Mention) -> list[str]:
    """The mention's type, confidence and concept, as far as it has them."""
    confidence = None if mention.confidence is None else f"{mention.confidence:.2f}"
    facts = (mention.type, confidence, mention.concept_id, mention.concept_name)
    return [one_line(fact) for fact in facts if fact]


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
    return "\n".join(text[a + 1 : b] for a, b in zip([-1, *gaps], [*gaps, len(text)], strict=True))
