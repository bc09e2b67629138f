"""The whole network: the fast path against the plain layers, and its context features."""

import dataclasses

import numpy as np
import pytest
import synthetic
import tensorflow as tf

from gram_cnn import Document
from gram_cnn.core import schemes
from gram_cnn.layers.packing import lanes_of, rounded_up
from gram_cnn.models import model_folder
from gram_cnn.network import word_cache
from gram_cnn.network.agreement import FREE, INSIDE, agree
from gram_cnn.network.decoding import Decoder
from gram_cnn.network.features import Featuriser
from gram_cnn.network.lexicon import Lexicon
from gram_cnn.network.lookup import VectorTable
from gram_cnn.network.predictor import Predictor
from gram_cnn.tagging.preparation import prepare
from gram_cnn.text import batches
from gram_cnn.text.tagset import TagSet
from gram_cnn.vectors.store import Vectors


@pytest.fixture(scope="module")
def model(model_dir):
    return model_folder.load(model_dir)


def one_batch(texts, model):
    tokens = prepare([Document("", text) for text in texts], model)
    return batches.gather(tokens, tokens.bounds[:-1], tokens.bounds[1:])


def flat_scores(predictor, batch):
    distinct, rows = predictor.featuriser.distinct(tf.nest.map_structure(tf.constant, batch.inputs))
    return predictor.scores(predictor.words(distinct), rows, tf.constant(batch.inputs["sentences"]))


@pytest.mark.parametrize(
    "shape",
    [
        {},
        {"encoder": "bilstm"},
        {"highway": True, "max_width": 10},
        {"gated": True, "neighbour_layers": 3},
        {"wide_context": True, "neighbour_layers": 2, "hashed_rows": 100},
    ],
)
def test_scores_never_depend_on_the_batch(model, shape):
    network = dataclasses.replace(model.network, **shape)
    predictor = Predictor(dataclasses.replace(model, network=network, weights={}))
    if network.wide_context:  # It starts at zero, and would not show a leak.
        topic = predictor.network.get_layer("topic").dense.kernel
        topic.assign(np.random.default_rng(0).normal(size=topic.shape))
    alone = flat_scores(predictor, one_batch(["p53"], model))
    among = flat_scores(predictor, one_batch(["x" * 40 + " binds" * 90, "p53", "Gout."], model))
    np.testing.assert_allclose(among[91:92], alone, atol=1e-5)


@pytest.mark.parametrize("bundled", [False, True])
def test_the_fast_path_gives_the_tags_of_the_plain_layers(model, bundled):
    model = model_folder.load("biomedical") if bundled else model
    texts = [f"It rained. {document.text}" for document in synthetic.corpus(70, seed=2)]
    batch = one_batch([*texts, "Wilson disease (WD) is rare. WD is treatable."], model)
    predictor = Predictor(model)
    tags, logs = (each[:, 0] for each in predictor.function()(batch))
    scores = flat_scores(predictor, batch)
    features, _ = Featuriser(model)(tf.nest.map_structure(tf.constant, batch.inputs), share=False)
    for number in [*range(1, batch.inputs["sentences"][-1], 9), batch.inputs["sentences"][-1]]:
        here = batch.inputs["sentences"] == number
        own = {name: values[here] for name, values in features.items()}
        plain = predictor.network(own, tf.range(int(here.sum())), tf.ones(here.sum(), tf.int32))
        np.testing.assert_allclose(scores[here], plain, atol=1e-4)
        np.testing.assert_array_equal(tags[here], predictor.network.crf(plain[None])[0])
        path, marked = tags[here][None], tags[here] > 0
        chances = predictor.network.crf.mention_log_probabilities(
            plain[None], path, tf.ones_like(path)
        )
        np.testing.assert_allclose(logs[here][marked], chances[0][marked], atol=1e-3)


