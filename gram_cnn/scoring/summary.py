"""Gathers everything known of a score into the object that `evaluate --json` prints."""

import dataclasses
from typing import Any

from gram_cnn.core.document import Mention
from gram_cnn.scoring import analysis, calibration, nesting, uncertainty
from gram_cnn.scoring.concepts import ConceptScores
from gram_cnn.scoring.counts import Counts
from gram_cnn.scoring.scorers import Scores

Summary = dict[str, Any]


def summarise(scores: Scores, *, examples: int = 3, seed: int = 0) -> Summary:
    """The counts, the interval, the kinds of error and, where it applies, calibration."""
    summary = _with_types(scores)
    summary["f1_interval"] = uncertainty.f1_interval(scores, seed)
    summary["documents"] = len(scores.matches)
    summary["missing_documents"] = len(scores.missing)
    summary["extra_documents"] = len(scores.extra)
    depths = nesting.by_depth(scores)
    if depths["inner"] != Counts():
        summary |= {name: counts.as_dict() for name, counts in depths.items()}
    for side, boundary in scores.boundaries.items():
        summary[f"{side}_boundary"] = _with_types(boundary)
    if (error := calibration.calibration_error(scores)) is not None:
        summary["calibration_error"] = error
    summary["errors"] = {
        kind: {"count": len(mistakes), "examples": list(map(_example, _spread(mistakes, examples)))}
        for kind, mistakes in analysis.analyse(scores).items()
    }
    return summary


def summarise_baseline(scores: Scores, baseline: Scores, seed: int = 0) -> Summary:
    """A baseline's counts, and how far `scores` lies above them."""
    return baseline.as_dict() | dataclasses.asdict(uncertainty.compare(scores, baseline, seed))


def summarise_concepts(concepts: ConceptScores) -> Summary:
    """The linking accuracies, and the counts from end to end."""
    names = ("mentions", "composite", "accuracy", "strict_accuracy")
    return {name: getattr(concepts, name) for name in names} | concepts.end_to_end.as_dict()


def _with_types(scores: Scores) -> Summary:
    by_type = {name: counts.as_dict() for name, counts in scores.by_type.items()}
    return {**scores.as_dict(), "by_type": by_type}


def _spread(mistakes: list[analysis.Mistake], count: int) -> list[analysis.Mistake]:
    """Picks from across the corpus: neighbouring errors are often one name repeated."""
    count = min(count, len(mistakes))
    return [mistakes[i * len(mistakes) // count] for i in range(count)]


def _example(mistake: analysis.Mistake) -> Summary:
    def describe(mention: Mention) -> Summary:
        return {name: getattr(mention, name) for name in ("start", "end", "text", "type")}

    return {
        "document": mistake.document.id,
        "gold": describe(mistake.gold) if mistake.gold else None,
        "predicted": list(map(describe, mistake.predicted)),
    }
