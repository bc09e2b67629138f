"""Scores the concept ids of predicted mentions."""

import dataclasses

from gram_cnn.linking import ids
from gram_cnn.scoring.counts import Counts
from gram_cnn.scoring.scorers import Scores


@dataclasses.dataclass
class ConceptScores:
    """How well the mentions that were found are linked.

    Attributes:
        mentions: The gold mentions that were found.
        composite: Those of them that have several concepts in gold.
        accuracy: The share linked rightly, when one of a composite's concepts is enough.
        strict_accuracy: The same when all of a composite's concepts are needed.
        end_to_end: Over all mentions: span, type and concept must be right.
    """

    mentions: int
    composite: int
    accuracy: float
    strict_accuracy: float
    end_to_end: Counts


def score_concepts(scores: Scores, aliases: ids.Aliases | None = None) -> ConceptScores:
    """Compares the concepts of each gold mention and the prediction that found it.

    Args:
        aliases: Gives a concept's other ids, as `Linker.aliases` does.
    """
    pairs = [(p.concept_id, g.concept_id) for match in scores.matches for g, p in match.found]
    right = sum(ids.matches(*pair, aliases) for pair in pairs)
    strictly_right = sum(ids.matches(*pair, aliases, strict=True) for pair in pairs)
    wrong = len(pairs) - right
    return ConceptScores(
        mentions=len(pairs),
        composite=sum(len(ids.split(gold)) > 1 for _, gold in pairs),
        accuracy=right / max(len(pairs), 1),
        strict_accuracy=strictly_right / max(len(pairs), 1),
        end_to_end=Counts(right, scores.fp + wrong, scores.fn + wrong),
    )