def test_each_depth_decodes_the_mentions_of_the_one_above_as_sentences(model):
    predictor = Predictor(dataclasses.replace(model, depths=3, weights={}))
    generator = np.random.default_rng(0)
    for weight in predictor.network.weights:
        weight.assign(generator.normal(0, 0.2, weight.shape))
    batch = one_batch([document.text for document in synthetic.corpus(1)], model)
    tags, logs = predictor.function()(batch)
    scores = np.split(flat_scores(predictor, batch), 3, 1)
    for depth, inner in enumerate(predictor.network.inner, 1):
        outer = tags[:, depth - 1]
        assert tags[outer > 0, depth].any()
        assert not tags[outer == 0, depth].any()
        for first, stop, _ in schemes.decode([model.tagset.names[tag] for tag in outer])[:6]:
            own = (scores[depth] + inner.outer_kernel.numpy()[outer])[None, first:stop]
            path = inner.crf(own).numpy()
            np.testing.assert_array_equal(tags[first:stop, depth], path[0])
            given_outer = inner.crf.mention_log_probabilities(own, path, np.ones_like(path))[0]
            difference = logs[first:stop, depth] - logs[first, depth - 1] - given_outer
            np.testing.assert_allclose(difference[path[0] > 0], 0, atol=1e-3)


@pytest.mark.parametrize(
    ("scheme", "depths", "expected"),
    [
        ("iob2", ["B-x I-x B-x O B-y"], [(0, 1, 0), (2, 2, 0), (4, 4, 1)]),
        ("iobes", ["B-x E-x S-y", "O S-y O"], [(0, 1, 0), (1, 1, 1), (2, 2, 1)]),
        ("iobes", ["B-x E-x", "B-y E-y", "S-x O"], [(0, 1, 0), (0, 1, 1), (0, 0, 0)]),
        ("iobes", ["S-x O", "S-y O", "S-x O"], [(0, 0, 0), (0, 0, 1)]),  # The third repeats.
        ("iobes", ["B-x I-x O E-y S-x"], [(4, 4, 0)]),  # What disagreeing windows leave.
        ("iobes", ["O O"], []),
    ],
)
def test_tags_become_spans_in_order(scheme, depths, expected):
    tagset = TagSet(("x", "y"), scheme)
    tags = tf.transpose([[tagset.names.index(tag) for tag in row.split()] for row in depths])
    words = tf.range(len(tags))
    spans = Decoder(tagset, False, (1, 0), 0).spans(words, 0 * words, tags, tf.zeros(tags.shape))
    assert list(zip(*(column.numpy() for column in spans[:3]), strict=True)) == expected


def test_batches_of_every_size_take_few_shapes():
    sizes = np.unique(np.geomspace(1, batches.MAX_WORDS, 300).astype(int))
    padded = np.array([len(rounded_up(tf.ones(size))) for size in sizes])
    assert ((sizes <= padded) & (padded < 1.25 * sizes + 32)).all()
    assert len(set(padded)) < 40


def test_long_forms_reach_every_use_in_their_own_document(model):
    first = "DM is myotonic dystrophy (DM), not ataxia-telangiectasia (A-T; rare). A-T. A ("
    tokens = prepare([Document("", first), Document("", "DM) and A-T")], model)
    pairs = zip(tokens.columns["words"][:], tokens.columns["long_forms"][:], strict=True)
    assert [(word, form.decode()) for word, form in pairs if form] == [
        *[("DM", "is myotonic dystrophy")] * 2,
        *[(word, "ataxia - telangiectasia") for word in "A-TA-T"],
    ]


def test_an_abbreviation_needs_no_capital_only_where_the_document_has_none(model):
    texts = ["we saw wilson disease (wd). wd is rare.", "Blots (left) are on the left."]
    tokens = prepare([Document("", text) for text in texts], model)
    pairs = zip(tokens.columns["words"][:], tokens.columns["long_forms"][:], strict=True)
    assert [pair for pair in pairs if pair[1]] == [("wd", b"saw wilson disease")] * 2


