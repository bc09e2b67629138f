"""The steps that recipes share. Each keeps its result, so a rerun goes on where it stopped."""

import functools
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from experiments import running, unlabelled
from gram_cnn import Document, formats
from gram_cnn.training.data import split

HOME = running.RUNS / "bundled"
BILSTM = "--encoder=bilstm", "--word_size=200", "--lstm_size=128", "--hidden_size=128"
_FLAGS = Path(__file__).parent.parent / "flags"

_held_out = functools.cache(unlabelled.HeldOut.benchmarks)


def clean(documents: Iterable[Document]) -> list[Document]:
    """Leaves out training documents that share a sentence with any test set."""
    return [document for document in documents if document.text not in _held_out()]


def shuffled_texts(paths: Sequence[str]) -> list[str]:
    """Returns each unlabelled text once, unless it shares a sentence with a test set."""
    texts = sorted({text for text in unlabelled.lines(paths) if text not in _held_out()})
    random.Random(0).shuffle(texts)
    return texts


def density(document: Document) -> float:
    """Returns the mentions to a word."""
    return len(document.entities) / max(document.text.count(" "), 1)


def enough(documents: Iterable[Document], words: int) -> Iterator[Document]:
    """Yields about `words` words. Under one mention in 100 words teaches little for its cost."""
    for document in documents:
        if density(document) >= 0.01:
            yield document
            if (words := words - document.text.count(" ") - 1) <= 0:
                return


def saved(name: str, make: Callable[[], Iterable[Document]], format: str = "jsonl") -> Path:
    """Returns a file of the documents that `make` gives."""
    path = HOME / f"{name}.{format}"
    if not path.exists():
        formats.write(make(), path, format)
    return path


def saved_split(path: Path, fraction: float) -> tuple[Path, Path]:
    """Returns a file of most of the documents in `path`, and one of `fraction` of them."""
    most, rest = split(list(formats.read(path)), fraction)
    format = path.suffix[1:]
    learned = saved(f"{path.stem}-learned", lambda: most, format)
    return learned, saved(f"{path.stem}-held", lambda: rest, format)


def stage(name: str, recipe: str, *arguments: str) -> Path:
    """Trains a model with the flag file `recipe`, and returns its folder."""
    return running.train(HOME / name, f"--flagfile={_FLAGS / recipe}.flags", *arguments)
