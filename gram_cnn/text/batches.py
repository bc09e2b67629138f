"""Lays sentences end to end for the network, with no padding."""

import dataclasses
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from gram_cnn.text.tokens import Tokens

# A longer sentence is read in overlapping windows, so that the CRF's loop stays short. The margin
# exceeds the reach of any network's convolutions.
MAX_SENTENCE = 512
MARGIN = 64
# These bound the table of projections, the largest array in tagging.
MAX_TOKENS = 1 << 17
MAX_WORDS = 14_000
MAX_SCORES = 3 << 20  # Tokens times tags, which bounds the CRF's arrays.


class Prediction(NamedTuple):
    """Each token's tag and its mention's log-probability, in arrays of shape (tokens, depths)."""

    tags: np.ndarray
    logs: np.ndarray


@dataclasses.dataclass
class Batch:
    """Some stretches of tokens, each a sentence or a window of one.

    Attributes:
        places: The index in `Tokens` of each token here.
        inputs: What the network reads. `columns` has, by name, distinct strings and each token's
            index among them. `sentences` numbers each token's stretch from 1.
        trusted: Picks the tokens whose tags count. The others are only a window's context.
    """

    places: np.ndarray
    inputs: dict[str, Any]
    trusted: np.ndarray | slice = dataclasses.field(default_factory=lambda: slice(None))


def gather(tokens: Tokens, firsts: np.ndarray, stops: np.ndarray) -> Batch:
    """Makes one batch of the stretches `firsts[i]:stops[i]`."""
    lengths = stops - firsts
    places = np.repeat(stops - lengths.cumsum(), lengths) + np.arange(lengths.sum())
    columns = {}
    for name, column in tokens.columns.items():
        names, ids = column.names, column.ids[places]
        if len(places) < len(column.ids):
            used, ids = np.unique(ids, return_inverse=True)
            names = names[used]
        columns[name] = (names, ids.astype(np.int32))
    sentences = np.repeat(np.arange(1, len(lengths) + 1, dtype=np.int32), lengths)
    return Batch(places, {"columns": columns, "sentences": sentences})


def groups(lengths: np.ndarray, size: int) -> list[np.ndarray]:
    """Cuts a sequence of stretches into runs of about `size` tokens, and returns their indices."""
    runs = (lengths.cumsum() - lengths) // size
    return np.split(np.arange(len(lengths)), np.flatnonzero(np.diff(runs)) + 1)


def _windows(bounds: np.ndarray) -> np.ndarray:
    """Cuts overlong sentences into windows. Any other sentence is one window, with no margins.

    Returns:
        For each window, the first token and the stop of what is read, then of what is trusted.
    """
    lengths = np.diff(bounds)
    core = MAX_SENTENCE - 2 * MARGIN
    counts = np.where(lengths <= MAX_SENTENCE, 1, np.ceil(lengths / core)).astype(int)
    sentence_first, sentence_stop = np.repeat(bounds[:-1], counts), np.repeat(bounds[1:], counts)
    number_in_sentence = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    firsts = sentence_first + core * number_in_sentence
    stops = np.append(firsts[1:], bounds[-1])
    read = np.maximum(firsts - MARGIN, sentence_first), np.minimum(stops + MARGIN, sentence_stop)
    return np.stack([*read, firsts, stops], 1)


def _batches(tokens: Tokens, windows: np.ndarray) -> Iterator[Batch]:
    """Yields the windows as one batch, or as several if they hold too many distinct words."""
    firsts, stops, trusted_firsts, trusted_stops = windows.T
    batch = gather(tokens, firsts, stops)
    words, _ = batch.inputs["columns"]["words"]
    if len(words) > MAX_WORDS:
        for half in np.array_split(windows, 2):
            yield from _batches(tokens, half)
    else:
        low, high = np.repeat([trusted_firsts, trusted_stops], stops - firsts, axis=1)
        batch.trusted = (low <= batch.places) & (batch.places < high)
        yield batch


def for_tagging(tokens: Tokens, scores: int = 1) -> Iterator[Batch]:
    """Yields batches that trust each token once, in order.

    Args:
        scores: How many the network gives each token.
    """
    if len(tokens.starts):
        windows = _windows(tokens.bounds)
        for group in groups(windows[:, 1] - windows[:, 0], min(MAX_TOKENS, MAX_SCORES // scores)):
            yield from _batches(tokens, windows[group])
