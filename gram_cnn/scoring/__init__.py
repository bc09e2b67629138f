"""Scores predicted mentions against gold mentions, on character offsets."""

from gram_cnn.scoring.counts import Counts
from gram_cnn.scoring.scorers import SCORERS, Scores, score

__all__ = ["SCORERS", "Counts", "Scores", "score"]
