"""Training: its arithmetic, its safety, and the real command."""

import contextlib
import dataclasses
import errno
import json
import random
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest
import synthetic
import tensorflow as tf

import gram_cnn
from gram_cnn import GramCnnError, formats
from gram_cnn.models import model_folder
from gram_cnn.models.config import TrainingConfig
from gram_cnn.scoring import Scores
from gram_cnn.training import checkpoint, data, schedule, trainer
from gram_cnn.training.corpora import Corpus
from gram_cnn.training.development import Development
from gram_cnn.training.learner import Learner
from gram_cnn.vectors import store

SGD = TrainingConfig(optimizer="sgd", weight_decay=0, clip_norm=1e9, averaging=False)


def one(documents):
    return [Corpus.of("made up", documents)]


@pytest.fixture
def model(model_dir):
    """An untrained small model, without dropout."""
    trained = model_folder.load(model_dir)
    return dataclasses.replace(trained, network=trained.network.without_dropout(), weights={})


@pytest.fixture
def scripted(monkeypatch):
    """Replaces the slow parts of a run. A step moves a bias, and a check takes the next F1."""

    def script(true_positives=(), loss=1.0):
        checked, counts = [], iter(true_positives)

        def step(self, batches, rate):
            self.predictor.network.scores.bias.assign(self.predictor.network.scores.bias + 1)
            return loss

        def score(self, model):
            checked.append(self.predictor.network.scores.bias.numpy())
            return Scores(tp=next(counts, 1), fn=1)

        monkeypatch.setattr(Learner, "step", step)
        monkeypatch.setattr(Development, "score", score)
        return checked

    return script


def test_checks_fall_due_at_intervals_and_at_the_end_of_each_epoch():
    config = TrainingConfig(check_sentences=40)
    due = [n for n in range(10, 201, 10) if schedule.is_check_due(config, n - 10, n, 100)]
    assert due == [40, 80, 100, 140, 180, 200]


def test_the_staircase_counts_sentences_or_epochs():
    config = TrainingConfig(schedule="staircase", learning_rate=0.002)
    rates = [schedule.learning_rate(config, seen, 100) for seen in (0, 49_999, 50_000, 100_000)]
    assert rates == pytest.approx([0.002, 0.002, 0.0019, 0.001805])
    released = dataclasses.replace(config, decay_epochs=20)
    rates = [schedule.learning_rate(released, seen, 100) for seen in (1999, 2000)]
    assert rates == pytest.approx([0.002, 0.0019])


def test_the_split_is_by_document_and_keeps_copies_together():
    documents = synthetic.corpus(40) * 2
    train, dev = data.split(documents, 0.25)
    assert (len(train), len(dev)) == (60, 20)
    assert {d.text for d in train}.isdisjoint(d.text for d in dev)
    with pytest.raises(GramCnnError, match="dev="):
        data.split(documents[:1], 0.25)


def test_one_long_document_is_cut_for_the_split(tmp_path):
    rows = "".join(f"Case O\n{number} O\nhas O\ngout B-D\n\n" for number in range(80))
    (tmp_path / "one.conll").write_text(f"-DOCSTART- O\n\n{rows}")
    train, dev = data.split(list(formats.read(tmp_path / "one.conll")), 0.25)
    assert (len(train), len(dev)) == (6, 2)
    for piece in [*train, *dev]:
        assert [piece.text[m.start : m.end] for m in piece.entities] == ["gout"] * 10
        assert [s.tokens[3] for s in piece.sentences] == [(m.start, m.end) for m in piece.entities]


@pytest.mark.usefixtures("eager")
@pytest.mark.parametrize("encoder", ["gram", "bilstm"])
def test_one_step_changes_every_weight(model, encoder):
    model.lexicon = ["gout"]
    model.network = dataclasses.replace(
        model.network, highway=True, encoder=encoder, token_dropout=0.2
    )
    learner = Learner(model, SGD)
    documents = [*synthetic.corpus(5), gram_cnn.Document("", "Unheard of")]
    before = learner.network.arrays()
    learner.step([next(data.Examples(one(documents), model).epoch(999, [0]))], 0.01)
    after = learner.predictor.network.arrays()
    assert len(after) == len(learner.network.weights)
    assert [name for name in before if np.array_equal(before[name], after[name])] == []