@pytest.mark.parametrize("seed", range(5))
def test_lanes_are_filled_in_order_with_whole_sentences(seed):
    generator = np.random.default_rng(seed)
    lengths = generator.integers(1, 60, 4**seed)
    lanes = lanes_of(tf.constant(np.repeat(1 + np.arange(len(lengths)), lengths), tf.int32)).numpy()
    assert lanes[lanes >= 0].tolist() == list(range(lengths.sum()))
    sizes = [0]
    for length in lengths:
        sizes += [0] * int(sizes[-1] + length > lanes.shape[1])
        sizes[-1] += length
    assert [size for size in (lanes >= 0).sum(1) if size] == sizes


def test_a_crowded_word_cache_gives_each_key_its_own_row(monkeypatch):
    monkeypatch.setattr(word_cache, "_BYTES", 8 * 50)
    cache, generator, computed = word_cache.WordCache(2), np.random.default_rng(0), []
    for _ in range(50):
        keys = generator.integers(0, 120, 40)

        def compute(unknown, keys=keys):
            computed.extend(unknown)
            return np.stack([keys[unknown], -keys[unknown]], 1)

        assert cache.get(keys, compute).tolist() == [[key, -key] for key in keys]
    assert len(computed) < 0.75 * 50 * 40


def test_the_uses_of_a_word_in_a_document_agree():
    rows = [  # Word, document, type, probability; then the type and probability expected.
        (0, 0, 1, 0.9, 1, 0.9),
        (0, 0, 0, 0.6, 1, 0.3),  # Outvoted.
        (0, 0, FREE, 1, 1, 0.3),  # Missed.
        (0, 0, INSIDE, 1, INSIDE, 1),
        (0, 1, FREE, 1, FREE, 1),  # Another document.
        (1, 1, 0, 0.1, 0, 0.1),  # Alone.
        (2, 1, 0, 0.4, FREE, 0.2),  # Seldom a name.
        (2, 1, FREE, 1, FREE, 1),
        *[(3, 1, 0, 0.995, 0, 0.995)] * 2,
        (3, 1, 1, 0.995, 1, 0.995),  # Too sure to be outvoted.
    ]
    words, documents, types, chances, *expected = map(list, zip(*rows, strict=True))
    found, logs = agree(words, documents, types, np.log(chances, dtype=np.float32))
    assert found.numpy().tolist() == expected[0]
    np.testing.assert_allclose(np.exp(logs), expected[1], atol=1e-5)


def test_lexicon_marks_match_a_naive_search():
    generator = np.random.default_rng(0)
    words = np.array(["a", "b", "c", "Wide"], object)
    terms = ["a", "a b", "b c a", "wide b b c", "c c"]
    ids, sentences = generator.integers(0, 4, 600), 1 + np.arange(600) // 7
    expected = np.zeros(600, int)
    for term in map(str.split, terms):
        for first in range(601 - len(term)):
            last = first + len(term) - 1
            found = [word.lower() for word in words[ids[first : last + 1]]]
            if found == term and sentences[first] == sentences[last]:
                expected[first] |= 1 if first == last else 2
                expected[last] |= 1 if first == last else 4
                expected[first + 1 : last] |= 8
    marks = Lexicon(terms).marks(tf.constant(words), ids, tf.constant(sentences, tf.int32))
    assert marks.numpy().tolist() == expected.tolist()


def test_vector_look_up_falls_back_on_case_and_then_digits():
    table = VectorTable(Vectors.quantised(["no", "NO", "EGFR", "brca"], np.eye(4), 8))
    words = tf.constant(["no", "NO", "No", "Egfr", "BRCA17", "zzz"])
    assert table.find(words).numpy().tolist() == [1, 2, 1, 3, 4, 0]


def test_a_compound_gets_a_vector_from_its_parts():
    table = VectorTable(Vectors.quantised(["a", "b", "a-a"], np.eye(3), 8))
    vectors, known = table.of_words(tf.constant(["a-b", "a-a", "x-y"]), compounds=True)
    np.testing.assert_allclose(vectors, [[1 / 2.7, 1.7 / 2.7, 0], [0, 0, 1], [0, 0, 0]], atol=1e-6)
    assert known.numpy().tolist() == [True, True, False]
