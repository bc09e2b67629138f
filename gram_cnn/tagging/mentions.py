"""Turns the network's tags into each document's mentions, and applies the rules on their text."""

import bisect
import itertools
import re
from collections.abc import Iterable, Sequence

import numpy as np

from gram_cnn.core.document import Document, Mention, Span
from gram_cnn.models.model_folder import Model
from gram_cnn.text.batches import Prediction
from gram_cnn.text.tokens import Tokens, given_edges

_BRACKETS = (("(", ")"), ("[", "]"))
_ANY_BRACKET = re.compile(r"[()\[\]]")
_REACH = 12  # How many characters a repair may add.


def _is_unbalanced(text: str) -> bool:
    if not _ANY_BRACKET.search(text):
        return False
    return any(text.count(opening) != text.count(closing) for opening, closing in _BRACKETS)


def _balanced(text: str, start: int, end: int, low: int, high: int) -> Span | None:
    """Extends a span, within `low:high`, to a bracket's nearby partner, or gives it up."""
    for opening, closing in _BRACKETS:
        excess = text.count(opening, start, end) - text.count(closing, start, end)
        next_closing = text.find(closing, end, min(end + _REACH, high))
        last_opening = text.rfind(opening, max(start - _REACH, low), start)
        if excess == 1 and next_closing >= 0:
            end = next_closing + 1
        elif excess == -1 and last_opening >= 0:
            start = last_opening
        elif excess:
            return None
    return start, end


def repair_brackets(document: Document, mentions: list[Mention]) -> list[Mention]:
    """Mends or drops each mention with an unbalanced bracket. One inside another is dropped.

    A repair never reaches into another mention, passage or given sentence.
    """
    repaired: list[Mention] = []
    edges = sorted(given_edges(document))
    starts = [*(mention.start for mention in mentions), len(document.text)]
    covered = 0  # Where the mentions so far end.
    for mention in mentions:
        if _is_unbalanced(mention.text):
            if mention.start < covered:
                continue
            next_edge = bisect.bisect_right(edges, mention.start)
            low = max(edges[next_edge - 1], covered)
            high = min(edges[next_edge], starts[bisect.bisect_left(starts, mention.end)])
            span = _balanced(document.text, mention.start, mention.end, low, high)
            if not span:
                continue
            mention = Mention(*span, document.text[slice(*span)], mention.type, mention.confidence)
        repaired.append(mention)
        covered = max(covered, mention.end)
    return repaired


def on_whole_tokens(document: Document, mentions: list[Mention]) -> list[Mention]:
    """Drops each mention that begins or ends inside a token that the document's source gave."""
    given = (span for sentence in document.marked_sentences for span in sentence.tokens or ())
    inside = {offset for start, end in given for offset in range(start + 1, end)}
    return [m for m in mentions if m.start not in inside and m.end not in inside]


def merged(lists: Iterable[list[Mention]]) -> list[Mention]:
    """Joins several models' mentions. Where they share a span and type, the surest is kept."""
    surest: dict[tuple[int, int, str], Mention] = {}
    for mention in itertools.chain.from_iterable(lists):
        key = mention.start, mention.end, mention.type
        surest[key] = max(surest.get(key, mention), mention, key=lambda m: m.confidence or 0)
    return sorted(surest.values(), key=lambda m: (m.start, -m.end))


def by_document(
    documents: Sequence[Document],
    tokens: Tokens,
    predictions: Iterable[Prediction],
    model: Model,
    min_confidence: float = 0.0,
) -> list[list[Mention]]:
    """Returns each document's mentions in order, an outer one before those inside it.

    Args:
        predictions: The network's result for each batch of `batches.for_tagging`.
    """
    from gram_cnn.network.decoding import find_spans

    found: list[list[Mention]] = [[] for _ in documents]
    if not len(tokens.starts):
        return found
    tags, logs = map(np.concatenate, zip(*predictions, strict=True))
    owners = tokens.owners()
    spans = find_spans(model, tokens.columns["words"].ids, owners, tags, logs)
    owners = owners[spans.firsts]
    starts = tokens.starts[spans.firsts] - tokens.origins[owners]
    ends = tokens.ends[spans.lasts] - tokens.origins[owners]
    columns = (each.tolist() for each in (owners, starts, ends, spans.type_ids, spans.confidences))
    for owner, start, end, type_id, confidence in zip(*columns, strict=True):
        if confidence >= min_confidence:
            text = documents[owner].text[start:end]
            found[owner].append(Mention(start, end, text, model.types[type_id], confidence))
    if model.repair_brackets:
        found = list(map(repair_brackets, documents, found))
    if model.whole_tokens:
        found = list(map(on_whole_tokens, documents, found))
    return found
