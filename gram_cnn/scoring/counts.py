"""Precision, recall and F1."""

import dataclasses


@dataclasses.dataclass
class Counts:
    """True positives, false positives and false negatives. A ratio of nothing is 0."""

    tp: int = 0
    fp: int = 0
    fn: int = 0

    @property
    def precision(self) -> float:
        return self.tp / max(self.tp + self.fp, 1)

    @property
    def recall(self) -> float:
        return self.tp / max(self.tp + self.fn, 1)

    @property
    def f1(self) -> float:
        return 2 * self.tp / max(2 * self.tp + self.fp + self.fn, 1)

    def as_dict(self) -> dict[str, float]:
        return {key: getattr(self, key) for key in ("tp", "fp", "fn", "precision", "recall", "f1")}
