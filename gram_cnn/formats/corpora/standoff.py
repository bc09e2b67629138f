"""Mentions given by offsets: checks them against the text, and keeps their ids."""

import itertools
import re
import textwrap
import unicodedata
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from typing import TypeVar

from gram_cnn.core.document import Document, Mention, Passage, Span
from gram_cnn.formats.machinery.source import BadRecord, Options
from gram_cnn.formats.texts import shapes

DISCONTINUOUS = "discontinuous mentions read as their enclosing span"
_Item = TypeVar("_Item")
_GREEK = re.compile(r"GREEK \w+ LETTER (?:FINAL )?(\w+)")


def squeezed(text: str) -> str:
    """Text without white space and double quotes, on which corpora are careless."""
    return "".join(text.replace('"', "").split())


def _in_ascii(text: str, letters: int | None) -> str:
    """Letters and digits alone, without accents, and the start of each Greek letter's name."""
    spelled = []
    for character in unicodedata.normalize("NFKD", text):
        greek = _GREEK.match(unicodedata.name(character, ""))
        spelled.append(greek[1].replace("LAMDA", "LAMBDA")[:letters] if greek else character)
    return "".join(filter(str.isalnum, "".join(spelled))).casefold()


def _agree(stated: str, found: str) -> bool:
    """Whether two spellings are one, as "IL-1b" and "IL-1β" are to a tool that knew only ASCII."""
    if squeezed(stated) == squeezed(found):
        return True
    if stated.isascii() == found.isascii() or len(found) > 1000:
        return False
    return any(_in_ascii(stated, n) == _in_ascii(found, n) != "" for n in (1, None))


def quoted(text: str) -> str:
    """Text for a message: in quotes, short, and with control characters escaped."""
    return repr(text if len(text) <= 80 else text[:77] + "...")


def integer(value: object, name: str) -> int:
    """Reads an offset or a length, which may be written as text or as 12.0."""
    if isinstance(value, str) and value.strip().isdecimal() and len(value) < 20:
        return int(value)
    if isinstance(value, int | float) and not isinstance(value, bool) and value % 1 == 0 <= value:
        return int(value)
    shown = textwrap.shorten(repr(value), 40)
    raise BadRecord(f"the {name} should be a whole number, 0 or more, but is {shown}.")


def joined(identifier: str, parts: list[tuple[str, str]]) -> Document:
    """Joins passages, given as (kind, text), with the one space that PubTator's offsets count."""
    parts = parts[:1] + [part for part in parts[1:] if part[1]]
    document = Document(identifier, " ".join(text for _, text in parts))
    start = 0
    for kind, text in parts:
        document.passages.append(Passage(start, start + len(text), kind))
        start += len(text) + 1
    return document


def _spelled(text: str, spans: Sequence[Span], shift: int = 0) -> str:
    return " ".join(text[start + shift : end + shift] for start, end in spans)


def locate(text: str, spans: Sequence[Span], stated: str | None, kind: str) -> Mention:
    """Makes the mention at `spans`, after checking that the text there is what the file stated."""
    start, end = spans[0] if len(spans) == 1 else (min(spans)[0], max(e for _, e in spans))
    found = text[start:end]
    inside = all(0 <= first < last <= len(text) for first, last in spans)
    if inside and (
        stated is None
        or stated == found
        or _agree(stated, found)
        or _agree(stated, _spelled(text, spans))
    ):
        fragments = tuple(sorted(spans)) if len(spans) > 1 else ()
        return Mention(start, end, found, kind.strip(), fragments=fragments)
    given = f"{'a mention' if stated is None else 'mention ' + quoted(stated)} is given at "
    given += ";".join(f"{first}-{last}" for first, last in spans)
    if inside:
        problem = f"{given}, where the text has {quoted(_spelled(text, spans))}."
    else:
        problem = f"{given}, which is no span of a text of {len(text)} characters."
    for shift in (-1, 1, -2, 2):
        if stated and _spelled(text, spans, shift) == stated:
            side = "high" if shift < 0 else "low"
            raise BadRecord(f"{problem} The offsets look {abs(shift)} too {side}.", kind=kind)
    if stated and text[start : end + 1] == stated:
        problem += " The end should be the offset after the last character."
    raise BadRecord(problem, kind=kind)


def sound_mentions(
    items: Sequence[_Item], readings: Iterable[Callable[[_Item], Mention]], options: Options
) -> tuple[int, list[Mention]]:
    """Makes a mention of each item, by the first of the readings that finds the fewest faults.

    Returns that reading's index too. A fault is raised unless `options` has no use for its mention.
    """
    best: tuple[int, list[Mention], list[BadRecord]] | None = None
    for index, reading in enumerate(readings):
        mentions, faults = [], []
        for item in items:
            try:
                mentions.append(reading(item))
            except BadRecord as fault:
                faults.append(fault)
        if not faults:
            return index, mentions
        if best is None or len(faults) < len(best[2]):
            best = index, mentions, faults
    assert best is not None
    if options.annotations:
        strict = options.strict_types
        for bad in best[2]:
            if strict is None or bad.kind is None or bad.kind in strict:
                raise bad
        options.report.add("faulty mentions of types that are not used, dropped", len(best[2]))
    return best[:2]


def assign_ids(
    mentions: Sequence[Mention],
    format_name: str,
    anchors: Mapping[str, Sequence[int]],
    reserved: Container[str],
    prefix: str = "",
) -> list[str]:
    """Gives each mention an id, such that no relation comes to point at other words.

    A mention keeps the id that it was read with. One without takes over the id of a replaced
    mention at the same span, or else gets a new one.

    Args:
        anchors: The span of each mention that a relation pointed at when the file was read.
        reserved: Ids that a new mention must not get.
    """
    own = [shapes.own(m.metadata, format_name).get("id") for m in mentions]
    used = {*own, *anchors}
    vacant = {tuple(anchors[name]): name for name in sorted(anchors.keys() - own, reverse=True)}
    numbered = (f"{prefix}{number}" for number in itertools.count(1))
    fresh = (name for name in numbered if name not in used and name not in reserved)
    return [
        name or vacant.pop((mention.start, mention.end), None) or next(fresh)
        for name, mention in zip(own, mentions, strict=True)
    ]
