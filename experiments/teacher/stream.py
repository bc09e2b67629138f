"""Documents as one stream of word pieces on the device, with what is known of each word."""

import itertools
import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import torch

from experiments.recipe import names as vocabulary
from gram_cnn import Document
from gram_cnn.models.config import TextConfig
from gram_cnn.text.tokens import tokenize
from gram_cnn.vectors.store import Vectors

WINDOW = 510  # BERT's 512, less its two marks.
SHAPES = 2048
_CLASSES = len(vocabulary.CLASSES)
BITS = 8 * _CLASSES + 1  # A word's classes, its place in matches of whole names, a text's start.
_PIECES = 10  # The rest of a longer word is dropped.
_LONGEST_NAME = 8
_FACTOR = 0x100000001B3  # Of the hash of a phrase, which wraps around at 64 bits.


def _shape(word: str) -> int:
    kinds = re.sub("[0-9]", "0", re.sub("[A-Z]", "A", re.sub("[a-z]", "a", word)))
    return zlib.crc32(re.sub(r"(.)\1{3,}", r"\1\1\1", kinds).encode()) % SHAPES


def _ranges(firsts: torch.Tensor, sizes: torch.Tensor) -> torch.Tensor:
    """Joins the ranges of `sizes` numbers that begin at `firsts`."""
    shifts = (firsts - sizes.cumsum(0) + sizes).repeat_interleave(sizes)
    return shifts + torch.arange(len(shifts), device=shifts.device)


class Stream:
    """Tokens, their word pieces and their features.

    Attributes:
        ids: Each token's index among the distinct words.
        owners: The token that each piece belongs to; `leading` says whether it is the first.
        units: The first piece of each document, or part of a long one, then the number of pieces.
        unit_documents: The document of each unit.
    """

    def __init__(
        self,
        documents: Sequence[Document],
        pieces_of: Any,
        vectors: Vectors,
        names: Mapping[str, Sequence[str]],
        device: torch.device,
    ) -> None:
        self.device, self.tokens = device, tokenize(documents, TextConfig())
        column = self.tokens.columns["words"]
        words, self.ids = column.names.tolist(), self.tensor(column.ids)
        rows = {word: row for row, word in enumerate(vectors.words, 1)}
        forms = ((word, word.lower(), word.upper()) for word in words)
        self.rows = self.tensor([next(filter(None, map(rows.get, each)), 0) for each in forms])
        self.vectors = torch.tensor(np.pad(vectors.values(), [(1, 0), (0, 0)]), device=device)
        self.shapes = self.tensor(list(map(_shape, words)))
        classes = vocabulary.word_classes(names)
        self.bits = self.tensor([classes.get(word.lower(), 0) for word in words])[self.ids]
        self._mark_names(words, names)
        self.firsts = self.tokens.starts.searchsorted(self.tokens.origins)
        self.bits[self.tensor(self.firsts[:-1])] |= 1 << (BITS - 1)

        split = pieces_of([word[:60] for word in words], add_special_tokens=False)["input_ids"]
        split = [pieces[:_PIECES] or [pieces_of.unk_token_id] for pieces in split]
        sizes = self.tensor(list(map(len, split)))
        places = _ranges((sizes.cumsum(0) - sizes)[self.ids], sizes[self.ids])
        self.pieces = self.tensor(list(itertools.chain.from_iterable(split)))[places]
        self.owners = torch.repeat_interleave(sizes[self.ids])
        self.leading = self.owners != self.owners.roll(1)
        self._cut(np.append(0, sizes[self.ids].cumsum(0).cpu()))

    def tensor(self, values: Any) -> torch.Tensor:
        """Puts whole numbers on the device."""
        return torch.tensor(np.asarray(values, np.int64), device=self.device)

    def _mark_names(self, words: list[str], names: Mapping[str, Sequence[str]]) -> None:
        """Notes the tokens that begin, continue or end a name, punctuation aside."""
        numbers = {word.lower(): number for number, word in enumerate(words, 1) if word.isalnum()}
        stream = self.tensor([numbers.get(word.lower(), 0) for word in words])[self.ids]
        places = stream.nonzero()[:, 0]
        stream = stream[places]
        for number, kind in enumerate(vocabulary.CLASSES):
            spelled = (vocabulary.words(name) for name in names[kind])
            phrases = [[numbers.get(word, -1) for word in name] for name in spelled]
            hashes, marks = stream, torch.zeros_like(stream)
            for size in range(2, _LONGEST_NAME + 1):
                hashes = hashes * _FACTOR + stream.roll(1 - size)
                listed = self.tensor([p for p in phrases if len(p) == size]).reshape(-1, size)
                wanted = listed[:, 0]
                for word in listed.T[1:]:
                    wanted = wanted * _FACTOR + word
                found = torch.isin(hashes, wanted).long()
                for step in range(size):
                    role = 1 if step == 0 else 4 if step == size - 1 else 2
                    marks |= found.roll(step) * (role | 8 * (size > 2))
            self.bits[places] |= marks << 4 * (_CLASSES + number)

    def _cut(self, before: np.ndarray) -> None:
        """Cuts each long document between sentences. `before` counts the pieces before a token."""
        sentences, edges = before[self.tokens.bounds], before[self.firsts]
        units, documents = [], []
        for number, (at, end) in enumerate(itertools.pairwise(edges.tolist())):
            while at < end:
                units.append(at)
                documents.append(number)
                if end - at <= WINDOW:
                    break
                cut = int(sentences[sentences.searchsorted(at + WINDOW, "right") - 1])
                at = cut if cut > at else at + WINDOW
        self.units, self.unit_documents = np.append(units, edges[-1]), np.array(documents)

    def windows(self, units: np.ndarray, whole: bool) -> tuple[torch.Tensor, torch.Tensor]:
        """Lays units end to end in rows. Returns each place's piece, and whether it is its last.

        Args:
            whole: Begin the next row with the unit that a row cuts short.
        """
        sizes = np.diff(self.units)[units]
        pieces = _ranges(self.tensor(self.units[units]), self.tensor(sizes))
        starts = [*range(0, len(pieces), WINDOW), len(pieces)]
        if whole:
            edges, starts = np.append(0, sizes.cumsum()), [0]
            while starts[-1] < len(pieces):
                starts.append(int(edges[edges.searchsorted(starts[-1] + WINDOW, "right") - 1]))
        bounds = self.tensor(starts)[:, None]
        places = bounds[:-1] + torch.arange(WINDOW, device=self.device)
        return pieces[places % len(pieces)], places < bounds[1:]


def batches(rows: torch.Tensor, size: int) -> Iterator[torch.Tensor]:
    """Yields batches all of one shape, which is compiled once. The last repeats some rows."""
    for at in range(0, len(rows), size):
        yield rows[torch.arange(at, at + size, device=rows.device) % len(rows)]
