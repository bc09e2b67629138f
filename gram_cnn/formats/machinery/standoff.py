"""Mentions given by offsets: checks them against the text, and keeps their ids."""

import itertools
import re
import unicodedata
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from gram_cnn.core.document import Document, Mention, Passage, Span
from gram_cnn.formats.machinery import shapes
from gram_cnn.formats.machinery.source import BadRecord, Options, quoted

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
    if stated == found or squeezed(stated) == squeezed(found):
        return True
    if stated.isascii() == found.isascii() or len(found) > 1000:
        return False
    spellings = ((_in_ascii(stated, n), _in_ascii(found, n)) for n in (1, None))
    return any(one and one == other for one, other in spellings)


def integer(value: Any, name: str) -> int:
    """Reads an offset or a length, which may be written as text or as 12.0."""
    if isinstance(value, str) and value.strip().isdecimal() and len(value) < 20:
        return int(value)
    if type(value) in (int, float) and value >= 0 and value % 1 == 0:
        return int(value)
    raise BadRecord(f"the {name} should be a whole number, 0 or more, but is {value!r:.40}.")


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


def locate(
    text: str, spans: Sequence[Span], stated: str | None, mention_type: str, line: int | None = None
) -> Mention:
    """Makes the mention at `spans`, after checking that the text there is what the file stated."""
    start, end = min(spans)[0], max(last for _, last in spans)
    found = text[start:end]
    inside = all(0 <= first < last <= len(text) for first, last in spans)
    agrees = stated is None or _agree(stated, found) or _agree(stated, _spelled(text, spans))
    if inside and agrees:
        fragments = tuple(sorted(spans)) if len(spans) > 1 else ()
        return Mention(start, end, found, mention_type.strip(), fragments=fragments)
    problem = "a mention" if stated is None else f"mention {quoted(stated)}"
    problem += " is given at " + ";".join(f"{first}-{last}" for first, last in spans)
    if inside:
        problem += f", where the text has {quoted(_spelled(text, spans))}."
    else:
        problem += f", which is no span of a text of {len(text)} characters."
    shifts = [shift for shift in (-1, 1, -2, 2) if _spelled(text, spans, shift) == stated]
    if stated and shifts:
        problem += f" The offsets look {abs(shifts[0])} too {'high' if shifts[0] < 0 else 'low'}."
    elif stated and text[start : end + 1] == stated:
        problem += " The end should be the offset after the last character."
    raise BadRecord(problem, line, mention_type)


def sound_mentions(
    items: Sequence[_Item], readings: Iterable[Callable[[_Item], Mention]], options: Options
) -> tuple[int, list[Mention]]:
    """Makes a mention of each item, by the first of the readings that finds the fewest faults.

    Returns that reading's index too. A fault is raised unless `options` has no use for its mention.
    """
    attempts = []
    for index, reading in enumerate(readings):
        mentions, faults = [], []
        for item in items:
            try:
                mentions.append(reading(item))
            except BadRecord as fault:
                faults.append(fault)
        attempts.append((faults, index, mentions))
        if not faults:
            break
    faults, index, mentions = min(attempts, key=lambda attempt: len(attempt[0]))
    if options.annotations:
        strict = options.strict_types
        for bad in faults:
            if strict is None or bad.mention_type is None or bad.mention_type in strict:
                raise bad
        options.report.add("faulty mentions of types that are not used, dropped", len(faults))
        discontinuous = sum(bool(mention.fragments) for mention in mentions)
        options.report.add("discontinuous mentions read as their enclosing span", discontinuous)
    return index, mentions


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
