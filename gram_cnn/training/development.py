"""What the development documents decide: the best weights, rules for mentions, calibration."""

import dataclasses
import warnings
from collections.abc import Sequence

import numpy as np

from gram_cnn import scoring
from gram_cnn.core.document import Document, Mention
from gram_cnn.models.model_folder import Model
from gram_cnn.network.decoding import log_odds
from gram_cnn.network.predictor import Predictor
from gram_cnn.scoring.calibration import confidence_outcomes
from gram_cnn.tagging import mentions
from gram_cnn.tagging.preparation import prepare
from gram_cnn.text import batches
from gram_cnn.text.types import only_types
from gram_cnn.training.corpora import Corpus, documents_in

_PRIOR = 5.0  # Holds the calibration near the CRF's own probabilities when mentions are few.


def fit_calibration(outcomes: Sequence[tuple[float, bool]]) -> tuple[float, float]:
    """Platt scaling: a logistic regression from the log-odds of mentions to their being right."""
    from scipy.optimize import minimize

    probabilities, right = np.array(outcomes, float).reshape(-1, 2).T
    odds = log_odds(probabilities).numpy()

    def loss(line: np.ndarray) -> float:
        fitted = line[0] * odds + line[1]
        log_loss = np.sum(np.logaddexp(0, fitted) - right * fitted)
        return log_loss + _PRIOR * np.sum((line - [1, 0]) ** 2)

    slope, intercept = minimize(loss, [1.0, 0.0], bounds=[(0.1, None), (None, None)]).x
    return round(float(slope), 4), round(float(intercept), 4)


class Trial:
    """Documents, tokenised once, to try a predictor's changing weights on."""

    def __init__(self, documents: Sequence[Document], model: Model, predictor: Predictor) -> None:
        self.documents, self.predictor = documents, predictor
        self.tokens = prepare(documents, model)
        scores = len(model.tagset.names) * model.depths
        self.batches = list(batches.for_tagging(self.tokens, scores))

    def tagged(self, model: Model) -> list[Document]:
        """Returns the documents with the mentions that the present weights find."""
        predictions = map(self.predictor.function(), self.batches)
        found = mentions.by_document(self.documents, self.tokens, predictions, model)
        return [
            dataclasses.replace(document, entities=entities)
            for document, entities in zip(self.documents, found, strict=True)
        ]


def _outermost(entities: list[Mention]) -> list[Mention]:
    kept: list[Mention] = []
    for mention in sorted(entities, key=lambda m: (m.start, -m.end)):
        if not kept or mention.start >= kept[-1].end:
            kept.append(mention)
    return kept


class Development(Trial):
    """Development documents. Each is scored on what its corpus marks: types, and inner mentions."""

    def __init__(self, corpora: Sequence[Corpus], model: Model, predictor: Predictor) -> None:
        super().__init__(only_types(documents_in(corpora), model.types), model, predictor)
        self._marked = []
        for corpus in corpora:
            is_flat = all(len(_outermost(d.entities)) == len(d.entities) for d in corpus.documents)
            self._marked += [(corpus.types, is_flat)] * len(corpus.documents)

    def score(self, model: Model) -> scoring.Scores:
        """Scores the predictor's present weights, on character offsets."""
        predicted = self.tagged(model)
        for document, (types, is_flat) in zip(predicted, self._marked, strict=True):
            entities = [m for m in document.entities if m.type in types]
            document.entities = _outermost(entities) if is_flat else entities
        with warnings.catch_warnings(action="ignore"):  # Early on, they may share no type.
            return scoring.score(self.documents, predicted)

    def finish(self, model: Model) -> None:
        """Turns on each rule for mentions that helps, and calibrates."""
        scores = self.score(model)
        rules = ["repair_brackets", "whole_tokens"]
        if model.text.long_forms:  # A model without them, as in the paper, knows only the sentence.
            rules.append("agreement")
        for rule in rules:
            with_rule = self.score(dataclasses.replace(model, **{rule: True}))  # type: ignore[arg-type]
            if with_rule.f1 > scores.f1:
                setattr(model, rule, True)
                scores = with_rule
        model.calibration = fit_calibration(confidence_outcomes(scores))