@pytest.mark.usefixtures("eager")
@pytest.mark.parametrize("together", [False, True])
def test_a_step_is_clipped_and_averaged(model, together):
    config = dataclasses.replace(
        SGD, clip_norm=1e-3, global_clip=together, averaging=True, average_span=0.25
    )
    batch = next(data.Examples(one(synthetic.corpus(5)), model).epoch(999, [0]))
    learner = Learner(model, config)
    before = learner.network.arrays()
    learner.step([batch], 100 / batch["sentences"][-1] ** 0.5)
    moves = {name: values - before[name] for name, values in learner.network.arrays().items()}
    norms = list(map(np.linalg.norm, moves.values()))
    assert (np.linalg.norm(norms) if together else np.median(norms)) == pytest.approx(0.1, 1e-3)
    for name, values in learner.predictor.network.arrays().items():
        np.testing.assert_allclose(values - before[name], moves[name] / 1.25, atol=1e-6)


@pytest.mark.usefixtures("eager")
def test_two_devices_or_addons_learn_what_one_device_does(model):
    examples = data.Examples(one(synthetic.corpus(5)), model)
    halves = list(examples.epoch((len(examples.alignment.tags) + 1) // 2, [0]))
    whole = list(examples.epoch(999, [0]))
    mirrored = tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"])
    runs = [(SGD, None, whole), (SGD, mirrored, halves)]
    if sys.version_info < (3, 12):
        runs.append((dataclasses.replace(SGD, crf="addons"), None, whole))
    results = []
    for config, strategy, batches in runs:
        tf.config.run_functions_eagerly(strategy is None)
        learner = Learner(model, config, strategy)
        losses = [learner.step(batches, 0.001), learner.step(whole, 0.001)]
        results.append((losses, learner.predictor.network.arrays()))
    for losses, weights in results[1:]:
        assert losses == pytest.approx(results[0][0], rel=1e-4)
        for name, values in weights.items():
            np.testing.assert_allclose(values, results[0][1][name], atol=1e-4)


def test_a_run_leaves_a_whole_model_and_its_records(model_dir):
    names = {path.name for path in model_dir.iterdir()} - {"tensorboard"}
    assert names == {
        "model.json",
        "weights.h5",
        "vectors.h5",
        "word_classes.h5",
        "metrics.jsonl",
        "learning-curve.png",
    }
    checks = [json.loads(line) for line in (model_dir / "metrics.jsonl").read_text().splitlines()]
    model = model_folder.load(model_dir)
    assert [check["epoch"] for check in checks] == [1, 2, 3, 4]
    assert model.training["development_f1"] == max(check["f1"] for check in checks)
    assert "porphyria" in model.vectors.words


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
def test_a_stopped_run_resumes_to_the_same_weights(cli, train_flags, model_dir, tmp_path):
    flags = ["train", *train_flags, f"--model_dir={tmp_path}"]

    @contextlib.contextmanager
    def running(until):
        command = [sys.executable, "-m", "gram_cnn", *flags]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            assert any(line.startswith(until) for line in process.stderr)
            yield process

    with running("Expect training to take") as process:
        process.send_signal(signal.SIGINT)
        assert "Run it again to resume" in process.stderr.read()
    assert process.returncode == 130
    with running("Resuming at epoch") as process:
        process.send_signal(signal.SIGSTOP)
        assert "Another run is training" in cli(*flags, status=1).stderr
        process.kill()
    assert "differs in seed" in cli(*flags, "--seed=2", status=1).stderr
    assert "Resuming" in cli(*flags).stderr
    resumed, unbroken = (model_folder.load(folder).weights for folder in (tmp_path, model_dir))
    np.testing.assert_equal(resumed, unbroken)
    assert "--overwrite" in cli(*flags, status=1).stderr


def test_a_failed_save_keeps_the_last_checkpoint(tmp_path):
    variable = tf.Variable(1.0)
    checkpoint.save(tmp_path, checkpoint.Progress({}, seen=5), [variable], {})
    with pytest.raises(AttributeError):
        checkpoint.save(tmp_path, checkpoint.Progress({}, seen=9), [tf.Variable(2.0), None], {})
    variable.assign(0.0)
    assert (checkpoint.restore(tmp_path, [variable])[0].seen, variable.numpy()) == (5, 1)


@pytest.mark.parametrize("loss", [1e9, float("nan")])
def test_divergence_stops_the_run_and_spares_the_old_model(model, scripted, tmp_path, loss):
    scripted(loss=loss)
    (tmp_path / "model.json").write_text("old")
    with pytest.raises(GramCnnError, match="diverged"):
        trainer.train(model, SGD, one(synthetic.corpus(20)), [], tmp_path, overwrite=True)
    assert (tmp_path / "model.json").read_text() == "old"


@pytest.mark.parametrize(("keep", "epoch"), [("best", 1), ("last", 2)])
def test_keep_chooses_the_check_whose_weights_are_saved(model, scripted, tmp_path, keep, epoch):
    biases = scripted([1, 9, 1])
    config = TrainingConfig(epochs=3, keep=keep)
    trainer.train(model, config, one(synthetic.corpus(12)), [], tmp_path)
    saved = model_folder.load(tmp_path).weights["scores.bias"]
    assert [number for number in range(3) if np.array_equal(saved, biases[number])] == [epoch]


def test_a_full_disk_spares_the_old_model(model, model_dir, scripted, tmp_path, monkeypatch):
    def full(path, blocks):
        raise OSError(errno.ENOSPC, "No space left on device", str(path))

    folder = shutil.copytree(model_dir, tmp_path / "model")
    scripted()
    corpora = one(synthetic.corpus(12))
    with (
        monkeypatch.context() as patch,
        pytest.raises((OSError, GramCnnError), match=r"space|full"),
    ):
        patch.setattr(store, "write", full)  # The new weights are written by then.
        trainer.train(model, TrainingConfig(epochs=1), corpora, [], folder, overwrite=True)
    np.testing.assert_equal(model_folder.load(folder).weights, model_folder.load(model_dir).weights)
    for name in ("metrics.jsonl", "learning-curve.png"):
        assert (folder / name).read_bytes() == (model_dir / name).read_bytes()

    model = dataclasses.replace(model, weights={})
    trainer.train(model, TrainingConfig(epochs=1), corpora, [], folder, overwrite=True)
    assert len((folder / "metrics.jsonl").read_text().splitlines()) == 1


def test_training_stops_early(model, scripted, tmp_path, capsys):
    scripted([1, 5, 9, 9, 2])
    config = TrainingConfig(schedule="staircase", patience=2)
    callers_state = random.getstate()
    trainer.train(model, config, one(synthetic.corpus(40)), [], tmp_path)
    assert random.getstate() == callers_state
    assert "Stopping early" in capsys.readouterr().err
    assert len((tmp_path / "metrics.jsonl").read_text().splitlines()) == 5


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--filters=0", "filters is 0; expected from 1"),
        ("--dropout=nan", "dropout is nan"),
        ("--keep_types=Virus", "cannot keep Virus"),
        ("--vectors=README.md", "gram-cnn vectors import"),
        ("--dev=missing.txt", "missing.txt"),
    ],
)
def test_bad_settings_are_refused_before_anything_is_written(
    cli, train_flags, tmp_path, flag, message
):
    result = cli("train", *train_flags, flag, f"--model_dir={tmp_path}/model", status=1)
    assert message in result.stderr
    assert not (tmp_path / "model").exists()
