"""What development documents decide."""

import dataclasses

import numpy as np
import pytest

from gram_cnn import Document, Mention
from gram_cnn.core.document import Sentence
from gram_cnn.models import model_folder
from gram_cnn.text.batches import Prediction
from gram_cnn.training import development
from gram_cnn.training.corpora import Corpus

TEXT = "Low Ca(2) and p53-null"  # Eight tokens, of which the file gives the last three as one.
GIVEN = [Sentence(0, len(TEXT), [(0, 3), (4, 9), (10, 13), (14, 22)])]


class Fixed:
    """A predictor that finds the genes "Ca(2" and "p53"."""

    def __init__(self, tagset):
        self.tags = np.array([0, *tagset.encode(3, 1), 0, 0, *tagset.encode(1, 1), 0, 0], np.int32)

    def function(self):
        return lambda _: Prediction(self.tags[:, None], np.full((9, 1), -0.1, np.float32))


@pytest.mark.parametrize(
    ("gold", "sentences", "rules"),
    [
        (["Ca(2)", "p53"], [], (True, False)),
        (["Ca(2", "p53"], [], (False, False)),
        (["Ca(2)"], GIVEN, (True, True)),
        (["Ca(2)", "p53"], GIVEN, (True, False)),
    ],
)
def test_a_rule_is_turned_on_only_if_it_helps(model_dir, gold, sentences, rules):
    model = dataclasses.replace(model_folder.load(model_dir), calibration=(1, 0))
    mentions = [Mention(at := TEXT.index(name), at + len(name), name, "Gene") for name in gold]
    corpus = Corpus.of("", [Document("1", TEXT, mentions, sentences=sentences)])
    development.Development([corpus], model, Fixed(model.tagset)).finish(model)
    assert (model.repair_brackets, model.whole_tokens) == rules


def test_inner_mentions_count_only_in_a_corpus_that_marks_some(model_dir, monkeypatch):
    outer, inner = Mention(14, 22, "p53-null", "Gene"), Mention(14, 17, "p53", "Gene")
    other = Mention(14, 22, "p53-null", "Disease")
    golds = [outer], [outer, other]
    corpora = [Corpus.of("", [Document(str(n), TEXT, gold)]) for n, gold in enumerate(golds)]
    found = [Document(str(n), TEXT, [outer, inner]) for n in range(2)]
    monkeypatch.setattr(development.Trial, "tagged", lambda *_: found)
    model = model_folder.load(model_dir)
    scores = development.Development(corpora, model, None).score(model)
    assert (scores.tp, scores.fp, scores.fn) == (2, 1, 1)


def test_calibration_recovers_a_known_overconfidence():
    generator = np.random.default_rng(0)
    odds = generator.normal(2, 3, 5000)
    right = generator.random(5000) < 1 / (1 + np.exp(1 - odds / 2))
    outcomes = list(zip(1 / (1 + np.exp(-odds)), right, strict=True))
    assert development.fit_calibration(outcomes) == pytest.approx((0.5, -1), abs=0.1)
    assert development.fit_calibration([]) == (1, 0)
