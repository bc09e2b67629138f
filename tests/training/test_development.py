"""What development documents decide."""

import dataclasses

import numpy as np
import pytest

from gram_cnn import Document, Mention
from gram_cnn.core.document import Sentence
from gram_cnn.models import model_folder
from gram_cnn.tagging.mentions import Spans
from gram_cnn.training import development
from gram_cnn.training.corpora import Corpus

TEXT = "Low Ca(2) and p53-null"  # Eight tokens, of which the file gives the last three as one.
GIVEN = [Sentence(0, len(TEXT), [(0, 3), (4, 9), (10, 13), (14, 22)])]


class Unused:
    def function(self):
        return None


@pytest.mark.parametrize(
    ("gold", "sentences", "rules"),
    [
        (["Ca(2)", "p53"], [], (True, False)),
        (["Ca(2", "p53"], [], (False, False)),
        (["Ca(2)"], GIVEN, (True, True)),
        (["Ca(2)", "p53"], GIVEN, (True, False)),
    ],
)
def test_a_rule_is_turned_on_only_if_it_helps(model_dir, monkeypatch, gold, sentences, rules):
    found = Spans(*map(np.array, ([1, 6], [3, 6], [1, 1], [-0.1, -0.1])))  # "Ca(2" and "p53".
    monkeypatch.setattr(development, "find_spans", lambda *_: found)
    model = dataclasses.replace(model_folder.load(model_dir), calibration=(1, 0))
    mentions = [Mention(at := TEXT.index(name), at + len(name), name, "Gene") for name in gold]
    corpus = Corpus.of("", [Document("1", TEXT, mentions, sentences=sentences)])
    development.Development([corpus], model, Unused()).finish(model)
    assert (model.repair_brackets, model.whole_tokens) == rules


def test_calibration_recovers_a_known_overconfidence():
    generator = np.random.default_rng(0)
    odds = generator.normal(2, 3, 5000)
    right = generator.random(5000) < 1 / (1 + np.exp(1 - odds / 2))
    outcomes = list(zip(1 / (1 + np.exp(-odds)), right, strict=True))
    assert development.fit_calibration(outcomes) == pytest.approx((0.5, -1), abs=0.1)
    assert development.fit_calibration([]) == (1, 0)
