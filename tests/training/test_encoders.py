"""A user's own Keras layer in GramConv's place."""

import dataclasses
import json
import subprocess
import sys

import keras
import numpy as np
import pytest
import synthetic
import tensorflow as tf
from keras import layers

import gram_cnn
from gram_cnn import GramCnnError
from gram_cnn.models import model_folder
from gram_cnn.models.config import TrainingConfig
from gram_cnn.network import encoders
from gram_cnn.network.model import GramCnn
from gram_cnn.training import building, checkpoint, data
from gram_cnn.training.corpora import Corpus
from gram_cnn.training.learner import Learner

TEXT = "Mutations in BRCA1 cause gout."
OWN_LAYER = """
@keras.saving.register_keras_serializable("mine")
class Halved(keras.layers.Layer):
    def call(self, inputs):
        return inputs / 2
"""


class Unregistered(layers.Layer):
    def call(self, inputs):
        return inputs


def residual():
    words = keras.Input((None, 4))
    return keras.Model(words, words + layers.MultiHeadAttention(1, 2)(words, words))


def test_a_model_trains_tags_scores_exports_and_loads_in_a_new_process(small, tmp_path):
    names = {"keras": keras}
    exec(OWN_LAYER, names)
    recurrent = layers.Bidirectional(layers.GRU(12, return_sequences=True))
    encoder = keras.Sequential([names["Halved"](), layers.Dropout(0.1), recurrent])
    folder = tmp_path / "model"
    tagger = gram_cnn.train(synthetic.corpus(60), folder, encoder=encoder, **small)
    assert gram_cnn.evaluate(synthetic.corpus(9, seed=1), model=tagger).f1 > 0.95
    gram_cnn.export(folder, tmp_path / "exported")
    serve = tf.saved_model.load(tmp_path / "exported").signatures["serving_default"]
    tags = serve(tokens=tf.constant([["We", "studied", "gout"]]))["tags"]
    assert tags.numpy().tolist() == [[b"O", b"O", b"S-Disease"]]

    script = f"""
import gram_cnn
try:
    gram_cnn.load("model")
except gram_cnn.GramCnnError as error:
    print(error)
import keras
{OWN_LAYER}
print([m.text for d in gram_cnn.load("model").tag({TEXT!r}) for m in d.entities])
"""
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert "mine>Halved, which this program has not registered" in printed
    assert printed.endswith("['BRCA1', 'gout']\n")


@pytest.mark.parametrize(
    "make",
    [
        lambda: layers.GRU(3, return_sequences=True),
        lambda: keras.Sequential([layers.Conv1D(3, 5, padding="same") for _ in range(2)]),
        residual,
    ],
)
def test_a_sentences_result_does_not_depend_on_its_batch(make):
    encoder = encoders.SentenceEncoder(encoders.restored(encoders.described(make())))
    encoder.build((None, None, 4))
    noise = np.random.default_rng(0).normal
    encoder.set_weights([noise(0, 0.5, values.shape) for values in encoder.get_weights()])
    words = encoder.project(tf.constant(noise(size=(33, 4)), tf.float32))
    alone = encoder.pool(words, tf.range(3)[None], tf.ones((1, 3), tf.int32))
    among = encoder.pool(words, tf.range(33)[None], tf.constant([[1] * 3 + [2] * 30]))
    np.testing.assert_allclose(among[:, :3], alone, atol=1e-5)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: layers.GRU(3), "return_sequences=True"),
        (lambda: layers.Conv1D(3, 3), 'padding="same"'),
        (lambda: keras.Sequential([layers.Lambda(keras.ops.abs)]), "holds a Lambda"),
        (Unregistered, "Unregistered, which this program has not registered"),
        (residual, r"must map the shape \(sentences, words, 24\)"),
        (lambda: layers.GRU, "expected a Keras layer"),
        (lambda: 7, "expected a Keras layer"),
    ],
)
def test_an_unfit_encoder_is_refused(small, tmp_path, make, message):
    with pytest.raises(GramCnnError, match=message):
        gram_cnn.train(synthetic.corpus(12), tmp_path / "model", encoder=make(), **small)
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize(
    "part",
    [
        {"module": "this", "class_name": "Zen", "registered_name": "Zen", "config": {}},
        {"module": "keras.utils", "class_name": "function", "config": "get_file"},
        {"module": "keras.layers", "class_name": "TFSMLayer", "config": {"filepath": "."}},
        {"class_name": "__lambda__", "config": {"value": ["", None, None]}},
        {"class_name": "Dense", "config": {"units": 2}},
    ],
)
def test_a_folder_cannot_name_code_to_run(model_dir, tmp_path, part):
    description = encoders.described(layers.Dense(2))
    description["config"]["activation"] = part
    model = dataclasses.replace(model_folder.load(model_dir), encoder=description)
    model_folder.save(model, tmp_path)
    with pytest.raises(GramCnnError, match="The encoder"):
        gram_cnn.load(tmp_path)
    assert "this" not in sys.modules


def test_a_layers_own_weights_are_the_start_and_stay_if_frozen(small, tmp_path, monkeypatch):
    frozen = layers.Dense(5, trainable=False)
    frozen.build((None, None, 24))
    monkeypatch.setattr(Learner, "step", lambda *_: 1.0)
    gram_cnn.train(synthetic.corpus(12), tmp_path, encoder=frozen, **small | {"epochs": 1})
    model = model_folder.load(tmp_path)
    np.testing.assert_equal(model.weights["encoder.0"], frozen.kernel.numpy())
    assert not GramCnn(model).encoder.trainable_weights


@pytest.mark.usefixtures("eager")
def test_regularisers_join_the_loss(model_dir):
    model, losses = model_folder.load(model_dir), []
    batch = next(data.Examples([Corpus.of("", synthetic.corpus(1))], model).epoch(999, [0]))
    for strength in (0.0, 1.0):
        penalty = keras.regularizers.L1(strength)
        layer = layers.Dense(2, bias_initializer="ones", bias_regularizer=penalty)
        building.give_encoder(model, layer)
        losses.append(Learner(model, TrainingConfig()).step([batch], 0.0))
    assert losses[1] - losses[0] == pytest.approx(2 * batch["sentences"][-1], abs=1e-3)


def test_a_layer_made_again_resumes_the_run_and_another_does_not(model_dir):
    model, recipes = model_folder.load(model_dir), []
    for units in (3, 3, 4):
        building.give_encoder(model, layers.Bidirectional(layers.GRU(units)))
        recipes.append(json.dumps(checkpoint.recipe_of(model, TrainingConfig(), None)))
    assert recipes[0] == recipes[1] != recipes[2]
