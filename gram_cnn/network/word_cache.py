"""Remembers what the network made of each word, from one batch to the next."""

import threading
from collections.abc import Callable

import numpy as np

_BYTES = 32 << 20


class WordCache:
    """A table of fixed size, in which a key has one possible place.

    A new key takes its place, unless the batch also uses the key that is there. So the many rare
    words do not push out the common ones.
    """

    def __init__(self, width: int) -> None:
        self._keys = np.full(_BYTES // (4 * width), -1, np.int64)
        self._values = np.zeros((len(self._keys), width), np.float32)
        self._lock = threading.Lock()

    def get(self, keys: np.ndarray, compute: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """Returns a row for each key. `compute` maps the indices of unknown keys to their rows."""
        places = keys % len(self._keys)
        with self._lock:
            known = self._keys[places] == keys
            values = self._values.take(places, 0)
        unknown = np.flatnonzero(~known)
        if len(unknown):
            values[unknown] = compute(unknown)
            free = unknown[~np.isin(places[unknown], places[known])]
            places, firsts = np.unique(places[free], return_index=True)
            with self._lock:
                self._keys[places] = keys[free[firsts]]
                self._values[places] = values[free[firsts]]
        return values
