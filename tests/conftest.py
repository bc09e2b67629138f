"""Fixtures shared by all tests."""

import os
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
def train_flags(tmp_path_factory):
    """Flags that train a small network on the made-up corpus."""
    folder = tmp_path_factory.mktemp("corpus")
    documents = synthetic.corpus(60)
    formats.write(documents, folder / "train.jsonl", "jsonl")
    words = sorted({w.lower() for ws in tokens.words([d.text for d in documents]) for w in ws})
    words.append("porphyria")  # In the vectors, but never in training.
    values = np.random.default_rng(0).normal(size=(len(words), 16))
    store.write(folder / "vectors.h5", [store.Vectors.quantised(words, values, 8)])
    return [f"--train={folder}/train.jsonl", f"--vectors={folder}/vectors.h5", *synthetic.SMALL]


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
def nltk_data():
    import nltk

    try:
        nltk.data.find("tokenizers/punkt_tab/english/")
        nltk.data.find("taggers/averaged_perceptron_tagger_eng/")
    except LookupError:
        pytest.skip("needs NLTK's punkt_tab and averaged_perceptron_tagger_eng: set NLTK_DATA")
