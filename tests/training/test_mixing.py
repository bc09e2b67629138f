"""Corpora that mark different types, and fine-tuning that keeps a model's types."""

import dataclasses
import itertools

import numpy as np
import pytest
import synthetic
import tensorflow as tf

import gram_cnn
from gram_cnn import Document, Mention
from gram_cnn.core.errors import UsageError
from gram_cnn.models import model_folder
from gram_cnn.models.config import TrainingConfig
from gram_cnn.network.model import GramCnn
from gram_cnn.network.predictor import Predictor
from gram_cnn.text.types import select_types
from gram_cnn.training import building, data, warm_start
from gram_cnn.training.corpora import Corpus
from gram_cnn.training.learner import Learner

TEXT = "Mutations in BRCA1 cause gout."
BOTH = [(13, 18, "Gene"), (25, 29, "Disease")]
QUICK = {"batch_tokens": 128, "learning_rate": 0.02, "epochs": 4}


@pytest.fixture
def base(model_dir):
    model = model_folder.load(model_dir)
    return dataclasses.replace(model, network=model.network.without_dropout())


def batch_of(model, documents, types):
    batch = next(data.Examples([Corpus("", documents, types)], model).epoch(999, [0]))
    return tf.nest.map_structure(tf.convert_to_tensor, batch)


def scores_of(predictor, batch):
    return predictor.network.call(*predictor.featuriser(batch), batch["sentences"])


def with_samples(count):
    """The made-up corpus, marked only for a type that the small model lacks."""
    documents = synthetic.corpus(count, seed=2)
    for d in documents:
        starts = [at for at in range(len(d.text)) if d.text.startswith("serum", at)]
        d.entities = [Mention(at, at + 5, "serum", "Sample") for at in starts]
    return documents


@pytest.mark.usefixtures("eager")
@pytest.mark.parametrize("crf", ["builtin", "none"])
def test_the_likelihood_sums_over_the_tags_left_open(base, crf):
    base.weights = {name: values / 4 for name, values in base.weights.items()}  # Less sure.
    document = Document("", "p53 and gout", [Mention(0, 3, "p53", "Gene")])
    batch = batch_of(base, [document], {"Gene"})
    learner = Learner(base, TrainingConfig(crf=crf), partial=True)
    scores = scores_of(learner.predictor, batch)[None]
    names = base.tagset.names
    unmarked = [name for name in names if not name.endswith("Gene")]
    paths = [list(map(names.index, p)) for p in itertools.product(["S-Gene"], unmarked, unmarked)]
    scores = tf.repeat(scores, len(paths), 0)
    if crf == "none":
        logs = tf.reduce_sum(tf.gather(tf.nn.log_softmax(scores), paths, batch_dims=2), 1)
    else:
        logs = learner.network.crf.log_likelihood(scores, tf.constant(paths))
    assert learner.step([batch], 0.0) == pytest.approx(-float(tf.reduce_logsumexp(logs)), abs=1e-4)


def test_a_gene_corpus_and_a_disease_corpus_teach_both(small, tmp_path, capsys):
    genes = select_types(synthetic.corpus(50, seed=3), ["Gene"])
    diseases = select_types(synthetic.corpus(20, seed=4), ["Disease"])
    tagger = gram_cnn.train([genes, diseases], tmp_path, **small | {"epochs": 6})
    assert synthetic.spans(*tagger.tag(TEXT)) == BOTH
    assert "corpus 2 teaches Disease (" in capsys.readouterr().err
    # Genes found in the disease corpus's held-out part are not counted as errors.
    assert model_folder.load(tmp_path).training["development_f1"] > 0.95


