"""Trains skip-gram vectors with gensim, on tokens cut as the tagger cuts them."""

import dataclasses
import functools
import itertools
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from gram_cnn.core.errors import GramCnnError
from gram_cnn.files import plain_text
from gram_cnn.text import tokens

_MAX_LINE = 10_000  # gensim ignores the tokens of a line beyond this.
_BLOCK = 1000  # Lines tokenised at a time.


@dataclasses.dataclass(frozen=True, kw_only=True)
class Recipe:
    """The settings of `gram-cnn vectors train`."""

    size: int
    window: int
    epochs: int
    min_count: int
    subwords: bool
    workers: int
    seed: int


@functools.lru_cache(1 << 20)
def _key(word: str) -> str:
    """Lower case, except for short words of capitals: `ALL` and `NO` are not `all` and `no`."""
    return word if 2 <= len(word) <= 4 and word.isalpha() and word.isupper() else word.lower()


def _write_tokens(paths: Sequence[Path], encoding: str, target: Path) -> None:
    lines = itertools.chain.from_iterable(plain_text.lines(path, encoding) for path in paths)
    with target.open("w", encoding="utf-8") as output:
        while block := list(itertools.islice(lines, _BLOCK)):
            for words in tokens.words(block):
                for first in range(0, len(words), _MAX_LINE):
                    output.write(" ".join(map(_key, words[first : first + _MAX_LINE])) + "\n")


def standardised(values: np.ndarray) -> np.ndarray:
    """Centres vectors and gives them one length, so that rare words weigh as much as common."""
    values = values - values.mean(0)
    lengths = np.linalg.norm(values, axis=1, keepdims=True).clip(min=1e-9)
    return values / lengths * (0.5 * np.sqrt(values.shape[1], dtype=np.float32))


def train(paths: Sequence[Path], encoding: str, recipe: Recipe) -> tuple[list[str], np.ndarray]:
    """Returns words, commonest first, and their vectors, from files with a paragraph a line."""
    try:
        from gensim.models import FastText, Word2Vec
    except ImportError:
        raise GramCnnError(
            "Training vectors needs gensim: install the `vectors` extra, on Python 3.13 or earlier."
        ) from None

    fast_text = functools.partial(FastText, min_n=4, max_n=5, bucket=500_000)
    model = (fast_text if recipe.subwords else Word2Vec)(
        vector_size=recipe.size,
        window=recipe.window,
        min_count=recipe.min_count,
        workers=recipe.workers,
        seed=recipe.seed,
        sg=1,
        negative=5,
        sample=1e-4,
        alpha=0.05,
    )
    with tempfile.TemporaryDirectory() as scratch:
        corpus = Path(scratch, "tokens.txt")
        _write_tokens(paths, encoding, corpus)
        model.build_vocab(corpus_file=str(corpus))
        if len(model.wv) < 2:
            raise GramCnnError(
                f"Too little text: fewer than two words occur {recipe.min_count} times."
            )
        model.train(
            corpus_file=str(corpus), total_words=model.corpus_total_words, epochs=recipe.epochs
        )
    return model.wv.index_to_key, standardised(model.wv.vectors)
