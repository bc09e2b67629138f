"""Trains the paper's model on one corpus, exports it, and prints its scores beside the paper's."""

import importlib.util
import sys
from pathlib import Path

import h5py
from absl import flags

from experiments import corpora, download, running
from gram_cnn import GramCnnError
from gram_cnn.files.checksums import checksum
from gram_cnn.models import model_folder

CORPUS = flags.DEFINE_enum("corpus", "ncbi", ["ncbi", "bc2gm", "jnlpba"], "Which corpus.")
VECTORS = flags.DEFINE_string("vectors", None, "Word vectors in any format, for the bundled ones.")
PRESET = flags.DEFINE_enum("preset", "paper", ["paper", "released"], "Whose design to follow.")
SEED = flags.DEFINE_integer("seed", 1, "The random seed.")
OVERRIDES = flags.DEFINE_multi_string(
    "with", [], "A further training flag, as in --with=epochs=99."
)


def _vector_flags() -> list[str]:
    if not VECTORS.value:
        return []
    path = Path(VECTORS.value)
    if not h5py.is_hdf5(path):
        source, path = path, running.RUNS / f"{path.stem}-{checksum(path)[:8]}.h5"
        if not path.exists():
            running.gram_cnn("vectors", "import", source, f"--output={path}")
    return [f"--vectors={path}"]


def _corpus_flags() -> Path:
    """Returns the file of a preset's further flags for this corpus, or else the `paper` one's."""
    folder = Path(__file__).with_name("flags")
    own = folder / f"{PRESET.value}-{CORPUS.value}.flags"
    return own if own.exists() else folder / f"paper-{CORPUS.value}.flags"


def main(_: list[str]) -> None:
    corpus = corpora.CORPORA[CORPUS.value]
    data_flags = corpus.train_flags()
    download.fetch_nltk(corpora.data_folder())
    crf = "addons" if importlib.util.find_spec("tensorflow_addons") else "builtin"
    name = [CORPUS.value, PRESET.value, f"seed{SEED.value}", Path(VECTORS.value or "").stem]
    folder = running.train(
        running.RUNS / "-".join(filter(None, name)),
        f"--preset={PRESET.value}",
        f"--flagfile={_corpus_flags()}",
        *data_flags,
        *_vector_flags(),
        f"--crf={crf}",
        f"--seed={SEED.value}",
        *(f"--{flag}" for flag in OVERRIDES.value),
    )
    if not (folder / "saved_model").exists():
        running.gram_cnn("export", f"--model={folder}", f"--output={folder / 'saved_model'}")

    tests = {"This run": corpus.test_flags()}
    if CORPUS.value == "ncbi":
        try:
            tests["This run, on the authors' tokens"] = corpora.AUTHORS_NCBI.test_flags()
        except GramCnnError as error:
            print(f"Not scored on the authors' tokens. {error}", file=sys.stderr)
    rows = [
        [label, *running.percentages(running.evaluate(folder, *test))]
        for label, test in tests.items()
    ]
    running.print_table(
        [f"{CORPUS.value} test set", "P", "R", "F1", "95% interval"],
        [*rows, ["The paper", *(corpus.paper or ()), ""]],
    )
    used = model_folder.load(folder).training["crf"]
    print(f"\nScorer: {corpus.scorer}. CRF: {used}. The model and saved_model/ are in {folder}.")


if __name__ == "__main__":
    running.start(main)
