"""Whether mentions of confidence p are right with frequency p."""

from collections.abc import Iterable

from gram_cnn.scoring.scorers import Scores


def expected_calibration_error(outcomes: Iterable[tuple[float, bool]], bins: int = 10) -> float:
    """The gap between confidence and accuracy in bins of equal width, weighted by their size.

    Args:
        outcomes: Each prediction's confidence, and whether it was right.
    """
    gaps, total = [0.0] * bins, 0
    for confidence, right in outcomes:
        gaps[max(min(int(confidence * bins), bins - 1), 0)] += confidence - right
        total += 1
    return sum(map(abs, gaps)) / max(total, 1)


def confidence_outcomes(scores: Scores) -> list[tuple[float, bool]]:
    """The confidence of each scored prediction that has one, and whether it was right."""
    right = {id(guess): guess for match in scores.matches for _, guess in match.found}.values()
    false = [guess for match in scores.matches for guess in match.false]
    outcomes = [(guess, True) for guess in right] + [(guess, False) for guess in false]
    return [(m.confidence, is_right) for m, is_right in outcomes if m.confidence is not None]


def calibration_error(scores: Scores, bins: int = 10) -> float | None:
    """The expected calibration error of scored predictions. None if they have no confidences."""
    outcomes = confidence_outcomes(scores)
    return expected_calibration_error(outcomes, bins) if outcomes else None
