"""The rule of the JNLPBA shared task's script.

It differs from exact matching only at a stray tag: an `I-` that continues no mention of its type.
A reader starts a mention there. The script starts none, and does not end the mention before it.
"""

import collections
import dataclasses
from collections.abc import Sequence

from gram_cnn.core import schemes
from gram_cnn.core.document import Document, Mention
from gram_cnn.core.errors import GramCnnError
from gram_cnn.scoring.counts import Counts
from gram_cnn.scoring.matching import Match, distinct, match_exactly


@dataclasses.dataclass(slots=True)
class _Broken(Mention):
    """A mention of which the script sees no start, or no end."""

    opens: bool = True
    closes: bool = True


def _opens(mention: Mention) -> bool:
    return not isinstance(mention, _Broken) or mention.opens


def _closes(mention: Mention) -> bool:
    return not isinstance(mention, _Broken) or mention.closes


def mark_stray_tags(documents: Sequence[Document]) -> list[Document]:
    """Marks the mentions that begin at a stray tag or run into one."""
    marked = [_mark(document) for document in documents]
    mentions = [mention for document in marked for mention in document.entities]
    if len(mentions) > 1 and 2 * sum(map(_opens, mentions)) < len(mentions):
        raise GramCnnError(
            "the jnlpba scorer needs IOB2 tags, but most mentions here start with I-, as in IOB1, "
            "and it would not count them. Use the exact scorer."
        )
    return marked


def _is_stray(tag: str, previous: str) -> bool:
    prefix, name = schemes.split_tag(tag) or ("O", "")
    return prefix == "I" and schemes.split_tag(previous) not in (("B", name), ("I", name))


def _mark(document: Document) -> Document:
    # Only a tagger gives confidences, and its mentions have nothing to do with the file's tags.
    if any(mention.confidence is not None for mention in document.entities):
        return document
    false_starts, false_ends = set(), set()
    for sentence in document.marked_sentences:
        tags, tokens = sentence.tags or [], sentence.tokens or []
        for i, tag in enumerate(tags):
            if tag != "O" and _is_stray(tag, tags[i - 1] if i else "O"):
                false_starts.add(tokens[i][0])
                if i:
                    false_ends.add(tokens[i - 1][1])
    if not false_starts:
        return document
    mentions = []
    for m in document.entities:
        opens, closes = m.start not in false_starts, m.end not in false_ends
        if opens and closes:
            mentions.append(m)
        else:
            mentions.append(_Broken(**dataclasses.asdict(m), opens=opens, closes=closes))
    return dataclasses.replace(document, entities=mentions)


def match_jnlpba(document: Document, predicted: list[Mention], ignore_types: bool) -> Match:
    """Matches exactly. A mention with no start is not counted; one with no end is never right."""

    def whole(mentions: list[Mention]) -> list[Mention]:
        return [m for m in mentions if not isinstance(m, _Broken)]

    def endless(mentions: list[Mention]) -> list[Mention]:
        return [m for m in mentions if isinstance(m, _Broken) and m.opens]

    intact = dataclasses.replace(document, entities=whole(document.entities))
    match = match_exactly(intact, whole(predicted), ignore_types)
    match.missed += endless(document.entities)
    match.false += endless(predicted)
    match.document = document
    return match


def boundary_counts(
    gold: Sequence[Document], predicted: Sequence[list[Mention]], side: str, ignore_types: bool
) -> dict[str, Counts]:
    """Counts by type when only the "left" or only the "right" boundary need agree."""

    def tally(mentions: list[Mention], totals: collections.Counter[str]) -> collections.Counter:
        """Adds the mentions to the totals by type, and counts their boundaries on this side."""
        boundaries = collections.Counter[tuple[int, str]]()
        for (start, end, _, type_name), mention in distinct(mentions, ignore_types).items():
            totals[type_name] += _opens(mention)
            if side == "left" and _opens(mention):
                boundaries[start, type_name] += 1
            elif side == "right" and _closes(mention):
                boundaries[end, type_name] += 1
        return boundaries

    wanted = collections.Counter[str]()
    given = collections.Counter[str]()
    agreed = collections.Counter[str]()
    for document, guesses in zip(gold, predicted, strict=True):
        common = tally(document.entities, wanted) & tally(guesses, given)
        agreed.update(type_name for _, type_name in common.elements())
    return {
        name: Counts(agreed[name], given[name] - agreed[name], wanted[name] - agreed[name])
        for name in sorted(wanted | given)
    }
