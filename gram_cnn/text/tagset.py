"""A model's tags: which may follow which, and how a span of tokens becomes tags."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from gram_cnn.core import schemes


def continuations(tags: Sequence[str]) -> np.ndarray:
    """Returns whether tag j, after tag i, continues its mention. Shape (tags, tags)."""
    roles, types = np.array([tag[0] for tag in tags]), np.array([tag[2:] for tag in tags])
    unfinished, inner = np.isin(roles, ["B", "I"]), np.isin(roles, ["I", "E"])
    return unfinished[:, None] & inner & (types[:, None] == types)


def allowed_transitions(tags: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Returns which IOB2 or IOBES tags may come first, follow each other, and come last."""
    roles = np.array([tag[0] for tag in tags])
    first = np.isin(roles, ["O", "B", "S"])
    last = np.isin(roles, ["O", "E", "S"]) | ("E" not in roles)
    return first, (last[:, None] & first) | continuations(tags), last


@dataclasses.dataclass(frozen=True)
class TagSet:
    """`O`, then for each type `B` and `I`, and under IOBES `E` and `S`."""

    types: tuple[str, ...]
    scheme: str

    @property
    def _roles(self) -> str:
        return "BIES" if self.scheme == "iobes" else "BI"

    @functools.cached_property
    def names(self) -> list[str]:
        """The tags in the order of their ids."""
        return ["O", *(f"{role}-{name}" for name in self.types for role in self._roles)]

    @functools.cached_property
    def _ids(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.names)}

    def encode(self, length: int, type_id: int) -> list[int]:
        """Returns the tag ids of a mention of `length` tokens."""
        roles = schemes.encode([(0, length, "")], length, self.scheme)
        return [self._ids[f"{role}-{self.types[type_id]}"] for role in roles]

    def type_ids(self, tags: Any) -> Any:
        """Returns the type id of each of an array of tags, and -1 for `O`."""
        return (tags - 1) // len(self._roles)
