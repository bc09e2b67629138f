"""Scores a corpus by one of three rules."""

import collections
import dataclasses
import warnings
from collections.abc import Iterable

from gram_cnn.core.document import Document
from gram_cnn.core.errors import GramCnnError
from gram_cnn.scoring import jnlpba
from gram_cnn.scoring.counts import Counts
from gram_cnn.scoring.matching import Match, match_bc2gm, match_exactly, trimmed
from gram_cnn.scoring.pairing import pair
from gram_cnn.text.types import type_conflict, types_in

SCORERS = ("exact", "jnlpba", "bc2gm")


@dataclasses.dataclass
class Scores(Counts):
    """The counts over all types, and what lies behind them.

    Attributes:
        by_type: Empty when types are ignored.
        boundaries: From the jnlpba scorer, the "left" and "right" boundary scores.
        matches: The outcome of each gold document, in order.
        missing: The ids of gold documents absent from the predictions. Their mentions are missed.
        extra: The ids of predicted documents absent from gold. They are not scored.
    """

    by_type: dict[str, Counts] = dataclasses.field(default_factory=dict)
    boundaries: dict[str, "Scores"] = dataclasses.field(default_factory=dict)
    matches: list[Match] = dataclasses.field(default_factory=list, repr=False)
    missing: list[str] = dataclasses.field(default_factory=list, repr=False)
    extra: list[str] = dataclasses.field(default_factory=list, repr=False)


def score(
    gold: Iterable[Document],
    predicted: Iterable[Document],
    scorer: str = "exact",
    alternatives: Iterable[Document] | None = None,
    ignore_types: bool = False,
) -> Scores:
    """Scores predictions against gold mentions. Warns if the two share no type.

    Args:
        scorer: "exact", or the rule of a shared task's script: "jnlpba" or "bc2gm".
        alternatives: For "bc2gm", the gold documents with their alternative mentions.
        ignore_types: Compare spans only, as "bc2gm" always does.
    """
    if scorer not in SCORERS:
        raise GramCnnError(f"there is no scorer {scorer!r}. Choose from: {', '.join(SCORERS)}.")
    if alternatives is not None and scorer != "bc2gm":
        raise GramCnnError(f"only the bc2gm scorer takes alternatives, not {scorer}.")
    gold, predicted = list(map(trimmed, gold)), list(map(trimmed, predicted))
    ignore_types = ignore_types or scorer == "bc2gm"
    if not ignore_types and (conflict := type_conflict(types_in(gold), types_in(predicted))):
        warnings.warn(f"{conflict} Pass ignore_types=True to compare spans only.", stacklevel=2)
    if scorer == "jnlpba":
        gold, predicted = jnlpba.mark_stray_tags(gold), jnlpba.mark_stray_tags(predicted)
    pairing = pair(gold, predicted)
    if scorer == "bc2gm":
        allowed = pair(gold, list(map(trimmed, alternatives or ()))).mentions
        matches = list(map(match_bc2gm, gold, pairing.mentions, allowed))
    else:
        rule = jnlpba.match_jnlpba if scorer == "jnlpba" else match_exactly
        matches = [rule(g, p, ignore_types) for g, p in zip(gold, pairing.mentions, strict=True)]
    scores = _total(_count_by_type(matches), ignore_types)
    scores.matches, scores.missing, scores.extra = matches, pairing.missing, pairing.extra
    if scorer == "jnlpba":
        for side in ("left", "right"):
            by_type = jnlpba.boundary_counts(gold, pairing.mentions, side, ignore_types)
            scores.boundaries[side] = _total(by_type, ignore_types)
    return scores


def _count_by_type(matches: list[Match]) -> dict[str, Counts]:
    tp = collections.Counter(mention.type for match in matches for mention, _ in match.found)
    fp = collections.Counter(mention.type for match in matches for mention in match.false)
    fn = collections.Counter(mention.type for match in matches for mention in match.missed)
    return {name: Counts(tp[name], fp[name], fn[name]) for name in sorted(tp | fp | fn)}


def _total(by_type: dict[str, Counts], ignore_types: bool) -> Scores:
    rows = by_type.values()
    tp, fp, fn = (sum(getattr(row, name) for row in rows) for name in ("tp", "fp", "fn"))
    return Scores(tp, fp, fn, by_type={} if ignore_types else by_type)
