"""Fixtures shared by all tests."""

import contextlib
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import synthetic

import gram_cnn
from gram_cnn import formats
from gram_cnn.text import tokens
from gram_cnn.vectors import store

# A shell's background job ignores Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_finish():
    # Two logical devices stand in for several GPUs. They must be set before TensorFlow runs.
    if tf := sys.modules.get("tensorflow"):
        cpu = tf.config.list_physical_devices("CPU")[0]
        tf.config.set_logical_device_configuration(
            cpu, [tf.config.LogicalDeviceConfiguration()] * 2
        )


@pytest.fixture(scope="session")
def shared():
    """The folder of corpora and samples that GRAM_CNN_TEST_DATA names."""
    folder = os.environ.get("GRAM_CNN_TEST_DATA")
    if not folder or not Path(folder, "data").is_dir():
        pytest.skip("needs the corpora: set GRAM_CNN_TEST_DATA to the folder that holds data/")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def cli():
    """Runs the real command line, and checks its exit status and that it printed no traceback."""

    def run(*arguments, stdin="", status=0, cwd=None):
        command = [sys.executable, "-m", "gram_cnn", *map(str, arguments)]
        result = subprocess.run(
            command, input=stdin, capture_output=True, encoding="utf-8", cwd=cwd, check=False
        )
        assert "Traceback" not in result.stderr, result.stderr
        assert result.returncode == status, result.stderr
        return result

    return run


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    """Keywords that train a small network, with vectors for the made-up corpus."""
    path = tmp_path_factory.mktemp("vectors") / "vectors.h5"
    texts = [document.text for document in synthetic.corpus(60)]
    words = sorted({word.lower() for words in tokens.words(texts) for word in words})
    words.append("porphyria")  # In the vectors, but never in training.
    values = np.random.default_rng(0).normal(size=(len(words), 16))
    store.write(path, [store.Vectors.quantised(words, values, 8)])
    return {"vectors": path, **synthetic.SMALL}


@pytest.fixture(scope="session")
def train_flags(small, tmp_path_factory):
    """Flags that train a small network on the made-up corpus."""
    corpus = tmp_path_factory.mktemp("corpus") / "train.jsonl"
    formats.write(synthetic.corpus(60), corpus, "jsonl")
    return [f"--train={corpus}", *(f"--{name}={value}" for name, value in small.items())]


@pytest.fixture(scope="session")
def model_dir(cli, train_flags, tmp_path_factory):
    """A small trained model of the types Disease and Gene."""
    folder = tmp_path_factory.mktemp("models") / "small"
    cli("train", *train_flags, f"--model_dir={folder}")
    return folder


@pytest.fixture(scope="session")
def tagger(model_dir):
    return gram_cnn.load(model_dir)


@pytest.fixture(scope="session")
def texts():
    """Texts with mentions that the small model finds."""
    return [document.text for document in synthetic.corpus(12, seed=1)]


@pytest.fixture(scope="session")
def nltk_data(tmp_path_factory):
    """Says whether NLTK has its real data. If not, gives it a tiny stand-in, for the presets."""
    import nltk

    punkt, tagger = "tokenizers/punkt_tab/english/", "taggers/averaged_perceptron_tagger_eng/"
    with contextlib.suppress(LookupError):
        nltk.data.find(punkt), nltk.data.find(tagger)
        return True
    empty = ("abbrev_types.txt", "collocations.tab", "ortho_context.tab", "sent_starters.txt")
    parts = {
        "weights": {"bias": {"NN": 1.0}},
        "tagdict": {"in": "IN", "of": "IN", ".": "."},
        "classes": ["NN", "IN", "."],
    }
    files = {punkt + name: "" for name in empty} | {
        f"{tagger}averaged_perceptron_tagger_eng.{name}.json": json.dumps(content)
        for name, content in parts.items()
    }
    folder = tmp_path_factory.mktemp("nltk_data")
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
    os.environ["NLTK_DATA"] = str(folder)
    nltk.data.path.append(str(folder))
    return False
