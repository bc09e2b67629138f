"""Finds the sentence of each mention, and its text."""

import numpy as np

from gram_cnn.core.document import Document
from gram_cnn.summary.store import Store
from gram_cnn.text.splitting import sentence_starts

# Text with no full stops, such as a table, is cut into parts this long, from its first mention.
_LONGEST = 1000
_CONTEXT = 500  # The characters that are shown before and after such a part.


def edges_of(document: Document) -> set[int]:
    """Where the sentences of a document begin, and where the last one ends."""
    marked = [sentence.start for sentence in document.marked_sentences]
    passages = [passage.start for passage in document.passages]
    return {0, len(document.text), *passages, *(marked or sentence_starts(document.text))}


def locate(edges: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> dict[str, np.ndarray]:
    """Gives each mention its sentence: the bounds, and an offset that stands for it.

    Args:
        edges: Those of all sentences.
        starts, ends: Those of the mentions. They are returned too, counted from that offset.
    """
    in_order = np.sort(starts)
    begun = np.searchsorted(in_order, edges, "left")
    ended = np.searchsorted(np.sort(ends), edges, "right")
    edges = np.sort(edges[begun <= ended])  # An edge within a mention is a false one.
    after = np.searchsorted(edges, starts, "right").clip(1, len(edges) - 1)
    first_mention = in_order[np.searchsorted(in_order, edges[after - 1])]
    offset = first_mention + (starts - first_mention) // _LONGEST * _LONGEST
    bounds = {"sentence_start": edges[after - 1], "sentence_stop": edges[after]}
    return {"sentence": offset, "start": starts - offset, "stop": ends - offset, **bounds}


def excerpt(store: Store, sentence: int, start: int, stop: int) -> tuple[str, int]:
    """The text to show of what `locate` found, and where in it the sentence's offset lies."""
    left, right = max(start, sentence - _CONTEXT), min(stop, sentence + _LONGEST + _CONTEXT)
    before = "…" if left > start else ""
    after = "…" if right < stop else ""
    text = store.text(left, right).rstrip().removesuffix(";")  # Some exports end sections in ".;".
    return before + text + after, len(before) + sentence - left
