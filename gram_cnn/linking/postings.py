"""An inverted index in flat arrays."""

import collections
import itertools
from collections.abc import Iterable

import numpy as np


class Postings:
    """Lists, for each item, the rows that hold it.

    Attributes:
        numbers: Each item's number, in order of first appearance.
        sizes: How many items each row holds. Shape (rows,).
        counts: How many rows hold each item. Shape (items,).
        rows: The rows that hold the first item, then those that hold the second, and so on.
    """

    def __init__(self, rows: Iterable[Iterable[str]]) -> None:
        numbers: dict[str, int] = collections.defaultdict(itertools.count().__next__)
        items: list[int] = []
        ends = [0]
        for row in rows:
            items.extend(map(numbers.__getitem__, row))
            ends.append(len(items))
        flat = np.array(items, np.int32)
        self.numbers = dict(numbers)
        self.sizes = np.diff(ends)
        self.counts = np.bincount(flat)
        self.rows = np.repeat(np.arange(len(self.sizes)), self.sizes)[flat.argsort(kind="stable")]
        self._starts = [0, *np.cumsum(self.counts).tolist()]

    def holding(self, item: str) -> np.ndarray:
        """Returns the rows that hold an item, in order."""
        number = self.numbers.get(item)
        if number is None:
            return self.rows[:0]
        return self.rows[self._starts[number] : self._starts[number + 1]]
