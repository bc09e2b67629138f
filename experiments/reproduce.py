"""Trains the paper's model on one corpus, exports it, and prints its scores beside the paper's."""

import importlib.util
from pathlib import Path
from typing import NamedTuple

import h5py
from absl import flags

from experiments import corpora, download, running
from gram_cnn.files.checksums import checksum
from gram_cnn.models import model_folder

CORPUS = flags.DEFINE_enum("corpus", "ncbi", ["ncbi", "bc2gm", "jnlpba"], "Which corpus.")
VECTORS = flags.DEFINE_string("vectors", None, "Word vectors in any format, for the bundled ones.")
PRESET = flags.DEFINE_enum(
    "preset", "released", ["released", "paper"], "Follow the authors' code, or their paper."
)
RAW = flags.DEFINE_bool("raw", False, "Use NCBI's own files, not the authors' tokenised ones.")
SEED = flags.DEFINE_integer("seed", 1, "The random seed.")
OVERRIDES = flags.DEFINE_multi_string(
    "with", [], "A further training flag, as in --with=epochs=99."
)
flags.register_validator(RAW, lambda raw: not raw or CORPUS.value == "ncbi", "It is for NCBI only.")


class Published(NamedTuple):
    """What a run is set beside.

    Attributes:
        paper: The paper's precision, recall and F1.
        readme: The F1 in the README of the authors' code, if it gives one.
        files: What those were scored on.
        bundled: Our own model for this corpus.
    """

    paper: tuple[str, str, str]
    readme: str
    files: str
    bundled: str


_RAW = "The raw corpus"
_PUBLISHED = {
    "ncbi": Published(("86.46", "88.07", "87.26"), "86.65", "The authors' files", "disease"),
    "bc2gm": Published(("90.41", "84.32", "87.26"), "87.38", "The official one", "gene"),
    "jnlpba": Published(("69.73", "75.64", "72.57"), "", "The official one", "jnlpba"),
}


def _vector_flags() -> list[str]:
    if not VECTORS.value:
        return []
    path = Path(VECTORS.value)
    if not h5py.is_hdf5(path):
        source, path = path, running.RUNS / f"{path.stem}-{checksum(path)[:8]}.h5"
        if not path.exists():
            running.gram_cnn("vectors", "import", source, f"--output={path}")
    return [f"--vectors={path}"]


def _corpus_flags() -> list[str]:
    """Names the files of further flags: for this corpus, and then for it under this preset."""
    folder = Path(__file__).with_name("flags")
    files = [f"reproduce-{CORPUS.value}.flags", f"reproduce-{CORPUS.value}-{PRESET.value}.flags"]
    return [f"--flagfile={folder / name}" for name in files if (folder / name).exists()]


def _train(corpus: corpora.Corpus) -> Path:
    data_flags = corpus.train_flags()
    download.fetch_nltk(corpora.data_folder())
    crf = "addons" if importlib.util.find_spec("tensorflow_addons") else "builtin"
    name = [corpus.folder, PRESET.value, f"seed{SEED.value}", Path(VECTORS.value or "").stem]
    return running.train(
        running.RUNS / "-".join(filter(None, name)),
        f"--preset={PRESET.value}",
        *_corpus_flags(),
        *data_flags,
        *_vector_flags(),
        f"--crf={crf}",
        f"--seed={SEED.value}",
        *(f"--{flag}" for flag in OVERRIDES.value),
    )


def main(_: list[str]) -> None:
    on_authors_files = CORPUS.value == "ncbi" and not RAW.value
    corpus = corpora.AUTHORS_NCBI if on_authors_files else corpora.CORPORA[CORPUS.value]
    folder = _train(corpus)
    if not (folder / "saved_model").exists():
        running.gram_cnn("export", f"--model={folder}", f"--output={folder / 'saved_model'}")

    published = _PUBLISHED[CORPUS.value]
    # The bundled `disease` is scored as it is used, on raw text.
    bundled_test = corpora.CORPORA[CORPUS.value].test_flags()
    this_run = running.percentages(running.evaluate(folder, *corpus.test_flags()))
    bundled = running.percentages(running.evaluate(published.bundled, *bundled_test))
    rows = [
        ["This run", *this_run, _RAW if RAW.value else published.files],
        ["The paper", *published.paper, "", published.files],
    ]
    if published.readme:
        rows.append(["The authors' README", "", "", published.readme, "", published.files])
    bundled_files = _RAW if CORPUS.value == "ncbi" else published.files
    rows.append([f"Bundled `{published.bundled}` model", *bundled, bundled_files])
    running.print_table([CORPUS.value, "P", "R", "F1", "95% interval", "Test set"], rows)

    print(
        f"\nThe bundled model also learned from other corpora and from model-labelled text; "
        f"the others from this corpus alone.\nPreset: {PRESET.value}. Scorer: {corpus.scorer}. "
        f"CRF: {model_folder.load(folder).training['crf']}.\n"
        f"The model and saved_model/ are in {folder}."
    )
    if CORPUS.value == "ncbi":
        print("The authors' files mark other spans than the raw corpus: see docs/paper.md.")


if __name__ == "__main__":
    running.start(main)
