"""Turns gold mentions, which are character offsets, into a tag for each token."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from gram_cnn.document import Document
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
    result = Alignment(np.zeros(len(tokens.starts), np.int32), tokens.bounds, len(spans))
    inner = np.zeros(len(tokens.starts), bool)
    for start, end, type_id in sorted(spans, key=lambda span: (span[0] - span[1], span)):
        first, last = tokens.starts.searchsorted(start), tokens.ends.searchsorted(end)
        if (
            not first <= last < len(tokens.ends)
            or (tokens.starts[first], tokens.ends[last]) != (start, end)
            or last >= tokens.bounds[tokens.bounds.searchsorted(first, "right")]
        ):
            result.off_tokens += 1
        elif result.tags[first : last + 1].any():
            result.overlapped += 1
        else:
            result.tags[first : last + 1] = tagset.encode(last - first + 1, type_id)
            inner[first + 1 : last + 1] = True
    cuts = [
        cut
        for sentence in np.flatnonzero(np.diff(tokens.bounds) > MAX_SENTENCE)
        for cut in range(tokens.bounds[sentence], tokens.bounds[sentence + 1], MAX_SENTENCE // 2)
    ]
    outer = np.flatnonzero(~inner)
    result.bounds = np.union1d(tokens.bounds, outer[outer.searchsorted(cuts, "right") - 1])
    return result
