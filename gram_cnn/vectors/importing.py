"""Streams word2vec binary, word2vec text and GloVe files, a block of words at a time."""

import codecs
import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import numpy as np

from gram_cnn.core.errors import InputError
from gram_cnn.files import compression
from gram_cnn.vectors import store

_MAX_WORD = 1 << 12  # Bytes.
_MAX_LINE = 1 << 18
_NUMBER = re.compile(rb"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")

Record = tuple[bytes, np.ndarray]


def _binary_records(stream: IO[bytes], pending: bytes, size: int, name: str) -> Iterator[Record]:
    at = 0
    while True:
        if len(pending) - at < _MAX_WORD + 4 * size:
            pending, at = pending[at:] + stream.read(1 << 20), 0
        space = pending.find(b" ", at, at + _MAX_WORD)
        if space < 0 or space + 4 * size >= len(pending):
            if pending[at:].strip():
                raise InputError(name, None, "the file is cut short, or is not word2vec binary.")
            return
        yield pending[at:space].strip(), np.frombuffer(pending, "<f4", size, space + 1)
        at = space + 1 + 4 * size


def _text_records(lines: Iterator[tuple[int, bytes]], size: int, name: str) -> Iterator[Record]:
    for number, line in lines:
        # Splitting from the right allows for GloVe's few words that hold a space.
        word, *cells = line.rsplit(None, size)
        try:
            values = np.array(cells, np.float32)
        except ValueError:
            values = np.empty(0, np.float32)
        if len(values) != size or _trailing_numbers(word):
            problem = f"expected a word and {size} numbers."
            cut = "" if line.endswith(b"\n") else " The file looks cut short."
            raise InputError(name, number, problem + cut)
        yield word.strip(), values


def _trailing_numbers(line: bytes) -> int:
    """Counts the numbers that follow the first word and end the line."""
    return len(list(itertools.takewhile(_NUMBER.fullmatch, reversed(line.split()[1:]))))


def _records(stream: IO[bytes], name: str) -> tuple[int | None, Iterator[Record]]:
    """Returns the number of words that the header promises, if there is one, and the records."""
    numbered = enumerate(iter(lambda: stream.readline(_MAX_LINE), b""), 1)
    lines = ((n, line.removeprefix(codecs.BOM_UTF8)) for n, line in numbered if line.strip())
    number, line = next(lines, (1, b""))
    if b"\r" in line.strip():
        raise InputError(
            name, 1, "its lines end in a lone carriage return. Save it with line feeds."
        )
    count, size = None, _trailing_numbers(line)
    if header := re.fullmatch(rb"\s*(\d{1,12})\s+(\d{1,12})\s*", line):
        count, size = int(header[1]), int(header[2])
        number, line = next(lines, (2, b""))
    if not 1 <= size <= store.MAX_SIZE or (count or 0) > store.MAX_WORDS:
        raise InputError(
            name,
            1,
            f"expected word2vec or GloVe vectors, with at most {store.MAX_WORDS:,} words of "
            f"{store.MAX_SIZE:,} values, between spaces or tabs.",
        )
    # A binary record can hold a line feed anywhere, but hardly after several decimal numbers.
    if count is not None and _trailing_numbers(line) < min(size, 2):
        return count, _binary_records(stream, line, size, name)
    return count, _text_records(itertools.chain([(number, line)], lines), size, name)


def blocks(path: Path, bits: int) -> Iterator[store.Vectors]:
    """Yields the vectors of a file in any of the three formats."""
    read = 0
    with compression.opened(path) as stream:
        promised, records = _records(stream, str(path))
        while block := list(itertools.islice(records, store.BLOCK)):
            # word2vec cuts long words at a byte, even inside a character.
            words = [word.decode(errors="replace").replace("\n", " ") for word, _ in block]
            values = np.stack([values for _, values in block])
            if not (finite := np.isfinite(values).all(1)).all():
                problem = f"the vector of {words[finite.argmin()]!r} is not finite."
                raise InputError(str(path), None, problem)
            read += len(block)
            yield store.Vectors.quantised(words, values, bits)
    if promised not in (None, read):
        cut = " The file is cut short." if read < (promised or 0) else ""
        raise InputError(str(path), 1, f"the header promises {promised} words; found {read}.{cut}")
