"""The step's parts in order. Each result is kept under a name that follows from its inputs."""

from collections.abc import Sequence
from pathlib import Path

import gram_cnn
from experiments import corpora, download, running
from experiments.recipe import collection
from experiments.recipe.correction import lessons, pool
from gram_cnn import formats

HOME = running.RUNS / "bundled" / "correction"
_LABELLED = "paragraphs.jsonl"
_CODE = sorted(path for path in Path(__file__).parent.iterdir() if path.is_file())
_FLAGS = Path(__file__).parents[2] / "flags" / "correction.flags"


def corrected(start: Path, paths: Sequence[Path], scored: Sequence[Path], seed: int) -> Path:
    """Trains the model in `start` further, or finds it trained, and returns the new folder.

    Args:
        paths: Unlabelled text, a paragraph a line.
        scored: Files whose documents must not be learned from, besides the test sets.
    """
    folder = running.keyed(HOME / "labels", start, *paths, *scored, Path(pool.__file__))
    held_out = pool.scored_texts(scored)
    if not (folder / _LABELLED).exists():
        tagged = gram_cnn.load(start).tag(pool.paragraphs(paths, held_out))
        formats.write(tagged, folder / _LABELLED, "jsonl")
    if not (dev := folder / "dev.jsonl").exists():
        formats.write(collection.development()["biored"], dev, "jsonl")
    corpus = running.keyed(folder / "lessons", start, seed, *_CODE) / "corpus.jsonl"
    if not corpus.exists():
        vocabularies = download.fetch("vocabularies", corpora.data_folder())
        labelled, tagger = list(formats.read(folder / _LABELLED)), gram_cnn.load(start)
        documents = lessons.corpus(labelled, vocabularies, tagger, held_out, seed)
        formats.write(documents, corpus, "jsonl")
    return running.train(
        HOME / "biomedical",
        f"--train={corpus}",
        f"--dev={dev}",
        f"--init_from={start}",
        f"--flagfile={_FLAGS}",
        f"--seed={seed}",
    )
