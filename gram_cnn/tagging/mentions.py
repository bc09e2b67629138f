"""Turns the network's tags into mentions with probabilities."""

import bisect
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from gram_cnn.core.document import Document, Mention
from gram_cnn.models.model_folder import Model
from gram_cnn.text.tagset import TagSet
from gram_cnn.text.tokens import Tokens, given_edges

_BRACKETS = (("(", ")"), ("[", "]"))
_REACH = 12  # How many characters a repair may add.


class Spans(NamedTuple):
    """Mentions as arrays: first and last token, type id, and the CRF's log-probability."""

    firsts: np.ndarray
    lasts: np.ndarray
    type_ids: np.ndarray
    log_probabilities: np.ndarray


def decode(
    tags: np.ndarray, logs: np.ndarray, places: np.ndarray, trusted: np.ndarray, tagset: TagSet
) -> Spans:
    """Reads the mentions of one batch, keeping those that begin at a trusted token."""
    firsts, lasts, type_ids = tagset.decode(tags)
    kept = trusted[firsts]
    return Spans(places[firsts[kept]], places[lasts[kept]], type_ids[kept], logs[firsts[kept]])


def _agreed(batches: Iterable[Spans], tokens: Tokens) -> Iterator[Spans]:
    """Yields the spans as one, after `network.agreement` has revised those of one token."""
    from gram_cnn.network.agreement import FREE, INSIDE, agree

    if not (columns := [np.concatenate(column) for column in zip(*batches, strict=True)]):
        return
    alone = columns[0] == columns[1]
    single, longer = (Spans(*(column[part] for column in columns)) for part in (alone, ~alone))
    depth = np.zeros(len(tokens.starts) + 1, np.int8)
    np.add.at(depth, longer.firsts, 1)
    np.add.at(depth, longer.lasts + 1, -1)
    types = np.where(depth[:-1].cumsum(dtype=np.int8) > 0, np.int32(INSIDE), np.int32(FREE))
    logs = np.zeros(len(types), np.float32)
    types[single.firsts], logs[single.firsts] = single.type_ids, single.log_probabilities
    words = tokens.columns["words"].ids
    types, logs = (each.numpy() for each in agree(words, tokens.owners(), types, logs))
    places = np.flatnonzero(types >= 0)
    single = Spans(places, places, types[places], logs[places])
    columns = [np.concatenate(pair) for pair in zip(single, longer, strict=True)]
    order = np.argsort(columns[0], kind="stable")
    yield Spans(*(column[order] for column in columns))


def log_odds(probabilities: Any, maths: Any = np) -> Any:
    """Returns finite log-odds. `maths` is NumPy, or TensorFlow's likeness of it."""
    probabilities = maths.clip(probabilities, 1e-6, 1 - 1e-6)
    return maths.log(probabilities / (1 - probabilities))


def confidences(logs: Any, model: Model, maths: Any = np) -> Any:
    """Calibrates the CRF's log-probabilities, given as float64."""
    slope, intercept = model.calibration
    return 1 / (1 + maths.exp(-slope * log_odds(maths.exp(logs), maths) - intercept))


def _balanced(text: str, start: int, end: int, low: int, high: int) -> tuple[int, int] | None:
    """Extends a span, within `low:high`, to a bracket's nearby partner, or gives it up."""
    for opening, closing in _BRACKETS:
        excess = text.count(opening, start, end) - text.count(closing, start, end)
        if excess == 1 and (partner := text.find(closing, end, min(end + _REACH, high))) >= 0:
            end = partner + 1
        elif (
            excess == -1 and (partner := text.rfind(opening, max(start - _REACH, low), start)) >= 0
        ):
            start = partner
        elif excess:
            return None
    return start, end


def repair_brackets(document: Document, mentions: list[Mention]) -> list[Mention]:
    """Mends or drops each mention with an unbalanced bracket, never into another mention."""
    repaired: list[Mention] = []
    edges: list[int] = []
    for number, mention in enumerate(mentions):
        if any(mention.text.count(a) != mention.text.count(b) for a, b in _BRACKETS):
            edges = edges or sorted(given_edges(document))
            after = bisect.bisect_right(edges, mention.start)
            low = max([edges[after - 1], *(other.end for other in repaired[-1:])])
            high = min(
                [edges[after], *(other.start for other in mentions[number + 1 : number + 2])]
            )
            if not (span := _balanced(document.text, mention.start, mention.end, low, high)):
                continue
            text = document.text[span[0] : span[1]]
            mention = Mention(*span, text, mention.type, mention.confidence)
        repaired.append(mention)
    return repaired


def on_whole_tokens(document: Document, mentions: list[Mention]) -> list[Mention]:
    """Drops each mention that begins or ends inside a token that the document's source gave."""
    given = (span for sentence in document.marked_sentences for span in sentence.tokens or ())
    inside = {offset for start, end in given for offset in range(start + 1, end)}
    return [m for m in mentions if m.start not in inside and m.end not in inside]


def by_document(
    documents: Sequence[Document],
    tokens: Tokens,
    batches: Iterable[Spans],
    model: Model,
    min_confidence: float = 0.0,
) -> list[list[Mention]]:
    """Returns each document's mentions in order."""
    found: list[list[Mention]] = [[] for _ in documents]
    least, reached = max(min_confidence, model.confidence_floor), -1
    for spans in _agreed(batches, tokens) if model.agreement else batches:
        starts, ends = tokens.starts[spans.firsts], tokens.ends[spans.lasts]
        owners = tokens.origins.searchsorted(starts, "right") - 1
        certainties = confidences(spans.log_probabilities.astype(float), model)
        origins = tokens.origins[owners]
        columns = (owners, origins, starts - origins, ends - origins, spans.type_ids)
        for owner, origin, start, end, type_id, confidence in zip(
            *(column.tolist() for column in (*columns, certainties)), strict=True
        ):
            if origin + start < reached:  # Two windows of a very long sentence disagree.
                continue
            reached = origin + end
            if confidence >= least:
                text = documents[owner].text[start:end]
                found[owner].append(Mention(start, end, text, model.types[type_id], confidence))
    if model.repair_brackets:
        found = list(map(repair_brackets, documents, found))
    return list(map(on_whole_tokens, documents, found)) if model.whole_tokens else found
