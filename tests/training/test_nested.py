"""Mentions inside mentions: their tags, their likelihood, and a model that learns them."""

import dataclasses
import re

import numpy as np
import pytest
import synthetic
import tensorflow as tf

import gram_cnn
from gram_cnn import Document, Mention
from gram_cnn.core.errors import UsageError
from gram_cnn.models import model_folder
from gram_cnn.models.config import NetworkConfig, TextConfig
from gram_cnn.network.model import GramCnn
from gram_cnn.text import tokens
from gram_cnn.text.alignment import align
from gram_cnn.text.tagset import TagSet
from gram_cnn.training import building, data, settings, warm_start
from gram_cnn.training.corpora import Corpus
from gram_cnn.training.loss import INNER_HANDICAP, batch_loss

PLAIN = model_folder.Model(
    text=TextConfig(long_forms=False),
    network=NetworkConfig(char_filters=2, word_size=4, filters=2, hidden_size=4),
    types=["Disease", "Gene", "Organ"],
)


def nested(count, seed=0):
    """The made-up corpus, where `breast` and `insulin` are marked too, and `gout` has two types."""
    documents = synthetic.corpus(count, seed)
    for d in documents:
        for word, name in {"breast": "Organ", "insulin": "Gene", "gout": "Organ"}.items():
            d.entities += [Mention(*m.span(), word, name) for m in re.finditer(word, d.text)]
    return documents


def test_each_mention_is_tagged_at_its_depth():
    text = "a b c d e f"
    given = [(0, 4, "x"), (0, 2, "x"), (2, 4, "y"), (1, 2, "y"), (1, 3, "x"), (3, 5, "x")]
    given += [(5, 6, "y"), (5, 6, "x")]
    document = Document("", text, [Mention(2 * a, 2 * b - 1, "", name) for a, b, name in given])
    tagset = TagSet(("x", "y"), "iob2")
    result = align([document], tokens.tokenize([document], TextConfig()), tagset, depths=3)
    assert [" ".join(tagset.names[tag] for tag in depth) for depth in result.tags_by_depth.T] == [
        "B-x I-x I-x I-x O B-x",
        "B-x I-x B-y I-y O B-y",
        "O B-y O O O O",
    ]
    assert result.overlapped == 2  # Those that cross another's edge.


def test_a_stray_few_inner_mentions_and_the_papers_presets_stay_flat():
    def depths(documents, max_depth=4):
        return data.Examples([Corpus.of("", documents)], PLAIN, max_depth).depths

    assert depths(nested(20)) == 2
    assert depths([*nested(2), *synthetic.corpus(20)]) == 1
    assert depths([*nested(10), *synthetic.corpus(400)]) == 1
    for preset in settings.PRESETS:
        assert depths(nested(20), settings.resolve(preset, {})["max_depth"]) == 1


@pytest.mark.parametrize("inner_marked", [True, False])
def test_the_loss_adds_each_outer_mentions_own_likelihood(inner_marked):
    """A flat corpus, mixed with a nested one, says nothing of what lies inside its mentions."""
    text = "See breast cancer and gout"
    spans = [(4, 17, "Disease"), (22, 26, "Disease"), *[(4, 10, "Organ")] * inner_marked]
    own = [Document("", text, [Mention(a, b, text[a:b], name) for a, b, name in spans])] * 5
    corpora = [Corpus("", documents, set(PLAIN.types)) for documents in (own, nested(9))]
    examples = data.Examples(corpora, PLAIN, 4)
    batch = next(b for b in examples.epoch(1, [0]) if "See" in b["columns"]["words"][0])
    batch = tf.nest.map_structure(tf.constant, batch)
    network, noise = GramCnn(dataclasses.replace(PLAIN, depths=2)), np.random.default_rng(0).normal
    network.assign({name: noise(size=w.shape) for name, w in network.arrays().items()})
    scores = tf.constant(noise(size=(5, 2 * 13)), tf.float32)

    def ids(*tags):
        return tf.constant([list(map(PLAIN.tagset.names.index, tags))])

    outer = ids("O", "B-Disease", "E-Disease", "O", "S-Disease")
    expected = network.crf.log_likelihood(scores[None, :, :13], outer)
    if inner_marked:
        (inner,) = network.inner
        given_outer = scores[None, :, 13:] + tf.gather(inner.outer_kernel, outer)
        given_outer -= [INNER_HANDICAP * (tag[0] in "BS") for tag in PLAIN.tagset.names]
        expected += inner.crf.log_likelihood(given_outer[:, 1:3], ids("S-Organ", "O"))
        expected += inner.crf.log_likelihood(given_outer[:, 4:], ids("O"))
    loss = batch_loss(network, scores, batch, "builtin")
    assert float(loss) == pytest.approx(-float(expected[0]), abs=1e-3)


@pytest.fixture(scope="module")
def nested_dir(small, tmp_path_factory):
    folder = tmp_path_factory.mktemp("nested")
    gram_cnn.train(nested(60), folder, **small | {"epochs": 8, "hashed_rows": 64})
    return folder


def test_plain_training_learns_inner_mentions_and_second_types(nested_dir):
    network = model_folder.load(nested_dir).network
    assert (network.wide_context, network.hashed_rows) == (True, 64)  # A flag beats a default.
    gold = nested(8, seed=1)
    for document, tagged in zip(gold, gram_cnn.load(nested_dir).tag(gold), strict=True):
        assert sorted(synthetic.spans(tagged)) == sorted(synthetic.spans(document))
        assert all(0.5 < mention.confidence <= 1 for mention in tagged.entities)


def test_fine_tuning_keeps_adds_or_refuses_depths(nested_dir, model_dir):
    def start(base, taught, depths):
        model = dataclasses.replace(building.inherited(base, taught, {}, False), depths=depths)
        return warm_start.inherit(base, model, GramCnn(model).arrays(), taught)[0]

    deep, flat = model_folder.load(nested_dir), model_folder.load(model_dir)
    np.testing.assert_equal(start(deep, deep.types, 2), deep.weights)
    for base in (deep, flat):
        weights = start(base, ["Gene"], 2)
        np.testing.assert_equal(weights["scores.bias"][1:5], base.weights["scores.bias"][5:9])
        assert weights["scores.bias"].shape == (10,)
        assert not weights["inner_1.chain_kernel"].any()
    with pytest.raises(UsageError, match="inside mentions cannot keep"):
        building.inherited(deep, ["Gene"], {}, keep=True)
