"""Shows where one core's time goes, in tagging by stage and in training by kind of operation."""

import collections
import functools
import itertools
import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from experiments import corpora, running
from experiments.benchmarks import released
from experiments.benchmarks.measuring import abstracts, write_words
from gram_cnn import Document, formats
from gram_cnn.models import model_folder
from gram_cnn.process import runtime
from gram_cnn.tagging import mentions
from gram_cnn.tagging.preparation import prepare
from gram_cnn.text import batches
from gram_cnn.text.tokens import Tokens
from gram_cnn.training.corpora import Corpus
from gram_cnn.training.data import Examples

os.environ["TF_NUM_INTRAOP_THREADS"] = os.environ["TF_NUM_INTEROP_THREADS"] = "1"
runtime.start_tensorflow()

import tensorflow as tf  # noqa: E402
from tensorflow.tsl.profiler.protobuf.xplane_pb2 import XSpace  # noqa: E402

from gram_cnn.network.predictor import Predictor  # noqa: E402
from gram_cnn.training.learner import Learner  # noqa: E402

_ABSTRACTS = 350  # About one of the tagger's chunks.
_STEPS = 100
_OPERATIONS = {
    "Matrix products": ("MatMul",),
    "Gathers, and their gradients": ("Gather", "Segment"),
    "Maxima, masks, and their gradients": ("Maximum", "Select", "ZerosLike", "GreaterEqual"),
    "Random numbers for dropout": ("Random",),
    "Copies: slices, padding, joins": ("Slice", "Pad", "Concat", "Transpose", "Pack", "TensorList"),
    "Optimiser and moving average": ("ExecuteAsyncOnStream",),  # They alone run under XLA.
}


def _tagging(path: Path, name: str) -> dict[str, float]:
    """Returns each stage's seconds."""
    model = model_folder.load(name)
    predictor = Predictor(model)
    seconds: dict[str, float] = collections.defaultdict(float)

    def timed(name: str, function: Callable, *arguments: Any) -> Any:
        start = time.perf_counter()
        result = function(*arguments)
        seconds[name] += time.perf_counter() - start
        return result

    def finish(documents: list[Document], tokens: Tokens, tags: list[batches.Prediction]) -> None:
        found = mentions.by_document(documents, tokens, tags, model)
        for document, entities in zip(documents, found, strict=True):
            document.entities = entities
        formats.write(documents, os.devnull, "jsonl")

    stages = zip(("distinct", "words", "decode"), predictor.traced, strict=True)
    predictor.traced = tuple(functools.partial(timed, *stage) for stage in stages)
    predict, unread = predictor.function(), formats.read(path, "lines")
    while documents := timed("text", list, itertools.islice(unread, _ABSTRACTS)):
        tokens = timed("text", prepare, documents, model)
        work = timed("text", list, batches.for_tagging(tokens, len(model.tagset.names)))
        tags = [timed("all", predict, batch) for batch in work]
        timed("output", finish, documents, tokens, tags)
    return {
        "Reading, sentences, tokens, long forms": seconds["text"],
        "Finding words in the cache": seconds["all"] - seconds["words"] - seconds["decode"],
        "Words that it lacks: vectors, classes, CharConv": seconds["words"],
        "Each token: GramConv, dense layers, CRF": seconds["decode"],
        "Mentions and JSON": seconds["output"],
    }


def _training() -> dict[str, float]:
    """Returns the seconds in each kind of operation, from TensorFlow's profiler."""
    ncbi = corpora.CORPORA["ncbi"]
    documents = ncbi.read(ncbi.train)
    model, config = released.untrained()
    learner = Learner(model, config)
    epoch = Examples([Corpus("", documents, {*model.types})], model).epoch(config.batch_tokens, [0])
    steps = list(itertools.islice(epoch, _STEPS))

    def run() -> float:
        start = time.perf_counter()
        for batch in steps:
            learner.step([batch], 1e-4)
        return time.perf_counter() - start

    run()
    whole, trace = run(), XSpace()
    with tempfile.TemporaryDirectory() as folder:
        with tf.profiler.experimental.Profile(folder):
            run()
        trace.ParseFromString(next(Path(folder).rglob("*.xplane.pb")).read_bytes())
    seconds = dict.fromkeys(_OPERATIONS, 0.0)
    for plane in trace.planes:
        for event in (event for line in plane.lines for event in line.events):
            operation = plane.event_metadata[event.metadata_id].name.partition(":")[2]
            for label, names in _OPERATIONS.items():
                if any(name in operation for name in names):
                    seconds[label] += event.duration_ps / 1e12
                    break
    return seconds | {"Other arithmetic, the CRF's loop, scheduling": whole - sum(seconds.values())}


def main(paths: list[str]) -> None:
    lines, _ = write_words("abstracts.txt", abstracts(paths), 3_000_000)
    tagging = {f"Tagging with {name}": _tagging(lines, name) for name in ("biomedical", "disease")}
    for title, seconds in (tagging | {"A training step": _training()}).items():
        total = sum(seconds.values())
        rows = [[name, f"{value / total:.0%}"] for name, value in seconds.items()]
        running.print_table([title, "Share"], rows)


if __name__ == "__main__":
    running.start(main)
