"""Times a loaded model through Python and as a SavedModel. Prints one JSON object.

LINES SAVED_MODEL
"""

import json
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

import gram_cnn
from gram_cnn.text import tokens

ONE_AT_A_TIME = 200
_BATCH = 1024  # Sentences.
_TEXTS = 200


def _seconds(signature: Callable, batches: Sequence[object]) -> float:
    signature(batches[0])
    start = time.perf_counter()
    for batch in batches:
        signature(batch)
    return time.perf_counter() - start


def main(lines: str, saved_model: str) -> None:
    texts = Path(lines).read_text("utf-8").split("\n")[:-1]
    words = sum(text.count(" ") + 1 for text in texts)
    tagger, latencies = gram_cnn.load(), []
    for text in texts[:ONE_AT_A_TIME]:
        start = time.perf_counter()
        list(tagger.tag([text]))
        latencies.append(time.perf_counter() - start)
    start = time.perf_counter()
    for _ in tagger.tag(texts):
        pass
    python = words / (time.perf_counter() - start)

    import tensorflow as tf

    found = tokens.tokenize([gram_cnn.Document("", text) for text in texts], tokens.TextConfig())
    strings = found.columns["words"][:]
    batches = []
    for at in range(0, len(found.bounds) - 1, _BATCH):
        bounds = found.bounds[at : at + _BATCH + 1]
        rows = tf.RaggedTensor.from_row_splits(strings[bounds[0] : bounds[-1]], bounds - bounds[0])
        batches.append(rows.to_tensor())
    signatures = tf.saved_model.load(saved_model).signatures
    whole_texts = [tf.constant(texts[at : at + _TEXTS]) for at in range(0, len(texts), _TEXTS)]
    rates = {
        "python": python,
        "tokens": words / _seconds(signatures["serving_default"], batches),
        "text": words / _seconds(signatures["text"], whole_texts),
    }
    print(json.dumps({**rates, "median": np.median(latencies), "slowest": max(latencies)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
