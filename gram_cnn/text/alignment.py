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
        tags_by_depth: Column 0 tags the outermost mentions, column 1 those directly inside them,
            and so on. Shape (tokens, depths).
        placed: The first token and the depth of each mention in the tags. Shape (mentions, 2).
        bounds: As in `Tokens`, with overlong sentences cut and none cut inside a mention.
        off_tokens: Mentions that begin or end inside a token, or cross a sentence boundary.
    """

    tags_by_depth: np.ndarray
    placed: np.ndarray
    bounds: np.ndarray
    mentions: int
    off_tokens: int

    @property
    def tags(self) -> np.ndarray:
        """The tags of the outermost mentions."""
        return self.tags_by_depth[:, 0]

    @property
    def overlapped(self) -> int:
        """How many mentions cross the edge of a longer one, or lie too deep."""
        return self.mentions - self.off_tokens - len(self.placed)


def align(
    documents: Sequence[Document], tokens: Tokens, tagset: TagSet, depths: int = 1
) -> Alignment:
    """Tags `tokens`, which came from `documents`. Of a span's two types, the first is outer."""
    starts, ends, type_ids = _distinct_spans(documents, tokens, tagset).T
    firsts, stops = tokens.starts.searchsorted(starts), tokens.ends.searchsorted(ends) + 1
    fitting = (
        (np.append(tokens.starts, -1)[firsts] == starts)
        & (np.append(tokens.ends, -1)[stops - 1] == ends)
        & (tokens.bounds.searchsorted(firsts, "right") == tokens.bounds.searchsorted(stops))
        & (firsts < stops)
    )
    longest_first = np.lexsort((type_ids, starts, starts - ends))
    spans = np.stack([firsts, stops, type_ids], 1)[longest_first[fitting[longest_first]]]

    tags = np.zeros((len(tokens.starts), depths), np.int32)
    placed, encode = [], functools.cache(tagset.encode)
    # For each token, the depth still free there, and the first token of the mention just above.
    holders = [(0, -1)] * len(tags)
    for first, stop, type_id in spans.tolist():
        depth = holders[first][0]
        if depth < depths and len(set(holders[first:stop])) == 1:
            tags[first:stop, depth] = encode(stop - first, type_id)
            holders[first:stop] = [(depth + 1, first)] * (stop - first)
            placed.append((first, depth))
    continues = np.array([name[0] in "IE" for name in tagset.names])[tags[:, 0]]
    return Alignment(
        tags_by_depth=tags,
        placed=np.array(placed, int).reshape(-1, 2),
        bounds=_shortened(tokens.bounds, np.flatnonzero(~continues)),
        mentions=len(starts),
        off_tokens=len(starts) - len(spans),
    )


def _distinct_spans(documents: Sequence[Document], tokens: Tokens, tagset: TagSet) -> np.ndarray:
    """Returns each mention's start and end, as offsets of `tokens`, and its type id."""
    type_ids = {name: number for number, name in enumerate(tagset.types)}
    spans = set()
    for document, origin in zip(documents, tokens.origins.tolist(), strict=False):
        for mention in document.entities:
            text = document.text[mention.start : mention.end]  # Annotators often catch a space.
            start, end = mention.end - len(text.lstrip()), mention.start + len(text.rstrip())
            spans.add((origin + start, origin + end, type_ids[mention.type]))
    return np.array(list(spans), np.int64).reshape(-1, 3)


def _shortened(bounds: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """Cuts overlong sentences, each time at the nearest `allowed` token before the cut."""
    cuts = [
        cut
        for sentence in np.flatnonzero(np.diff(bounds) > MAX_SENTENCE)
        for cut in range(bounds[sentence], bounds[sentence + 1], MAX_SENTENCE // 2)
    ]
    return np.union1d(bounds, allowed[allowed.searchsorted(cuts, "right") - 1])
