"""CharConv and GramConv against naive loops, and the layers inside a CRFModel."""

import subprocess
import sys

import keras
import numpy as np
import pytest
import tensorflow as tf

from gram_cnn.layers import CRF, CharConv, CRFModel, GramConv


def randomise(layer, seed=0):
    generator = np.random.default_rng(seed)
    layer.set_weights([generator.normal(0, 0.3, w.shape) for w in layer.get_weights()])
    return layer


def naive_maps(sequence, kernel, bias):
    """tanh of a VALID convolution; kernel has shape (width, features, filters)."""
    width = len(kernel)
    sequence = np.pad(sequence, [(0, max(width - len(sequence), 0)), (0, 0)])
    windows = [sequence[i : i + width] for i in range(len(sequence) - width + 1)]
    return np.tanh([np.einsum("kd,kdf->f", window, kernel) + bias for window in windows])


def naive_gram_conv(layer, sentence):
    kernel, bias = layer.get_weights()
    blocks = kernel.reshape(len(kernel), -1, layer.filters).transpose(1, 0, 2)
    kernels = np.split(blocks, np.cumsum(layer.widths)[:-1])
    parts = []
    for own, offset in zip(kernels, bias.reshape(-1, layer.filters), strict=True):
        maps = naive_maps(sentence, own, offset)
        parts.append([maps[max(0, i - len(own) + 1) : i + 1].max(0) for i in range(len(sentence))])
    return np.concatenate(parts, 1)


@pytest.fixture
def gram_conv():
    layer = GramConv(range(1, 11), filters=3)
    layer.build((None, None, 4))
    return randomise(layer)


@pytest.mark.parametrize("length", [1, 2, 5, 9, 10, 11, 23])
def test_gram_conv_matches_a_naive_loop(gram_conv, length):
    sentence = np.random.default_rng(length).normal(size=(length, 4)).astype("float32")
    expected = naive_gram_conv(gram_conv, sentence)
    np.testing.assert_allclose(gram_conv(sentence[None])[0], expected, atol=1e-5)


def test_gram_conv_takes_the_maps_of_the_papers_example():
    layer = GramConv([3], filters=1)
    layer.build((None, None, 1))
    layer.set_weights([np.array([[1, 0, 0]]), np.zeros(1)])  # Map j is word j's value.
    pooled = layer(np.eye(10, dtype="float32")[:, :, None]).numpy()[:, :, 0]
    taken = {word + 1: list(np.flatnonzero(pooled[:, word]) + 1) for word in range(10)}
    assert (taken[1], taken[3], taken[10]) == ([1], [1, 2, 3], [8])


@pytest.mark.parametrize("compiled", [False, True])
def test_gram_conv_keeps_packed_and_padded_sentences_apart(compiled):
    layer = GramConv([1, 2, 4], filters=3)
    inputs = np.random.default_rng(0).normal(size=(2, 9, 4)).astype("float32")
    sentences = np.array([[1, 2, 2, 2, 2, 2, 3, 3, 0], [0, 0, 4, 4, 4, 4, 4, 4, 4]])
    layer.build(inputs.shape)
    packed = tf.function(lambda x, s: layer(x, sentences=s), jit_compile=compiled)(
        inputs, sentences
    )
    for number in range(1, 5):
        expected = naive_gram_conv(layer, inputs[sentences == number])
        np.testing.assert_allclose(packed[sentences == number], expected, atol=1e-5)
    masked = layer(inputs, mask=tf.constant(sentences == 4))
    np.testing.assert_allclose(masked[1, 2:], packed[1, 2:], atol=1e-5)


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("padded_to", [7, 40])
def test_char_conv_matches_a_naive_loop_whatever_the_padding(padded_to, compiled):
    layer = CharConv(20, embedding_size=5, filters=3)
    layer.build(None)
    embeddings, *kernels, bias = randomise(layer).get_weights()
    words = [[3], [4, 5], [6, 7, 8], [1, 2, 3, 4, 5, 6, 19]]
    ids = np.array([word + [0] * (padded_to - len(word)) for word in words])
    results = tf.function(layer, jit_compile=compiled)(ids)
    for word, result in zip(words, results, strict=True):
        pairs = zip(kernels, bias.reshape(3, 3), strict=True)
        expected = [naive_maps(embeddings[word], *pair).max(0) for pair in pairs]
        np.testing.assert_allclose(result, np.concatenate(expected), atol=1e-5)


