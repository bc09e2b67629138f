"""How far a score would move on another sample of documents.

Documents with the same counts are interchangeable, so each method draws how often it takes each
distinct row of counts. Time and memory then depend on those rows, however large the corpus.
"""

import dataclasses

import numpy as np

from gram_cnn.scoring.scorers import Scores

SAMPLES = 5_000
_SAMPLES_AT_ONCE = 500


@dataclasses.dataclass
class Comparison:
    """One system against another on the same documents.

    Attributes:
        difference: The first system's F1 less the second's.
        interval: The difference's 95% paired bootstrap interval.
        p_value: Two-sided, from swapping the systems' answers for random documents.
    """

    difference: float
    interval: tuple[float, float] | None
    p_value: float


def f1_interval(scores: Scores, seed: int = 0) -> tuple[float, float] | None:
    """The 95% percentile bootstrap interval of F1. None if there are not two documents to draw."""
    if len(scores.matches) < 2:
        return None
    return _middle(_f1(_resample(_rows(scores), np.random.default_rng(seed))))


def compare(first: Scores, second: Scores, seed: int = 0) -> Comparison:
    """Compares two systems that were scored against the same gold documents."""
    generator = np.random.default_rng(seed)
    ours, theirs = _rows(first), _rows(second)
    difference = first.f1 - second.f1
    interval = None
    if len(ours) > 1:
        totals = _resample(np.hstack([ours, theirs]), generator)
        interval = _middle(_f1(totals[:, :3]) - _f1(totals[:, 3:]))
    distinct, counts = np.unique(theirs - ours, axis=0, return_counts=True)
    shape = (_SAMPLES_AT_ONCE, len(distinct))
    shifts = np.vstack([generator.binomial(counts, 0.5, shape) @ distinct for _ in _rounds()])
    by_chance = _f1(ours.sum(axis=0) + shifts) - _f1(theirs.sum(axis=0) - shifts)
    as_large = np.count_nonzero(np.abs(by_chance) >= abs(difference) - 1e-12)
    return Comparison(difference, interval, (int(as_large) + 1) / (SAMPLES + 1))


def _rows(scores: Scores) -> np.ndarray:
    """Each document's TP, FP and FN. Shape (documents, 3)."""
    rows = [(len(match.found), len(match.false), len(match.missed)) for match in scores.matches]
    return np.array(rows, np.int64).reshape(-1, 3)


def _rounds() -> range:
    return range(SAMPLES // _SAMPLES_AT_ONCE)


def _resample(rows: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    """The column totals of samples of the rows, with replacement. Shape (SAMPLES, columns)."""
    distinct, counts = np.unique(rows, axis=0, return_counts=True)
    shares = counts / len(rows)
    return np.vstack(
        [generator.multinomial(len(rows), shares, _SAMPLES_AT_ONCE) @ distinct for _ in _rounds()]
    )


def _f1(totals: np.ndarray) -> np.ndarray:
    tp, fp, fn = totals.T
    return 2 * tp / np.maximum(2 * tp + fp + fn, 1)


def _middle(values: np.ndarray) -> tuple[float, float]:
    low, high = np.quantile(values, [0.025, 0.975])
    return float(low), float(high)
