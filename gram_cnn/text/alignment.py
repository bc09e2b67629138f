"""Turns gold mentions, which are character offsets, into a tag for each token."""

import dataclasses
import functools
from collections.abc import Sequence

import numpy as np

from gram_cnn.core.document import Document
from gram_cnn.text.batches import MAX_SENTENCE
from gram_cnn.text.tagset import TagSet
from gram_cnn.text.tokens import Tokens


@dataclasses.dataclass
class Alignment:
    """Training targets, and how many gold mentions they leave out.

    Attributes:
        bounds: As in `Tokens`, with overlong sentences cut and none cut inside a mention.
        off_tokens: Mentions that begin or end inside a token, or cross a sentence boundary.
        overlapped: Mentions that gave way to a longer one.
    """

    tags: np.ndarray
    bounds: np.ndarray
    mentions: int = 0
    off_tokens: int = 0
    overlapped: int = 0


def align(documents: Sequence[Document], tokens: Tokens, tagset: TagSet) -> Alignment:
    """Tags `tokens`, which came from `documents`."""
    type_ids = {name: number for number, name in enumerate(tagset.types)}
    spans = set()
    for document, origin in zip(documents, tokens.origins.tolist(), strict=False):
        for mention in document.entities:
            text = document.text[mention.start : mention.end]  # Annotators often catch a space.
            start, end = mention.end - len(text.lstrip()), mention.start + len(text.rstrip())
            spans.add((origin + start, origin + end, type_ids[mention.type]))
    starts, ends, kinds = np.array(list(spans), np.int64).reshape(-1, 3).T
    firsts, stops = tokens.starts.searchsorted(starts), tokens.ends.searchsorted(ends) + 1
    fitting = (
        (np.append(tokens.starts, -1)[firsts] == starts)
        & (np.append(tokens.ends, -1)[stops - 1] == ends)
        & (tokens.bounds.searchsorted(firsts, "right") == tokens.bounds.searchsorted(stops))
        & (firsts < stops)
    )
    order = np.lexsort((kinds, starts, starts - ends))
    order = order[fitting[order]]
    tags = np.zeros(len(tokens.starts), np.int32)
    result = Alignment(tags, tokens.bounds, len(spans), len(spans) - len(order))
    taken, encode = bytearray(len(tags)), functools.cache(tagset.encode)
    for first, stop, kind in zip(*(a[order].tolist() for a in (firsts, stops, kinds)), strict=True):
        if any(taken[first:stop]):
            result.overlapped += 1
        else:
            tags[first:stop] = encode(stop - first, kind)
            taken[first:stop] = b"B".ljust(stop - first, b"I")
    cuts = [
        cut
        for sentence in np.flatnonzero(np.diff(tokens.bounds) > MAX_SENTENCE)
        for cut in range(tokens.bounds[sentence], tokens.bounds[sentence + 1], MAX_SENTENCE // 2)
    ]
    outer = np.flatnonzero(np.frombuffer(taken, "S1") != b"I")
    result.bounds = np.union1d(tokens.bounds, outer[outer.searchsorted(cuts, "right") - 1])
    return result
