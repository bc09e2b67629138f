"""The HDF5 file of word vectors.

`words` is UTF-8 with a line feed between words, commonest first. A word's vector is its row of
`codes` (int8) times its entry in `scales` (float32).
"""

import dataclasses
import functools
import itertools
from collections.abc import Callable, Iterable, Set
from pathlib import Path

import numpy as np

from gram_cnn.core.errors import GramCnnError
from gram_cnn.files import hdf5

FORMAT_VERSION = 1
BUNDLED = Path(__file__).parent.parent / "bundled" / "vectors.h5"
BLOCK = 8192  # Rows in memory at a time.
MAX_WORDS = 20_000_000
MAX_SIZE = 4096


@dataclasses.dataclass(frozen=True, eq=False)
class Vectors:
    """Words and their vectors, as stored."""

    words: list[str]
    codes: np.ndarray
    scales: np.ndarray

    @classmethod
    def quantised(cls, words: list[str], values: np.ndarray, bits: int) -> "Vectors":
        """Rounds each row of `values` to a signed whole number of `bits` bits."""
        scales = np.abs(values).max(1).clip(min=1e-12) / (2 ** (bits - 1) - 1)
        codes = np.rint(values / scales[:, None]).astype(np.int8)
        return cls(words, codes, scales.astype(np.float32))

    @functools.cached_property
    def ranks(self) -> dict[str, int]:
        """Each word's row, which is lower the commoner it is."""
        return dict(zip(self.words, itertools.count()))

    def values(self) -> np.ndarray:
        """Returns the vectors as floats. Shape (words, size)."""
        return self.codes * self.scales[:, None]


def write(path: Path, blocks: Iterable[Vectors]) -> int:
    """Saves vectors as they arrive, and counts them. Of a repeated word, keeps the first."""
    seen: dict[str, None] = {}
    with hdf5.writing(path, "vectors", FORMAT_VERSION) as file:
        for block in blocks:
            if "codes" not in file:
                size = block.codes.shape[1]
                layout = {"maxshape": (None, size), "chunks": (1024, size), "compression": "gzip"}
                file.create_dataset("codes", (0, size), np.int8, **layout)
                file.create_dataset("scales", (0,), np.float32, maxshape=(None,), chunks=(1024,))
            stored, fresh = len(seen), []
            for row, word in enumerate(block.words):
                if word not in seen:
                    seen[word] = None
                    fresh.append(row)
            if len(seen) > MAX_WORDS:
                raise GramCnnError(f"More than {MAX_WORDS:,} word vectors, which is the limit.")
            for name, rows in (("codes", block.codes), ("scales", block.scales)):
                file[name].resize(len(seen), axis=0)
                file[name][stored:] = rows[fresh]
        if not seen:
            raise GramCnnError("There are no word vectors to save.")
        text = np.frombuffer("\n".join(seen).encode(), np.uint8)
        file.create_dataset("words", data=text, compression="gzip")
    return len(seen)


def read(path: Path, first: int = MAX_WORDS, also: Callable[[], Set[str]] = frozenset) -> Vectors:
    """Loads the `first` words of a file, and any later one whose lower case is in `also()`."""
    advice = "`gram-cnn vectors import` converts word2vec and GloVe files."
    with hdf5.reading(path, "vectors", FORMAT_VERSION, advice) as file:
        words = file["words"][:].tobytes().decode().split("\n")
        if len(words) <= first:
            return Vectors(words, file["codes"][:], file["scales"][:])
        wanted = also()
        kept = np.array([row < first or word.lower() in wanted for row, word in enumerate(words)])
        blocks = (slice(at, at + BLOCK) for at in range(0, len(words), BLOCK))
        codes = np.concatenate([file["codes"][block][kept[block]] for block in blocks])
        return Vectors(list(itertools.compress(words, kept)), codes, file["scales"][:][kept])
