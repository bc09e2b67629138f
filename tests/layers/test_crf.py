"""The CRF against the enumeration of every path, and against TensorFlow Addons."""

import itertools
import math
import re

import numpy as np
import pytest
import tensorflow as tf

from gram_cnn import GramCnnError
from gram_cnn.core import schemes
from gram_cnn.layers import CRF
from gram_cnn.layers.crf import addons_log_likelihood
from gram_cnn.text.tagset import TagSet

TAGSETS = [TagSet(("x", "y"), "iob2"), TagSet(("x",), "iobes")]
VALID = {"iob2": r"(O|B-(.)(I-\2)*)*", "iobes": r"(O|S-.|B-(.)(I-\2)*E-\2)*"}
SENTENCES = np.array([[1, 2, 2, 2, 3, 3, 0], [4, 4, 4, 4, 0, 0, 0]])


def random_case(tags, seed=0):
    generator = np.random.default_rng(seed)
    crf = CRF(tags)
    crf.set_weights([generator.normal(size=weight.shape) for weight in crf.get_weights()])
    return crf, tf.constant(generator.normal(0, 2, (*SENTENCES.shape, 5)), tf.float32)


def enumerate_paths(crf, scores, tagset):
    """Returns every valid path and, differentiably, its log-probability."""
    paths = np.array(
        [
            path
            for path in itertools.product(range(5), repeat=len(scores))
            if re.fullmatch(VALID[tagset.scheme], "".join(tagset.names[tag] for tag in path))
        ]
    )
    chosen = tf.one_hot(paths, 5)
    totals = (
        tf.einsum("plk,lk->p", chosen, scores)
        + tf.einsum("pli,ij,plj->p", chosen[:, :-1], crf.chain_kernel.value, chosen[:, 1:])
        + tf.gather(crf.left_boundary, paths[:, 0])
        + tf.gather(crf.right_boundary, paths[:, -1])
    )
    return paths, tf.nn.log_softmax(totals)


def with_gradients(function, crf, scores):
    with tf.GradientTape() as tape:
        tape.watch(scores)
        value = function(scores)
        weighted = value * [1.0, 3.0]
    gradients = tape.gradient(weighted, [scores, *(weight.value for weight in crf.weights)])
    return [value, *map(tf.convert_to_tensor, gradients)]


def assert_all_close(found, expected):
    for one, other in zip(found, expected, strict=True):
        np.testing.assert_allclose(one, other, atol=2e-4)


@pytest.mark.parametrize("tagset", TAGSETS)
@pytest.mark.parametrize("seed", range(3))
def test_best_paths_and_mention_probabilities_match_enumeration(tagset, seed):
    crf, scores = random_case(tagset.names, seed)
    sentences = tf.constant(SENTENCES, tf.int32)
    tags = crf(scores, sentences=sentences).numpy()
    mention_logs = crf.mention_log_probabilities(scores, tags, sentences).numpy()
    for number in range(1, 5):
        here = number == SENTENCES
        paths, logs = enumerate_paths(crf, scores[here], tagset)
        assert tags[here].tolist() == paths[np.argmax(logs)].tolist()
        best, *others = (schemes.decode([tagset.names[t] for t in p]) for p in (tags[here], *paths))
        for mention in best:
            expected = np.exp(logs)[[mention in other for other in others]].sum()
            assert math.exp(mention_logs[here][mention[0]]) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("tagset", TAGSETS)
@pytest.mark.parametrize("compiled", [False, True])
def test_likelihood_and_gradients_match_enumeration(tagset, compiled):
    crf, scores = random_case(tagset.names)
    tags = crf(-scores, sentences=SENTENCES).numpy()

    def enumerated(scores):
        rows = [0.0, 0.0]
        for number in range(1, 5):
            paths, logs = enumerate_paths(crf, scores[number == SENTENCES], tagset)
            rows[number // 4] += logs[paths.tolist().index(tags[number == SENTENCES].tolist())]
        return tf.stack(rows)

    def computed(scores):
        return with_gradients(lambda s: crf.log_likelihood(s, tags, None, SENTENCES), crf, scores)

    found = tf.function(computed, jit_compile=compiled)(scores)
    assert_all_close(found, with_gradients(enumerated, crf, scores))


@pytest.mark.parametrize("names", [5, TAGSETS[1].names])
def test_likelihood_and_gradients_match_addons(names):
    try:
        addons_log_likelihood()
    except GramCnnError:
        pytest.skip("needs TensorFlow Addons, which has no build for this Python")
    crf, scores = random_case(names)
    tags = crf(-scores, sentences=SENTENCES)
    builtin, addons = (
        with_gradients(lambda s, a=a: crf.log_likelihood(s, tags, None, SENTENCES, a), crf, scores)
        for a in (False, True)
    )
    assert_all_close(builtin, addons)


def test_zero_scores_make_all_paths_equally_likely():
    mask = tf.sequence_mask([1, 3])
    found = CRF(2).log_likelihood(tf.zeros((2, 3, 2)), tf.zeros((2, 3), tf.int32), mask)
    np.testing.assert_allclose(found, [-math.log(2), -3 * math.log(2)], rtol=1e-6)


@pytest.mark.parametrize(("tagset", "tempting"), [(TAGSETS[0], 2), (TAGSETS[1], 1)])
def test_one_token_decodes_to_a_valid_tag(tagset, tempting):
    tag = CRF(tagset.names)(500 * tf.one_hot([[tempting]], 5))[0, 0]
    assert re.fullmatch(VALID[tagset.scheme], tagset.names[tag])


def test_a_long_sentence_with_extreme_scores_has_a_finite_likelihood():
    crf = CRF(TAGSETS[1].names)
    scores = tf.random.stateless_normal((2, 300, 5), [0, 0]) * 200
    results = with_gradients(lambda s: crf.log_likelihood(s, tf.zeros((2, 300))), crf, scores)
    assert all(np.isfinite(result).all() for result in results)


def test_transitions_may_make_up_for_a_very_low_score():
    crf = CRF(2)
    crf.chain_kernel.assign([[-120.0, 0.0], [0.0, 0.0]])
    scores = tf.constant([[[120.0, 0.0], [120.0, 0.0]]])  # Every path but 1, 1 totals 120.
    np.testing.assert_allclose(crf.log_likelihood(scores, [[0, 1]]), [-math.log(3)], atol=1e-4)
