"""Trains GRAM-CNN on NCBI disease with one part removed at a time, and prints F1 and speed."""

import json
import time
from pathlib import Path

from absl import flags

import gram_cnn
from experiments import corpora, download, running

SEED = flags.DEFINE_integer("seed", 1, "The random seed.")
EPOCHS = flags.DEFINE_integer("epochs", 10, "Epochs for each model.")

# The default recipe with POS tags, so that every part of the paper's network is there to remove,
# and without the neighbour layer, so that only the encoder sees context.
_WHOLE = ["--pos", "--splitter=nltk", "--neighbour_layers=0"]
_VARIANTS = {
    "Whole": [],
    "No characters": ["--char_filters=0"],
    "No POS": ["--nopos"],
    "No vectors": ["--noword_vectors"],
    "No CRF": ["--crf=none"],
    "Widths 1-2": ["--max_width=2"],
    "BiLSTM": ["--encoder=bilstm"],
}


def _words_a_second(folder: Path, texts: list[str]) -> float:
    tagger = gram_cnn.load(folder)
    start = time.perf_counter()
    words = sum(len(document.text.split()) for document in tagger.tag(texts))
    return words / (time.perf_counter() - start)


def main(_: list[str]) -> None:
    ncbi = corpora.CORPORA["ncbi"]
    download.fetch_nltk(corpora.data_folder())
    common = [*ncbi.train_flags(), *_WHOLE, f"--epochs={EPOCHS.value}", f"--seed={SEED.value}"]
    home = running.RUNS / f"ablations-seed{SEED.value}-epochs{EPOCHS.value}"
    folders = {
        name: running.train(home / name.lower().replace(" ", "-"), *common, *changes)
        for name, changes in _VARIANTS.items()
    }
    texts = [document.text for document in ncbi.read(ncbi.train)]
    rows = []
    for name, folder in folders.items():
        development = json.loads((folder / "model.json").read_bytes())["training"]["development_f1"]
        test = running.percentages(running.evaluate(folder, *ncbi.test_flags()))
        speed = _words_a_second(folder, texts)
        rows.append([name, f"{100 * development:.2f}", *test[2:], f"{speed:,.0f}"])
    running.print_table(["Model", "Development F1", "Test F1", "95% interval", "Words/s"], rows)


if __name__ == "__main__":
    running.start(main)