@pytest.mark.parametrize(
    "shape",
    [
        {"wide_context": True, "neighbour_layers": 2, "hidden_size": 40, "hashed_rows": 64},
        {"gated": True, "neighbour_layers": 2, "filters": 5, "hidden_size": 7, "scheme": "iob2"},
        {"word_size": 0, "highway": True},
        {"encoder": "bilstm", "lstm_size": 4},
    ],
)
def test_widening_leaves_the_old_tags_scores_whatever_is_learned(base, shape):
    base.network, base.weights = dataclasses.replace(base.network, **shape), {}
    noise = np.random.default_rng(0).normal
    base.weights = {name: noise(0, 0.2, w.shape) for name, w in GramCnn(base).arrays().items()}
    model = building.inherited(base, ["Cell", "Gene"], {}, keep=True)
    model.lexicon = ["gout"]
    assert model.types == ["Disease", "Gene", "Cell"]
    weights, free = warm_start.inherit(base, model, GramCnn(model).arrays(), ["Cell", "Gene"])
    model.weights = {name: w + free[name] * noise(size=w.shape) for name, w in weights.items()}
    batch = batch_of(base, synthetic.corpus(2), {"Disease", "Gene"})
    old, new = (scores_of(Predictor(each), batch).numpy() for each in (base, model))
    kept = 1 + data.tags_of(base.tagset, ["Disease"]).sum()
    np.testing.assert_allclose(new[..., :kept], old[..., :kept], atol=1e-4)
    assert not np.allclose(new[..., kept], old[..., kept], atol=0.01)


def test_fine_tuning_adds_a_type_and_keeps_the_others(model_dir, base, tagger, texts, tmp_path):
    tuned = gram_cnn.train(with_samples(30), tmp_path, init_from=model_dir, **QUICK)
    assert synthetic.spans(*tuned.tag("Low levels in serum.")) == [(14, 19, "Sample")]
    kept = select_types(tuned.tag(texts), ["Disease", "Gene"])
    assert list(map(synthetic.spans, kept)) == list(map(synthetic.spans, tagger.tag(texts)))
    model = model_folder.load(tmp_path)
    assert tuple(model.calibration) == tuple(base.calibration)
    np.testing.assert_equal(model.weights["scores.bias"][:9], base.weights["scores.bias"])


def test_kept_types_keep_their_lexicon(base, tmp_path):
    model_folder.save(dataclasses.replace(base, lexicon=["gout"]), tmp_path / "base")
    (terms := tmp_path / "terms.txt").write_text("serum")
    with pytest.raises(UsageError, match="its own lexicon"):
        gram_cnn.train(with_samples(30), tmp_path, init_from=tmp_path / "base", lexicon=terms)


def test_the_command_drops_old_types_when_asked(cli, model_dir, tmp_path):
    documents = select_types(synthetic.corpus(40), ["Gene"], "Protein")
    gram_cnn.formats.write(documents, tmp_path / "new.jsonl", "jsonl")
    flags = ["train", f"--train={tmp_path}/new.jsonl", f"--init_from={model_dir}"]
    flags += [f"--model_dir={tmp_path}/tuned", "--batch_tokens=64", "--learning_rate=0.02"]
    assert "leave out --filters" in cli(*flags, "--filters=3", status=2).stderr
    cli(*flags, "--epochs=4", "--confidence_floor=0.1", "--nokeep_old_types")
    model = model_folder.load(tmp_path / "tuned")
    assert (model.confidence_floor, model.network.filters) == (0.1, 12)
    assert synthetic.spans(*gram_cnn.load(tmp_path / "tuned").tag(TEXT)) == [(13, 18, "Protein")]


def test_a_new_name_for_an_old_type_is_pointed_out_and_wins(model_dir, tmp_path, capsys):
    documents = select_types(synthetic.corpus(40), ["Gene"], "Protein")
    with pytest.raises(UsageError, match="leave out filters="):
        gram_cnn.train(documents, tmp_path, init_from=model_dir, filters=3)
    tuned = gram_cnn.train(documents, tmp_path, init_from=model_dir, **QUICK | {"epochs": 8})
    assert "of the Protein mentions Gene" in capsys.readouterr().err
    assert synthetic.spans(*tuned.tag(TEXT)) == [(13, 18, "Protein"), BOTH[1]]
    assert synthetic.spans(*tuned.tag("We studied gout.")) == [(11, 15, "Disease")]