TAGS = ["O", "B-X", "I-X"]


def test_a_crf_model_fits_every_weight_and_reloads_in_a_new_process(tmp_path):
    keras.utils.set_random_seed(0)
    characters = keras.Input((None, None), dtype="int32")
    scores = keras.layers.Dense(3)(GramConv([1, 2], 4)(CharConv(20, 5, filters=4)(characters)))
    model = CRFModel(keras.Model(characters, scores), TAGS)
    ids = np.random.default_rng(0).integers(1, 4, (8, 6, 1)).repeat(5, 2)
    ids[0, 3:] = 0
    gold = (ids[:, :, 0] == 1).astype(int)
    before = model.get_weights()
    model.compile(keras.optimizers.Adam(0.05), metrics=["accuracy"])
    history = model.fit(ids, gold, epochs=30, verbose=0).history
    assert history["loss"][-1] < history["loss"][0] / 10
    assert history["accuracy"][-1] == 1
    assert not any(map(np.array_equal, before, model.get_weights()))
    assert model.predict(ids, verbose=0).tolist() == gold.tolist()
    tags = randomise(model)(ids).numpy()
    assert tags[0].tolist() == [*model(ids[:1, :3]).numpy()[0], 0, 0, 0]

    model.save(tmp_path / "model.keras")
    np.save(tmp_path / "ids.npy", ids)
    script = (
        "import gram_cnn.layers, keras, numpy;"
        "print(keras.saving.load_model('model.keras')(numpy.load('ids.npy')).numpy().tolist())"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert printed.strip() == str(tags.tolist())


def test_a_crf_models_loss_is_the_crfs_own_without_the_padding():
    model = CRFModel(keras.Sequential([keras.layers.Embedding(4, 3, mask_zero=True)]), TAGS)
    model.compile("sgd", run_eagerly=True)
    ids, tags = np.array([[1, 2, 3], [2, 0, 0]]), np.array([[1, 2, 0], [1, -1, -1]])
    first, second = (
        -float(model.crf.log_likelihood(model.scorer(ids[[row], :size]), tags[[row], :size])[0])
        for row, size in enumerate((3, 1))
    )
    assert model.evaluate(ids, tags, verbose=0) == pytest.approx((first + second) / 2)
    weighted = model.evaluate(ids, tags, sample_weight=np.array([2, 0]), verbose=0)
    assert weighted == pytest.approx(first)
    with pytest.raises(tf.errors.InvalidArgumentError, match="from 0 to 2"):
        model.evaluate(ids, tags + 1, verbose=0)
    with pytest.raises(ValueError, match="each of 5 tags; found 3"):
        CRFModel(model.scorer, 5)(ids)
    model.compile("sgd", "sparse_categorical_crossentropy", run_eagerly=True)
    with pytest.raises(ValueError, match="without a loss"):
        model.fit(ids, tags, verbose=0)


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_saved_crf_model_goes_on_fitting_where_it_stopped(tmp_path):
    model = CRFModel(keras.Sequential([keras.layers.Embedding(4, 3, mask_zero=True)]), TAGS)
    model.compile("adam", run_eagerly=True)
    ids, tags = np.array([[1, 2, 0]]), np.array([[1, 2, 0]])
    model.fit(ids, tags, verbose=0)
    model.save(tmp_path / "model.keras")
    loaded = keras.saving.load_model(tmp_path / "model.keras")
    for each in (model, loaded):
        each.fit(ids, tags, verbose=0)
    np.testing.assert_equal(loaded.get_weights(), model.get_weights())


def test_a_bare_crf_says_that_fit_will_not_train_it():
    with pytest.warns(UserWarning, match="CRFModel"):
        CRF(TAGS)(np.zeros((1, 2, 3)), training=True)
