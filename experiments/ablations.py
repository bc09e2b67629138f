"""Trains GRAM-CNN on NCBI disease with one part removed at a time, and prints F1 and speed."""

import json
import time
from pathlib import Path

from absl import flags

from experiments import corpora, download, running
from gram_cnn import Document
from gram_cnn.models import model_folder
from gram_cnn.network.predictor import functions
from gram_cnn.tagging.preparation import prepare
from gram_cnn.text import batches

SEED = flags.DEFINE_integer("seed", 1, "The random seed.")
EPOCHS = flags.DEFINE_integer("epochs", 8, "Epochs for each model.")

# The default recipe with POS tags, so that every part of the paper's network is there to remove,
# and without the neighbour layer, so that only the encoder sees context.
_WHOLE = ["--pos", "--splitter=nltk", "--neighbour_layers=0", "--noword_classes"]
_VARIANTS = {
    "Whole": [],
    "No characters": ["--char_filters=0"],
    "No POS": ["--nopos"],
    "No vectors": ["--noword_vectors"],
    "No CRF": ["--crf=none"],
    "Widths 1-2": ["--max_width=2"],
    "BiLSTM": ["--encoder=bilstm", "--lstm_size=100"],
}


def _words_a_second(folder: Path, documents: list[Document]) -> list[str]:
    """Times from raw text, and the network alone, as NLTK's POS tagger would hide the rest."""
    model, words = model_folder.load(folder), sum(len(d.text.split()) for d in documents)
    (predict,) = functions([model])
    predict(next(batches.for_tagging(prepare(documents[:9], model))))  # Traces.
    start = time.perf_counter()
    work = list(batches.for_tagging(prepare(documents, model)))
    tokenised = time.perf_counter()
    for batch in work:
        predict(batch)
    end = time.perf_counter()
    return [f"{words / (end - since):,.0f}" for since in (start, tokenised)]


def main(_: list[str]) -> None:
    ncbi = corpora.CORPORA["ncbi"]
    download.fetch_nltk(corpora.data_folder())
    common = [*ncbi.train_flags(), *_WHOLE, f"--epochs={EPOCHS.value}", f"--seed={SEED.value}"]
    home = running.RUNS / f"ablations-seed{SEED.value}-epochs{EPOCHS.value}"
    folders = {
        name: running.train(home / name.lower().replace(" ", "-"), *common, *changes)
        for name, changes in _VARIANTS.items()
    }
    documents = ncbi.read(ncbi.train)
    rows = []
    for name, folder in folders.items():
        development = json.loads((folder / "model.json").read_bytes())["training"]["development_f1"]
        test = running.percentages(running.evaluate(folder, *ncbi.test_flags()))
        speed = _words_a_second(folder, documents)
        rows.append([name, f"{100 * development:.2f}", *test[2:], *speed])
    header = ["Model", "Development F1", "Test F1", "95% interval", "Words/s", "Network alone"]
    running.print_table(header, rows)


if __name__ == "__main__":
    running.start(main)
