"""Times training on NCBI disease, against the released design and the matrix-product limit."""

import itertools
import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from experiments import corpora, download, running
from experiments.benchmarks import released
from gram_cnn.process import runtime
from gram_cnn.training.corpora import Corpus
from gram_cnn.training.data import Examples

runtime.start_tensorflow()

import tensorflow as tf  # noqa: E402

from gram_cnn.training.learner import Learner  # noqa: E402

_WARM_UP = 10
_RELEASED_STEPS = 300  # Its steps all cost the same, so a sample gives the epoch.


def _product_limit() -> float:
    """Returns the best float32 operations a second in a large matrix product."""
    matrix, seconds = tf.random.normal((2048, 2048)), []
    for _ in range(10):
        start = time.perf_counter()
        (matrix @ matrix).numpy()
        seconds.append(time.perf_counter() - start)
    return 2 * 2048**3 / min(seconds)


def _operations(learner: Learner, batch: dict[str, Any]) -> float:
    """Counts the operations in a step's matrix products: one forward and two backward for each."""
    batch = tf.nest.map_structure(tf.constant, batch)
    features, rows = learner.predictor.featuriser(batch, learner.config.shared_dropout)
    lengths = np.count_nonzero(features["characters"][: np.max(rows) + 1], 1)
    products = 0
    for name, weight in learner.network.named_weights().items():
        if name.startswith("char_conv.kernel"):
            uses = np.maximum(lengths - weight.shape[0] + 1, 1).sum()
        else:
            uses = len(lengths if name in ("projection.kernel", "gram_conv.kernel") else rows)
        products += uses * np.prod(weight.shape) * ("kernel" in name)
    return 6.0 * products


def _seconds(learner: Learner, batches: Sequence[dict[str, Any]]) -> float:
    for batch in batches[:_WARM_UP]:
        learner.step([batch], 1e-4)
    start = time.perf_counter()
    for batch in batches:
        learner.step([batch], 1e-4)
    return time.perf_counter() - start


def main(_: list[str]) -> None:
    ncbi = corpora.CORPORA["ncbi"]
    documents = ncbi.read(ncbi.train)
    download.fetch_nltk(corpora.data_folder())
    limit = _product_limit()
    rows = []
    for name, arguments in {
        "As released": ["--preset=paper", "--batch_tokens=1"],
        "Paper preset": ["--preset=paper"],
        "Paper preset, Addons": ["--preset=paper", "--crf=addons"],
        "Default recipe": [],
    }.items():
        model, config = released.untrained(*arguments)
        examples, learner = (
            Examples([Corpus("", documents, {*model.types})], model),
            Learner(model, config),
        )
        epoch, scale = examples.epoch(config.batch_tokens, [0]), 1.0
        if name == "As released":
            longest = int(np.diff(examples.alignment.bounds).max())
            epoch = (released.padded(b, longest) for b in itertools.islice(epoch, _RELEASED_STEPS))
            scale = examples.sentences / _RELEASED_STEPS
        batches = list(epoch)
        seconds = _seconds(learner, batches)
        sample = batches[::10]
        operations = np.mean([_operations(learner, batch) for batch in sample]) * len(batches)
        rows.append((name, seconds * scale, operations / seconds / limit))
    running.print_table(
        ["Training", "Seconds an epoch", "Times as fast", "Share of the limit"],
        [[n, f"{s:.1f}", f"{rows[0][1] / s:.1f}", f"{share:.0%}"] for n, s, share in rows],
    )
    print(f"\nThe limit is {limit / 1e9:.0f} GFLOP/s. The longest sentence has {longest} tokens.")


if __name__ == "__main__":
    running.start(main)
