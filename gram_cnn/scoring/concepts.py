"""Scores the concept ids of predicted mentions."""

import dataclasses
from collections.abc import Callable, Iterable

from gram_cnn.core import concept_ids
from gram_cnn.core.document import Document, Mention
from gram_cnn.scoring.analysis import Mistake
from gram_cnn.scoring.counts import Counts
from gram_cnn.scoring.scorers import Scores

NameOf = Callable[[str, str], str | None]
"""Given a concept's id and its mention's type, returns its name."""


@dataclasses.dataclass
class ConceptScores:
    """How well the mentions that were found are linked.

    Attributes:
        mentions: The gold mentions that were found.
        composite: Those of them that have several concepts in gold.
        accuracy: The share linked rightly, when one of a composite's concepts is enough.
        strict_accuracy: The same when all of a composite's concepts are needed.
        end_to_end: Over all mentions: span, type and concept must be right.
        mistakes: The found mentions that are linked wrongly.
    """

    mentions: int
    composite: int
    accuracy: float
    strict_accuracy: float
    end_to_end: Counts
    mistakes: list[Mistake] = dataclasses.field(repr=False)


def score_concepts(scores: Scores, aliases: concept_ids.Aliases | None = None) -> ConceptScores:
    """Compares the concepts of each gold mention and the prediction that found it.

    Args:
        aliases: Gives a concept's other ids, as `Linker.aliases` does.
    """
    pairs = [(p.concept_id, g.concept_id) for match in scores.matches for g, p in match.found]
    mistakes = [
        Mistake(match, gold, [guess])
        for match in scores.matches
        for gold, guess in match.found
        if not concept_ids.matches(guess.concept_id, gold.concept_id, aliases)
    ]
    right, wrong = len(pairs) - len(mistakes), len(mistakes)
    strictly_right = sum(concept_ids.matches(*pair, aliases, strict=True) for pair in pairs)
    return ConceptScores(
        mentions=len(pairs),
        composite=sum(len(concept_ids.split(gold)) > 1 for _, gold in pairs),
        accuracy=right / max(len(pairs), 1),
        strict_accuracy=strictly_right / max(len(pairs), 1),
        end_to_end=Counts(right, scores.fp + wrong, scores.fn + wrong),
        mistakes=mistakes,
    )


def name_gold_concepts(mistakes: Iterable[Mistake], name_of: NameOf) -> None:
    """Gives each mistake a gold mention with its concepts' names, which corpora seldom hold."""
    for mistake in mistakes:
        if mistake.gold and not mistake.gold.concept_name:
            ids = concept_ids.split(mistake.gold.concept_id)
            names = [name_of(each, mistake.gold.type) or "" for each in ids]
            if any(names):
                mistake.gold = dataclasses.replace(mistake.gold, concept_name="|".join(names))


def names_in(mentions: Iterable[Mention]) -> NameOf:
    """Knows the names that mentions of a single concept give it."""
    names = {}
    for mention in mentions:
        ids = concept_ids.split(mention.concept_id)
        if mention.concept_name and len(ids) == 1:
            names[ids[0], mention.type] = mention.concept_name
    return lambda concept_id, type_name: names.get((concept_id, type_name))


def have_concepts(documents: Iterable[Document]) -> bool:
    """Whether any mention names a concept."""
    return any(concept_ids.split(m.concept_id) for document in documents for m in document.entities)


def without_concepts(document: Document) -> Document:
    """The document with its mentions unlinked, so that a linker cannot see the answers."""
    mentions = [
        dataclasses.replace(m, concept_id=None, concept_name=None, concept_score=None)
        for m in document.entities
    ]
    return dataclasses.replace(document, entities=mentions)
