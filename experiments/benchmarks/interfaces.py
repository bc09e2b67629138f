"""Times a loaded model through Python, in spaCy and as a SavedModel. Prints one JSON object.

LINES SAVED_MODEL

`against_the_command` times whole runs of the spaCy component and of Beam instead.
"""

import itertools
import json
import shutil
import sys
import time
from pathlib import Path

import numpy as np

import gram_cnn
from experiments import running
from experiments.benchmarks.measuring import HOME, measure
from gram_cnn.process import runtime
from gram_cnn.text import tokens

ONE_AT_A_TIME = 200
_BATCH = 1024  # Sentences.
_SPACY_PROGRAM = """
import sys, spacy, gram_cnn.spacy.component
nlp = spacy.blank("en")
nlp.add_pipe("gram_cnn", config={"link": sys.argv[2] or None})
print(sum(len(doc.ents) for doc in nlp.pipe(map(str.rstrip, open(sys.argv[1], encoding="utf-8")))))
"""


def against_the_command(lines: Path, link: str = "") -> dict[str, float]:
    """Returns the speeds of the spaCy component and of Beam as fractions of the command's.

    All read the same documents, a line each, and start-up counts. Beam has a worker process for
    each core, and the lines in four files for each worker.
    """
    folder, cores = HOME / "doors", runtime.cores()
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "in").mkdir(parents=True)
    texts = lines.read_bytes().splitlines(keepends=True)
    for part in range(4 * cores):
        (folder / f"in/{part}.lines").write_bytes(b"".join(texts[part :: 4 * cores]))
    flags = ["--input_format=lines", *([f"--link={link}"] if link else [])]
    command = measure(*running.GRAM_CNN, "tag", lines, f"--output={folder}/tagged.jsonl", *flags)
    spacy = measure(sys.executable, "-c", _SPACY_PROGRAM, lines, link)
    flags += [f"--input={folder}/in/*", f"--output={folder}/out/part"]
    flags += [f"--direct_num_workers={cores}", "--direct_running_mode=multi_processing"]
    beam = measure(sys.executable, "-m", "gram_cnn.beam", *flags)
    return {"spaCy": command.seconds / spacy.seconds, "Beam": command.seconds / beam.seconds}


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

    import spacy
    import tensorflow as tf

    pipeline = spacy.blank("en")
    pipeline.add_pipe("gram_cnn")
    pipeline(texts[0])
    start = time.perf_counter()
    for _ in pipeline.pipe(texts):
        pass
    component = words / (time.perf_counter() - start)

    found = tokens.tokenize([gram_cnn.Document("", text) for text in texts], tokens.TextConfig())
    strings = found.columns["words"][:]
    batches = []
    for at in range(0, len(found.bounds) - 1, _BATCH):
        bounds = found.bounds[at : at + _BATCH + 1]
        rows = tf.RaggedTensor.from_row_splits(strings[bounds[0] : bounds[-1]], bounds - bounds[0])
        batches.append(rows.to_tensor())
    serve = tf.saved_model.load(saved_model).signatures["serving_default"]
    for batch in itertools.islice(batches, 1):
        serve(tokens=batch)
    start = time.perf_counter()
    for batch in batches:
        serve(tokens=batch)
    exported = words / (time.perf_counter() - start)
    latency = {"median": np.median(latencies), "slowest": max(latencies)}
    print(
        json.dumps({"python": python, "component": component, "saved_model": exported, **latency})
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
