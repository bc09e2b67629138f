"""Cuts documents into sentences and tokens, held as arrays of offsets into the untouched text.

A token is a run of letters and digits, or any other single character that is not space.
"""

import collections
import dataclasses
import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from gram_cnn.core.document import Document, Sentence
from gram_cnn.models.config import TextConfig
from gram_cnn.text import layout, splitting
from gram_cnn.text.folding import fold

if TYPE_CHECKING:
    from gram_cnn.vectors.store import Vectors

SPACE, _WORD, _MARK = range(3)  # The classes of characters.
_BYTE_MASKS = np.array([256**count - 1 for count in range(9)], np.uint64)
_HIGH_BITS = 0x8080808080808080
_SLICE = 1 << 20  # Characters made into strings at a time, which bounds memory on a huge text.


@dataclasses.dataclass
class Column:
    """A string for each token, stored as an index into the distinct strings."""

    names: np.ndarray
    ids: np.ndarray

    @classmethod
    def of(cls, pieces: Iterator[list[str]]) -> "Column":
        """Indexes the strings of consecutive lists."""
        index: dict[str, int] = collections.defaultdict(itertools.count().__next__)
        strings = itertools.chain.from_iterable(pieces)
        ids = np.fromiter(map(index.__getitem__, strings), np.int32)
        return cls(_as_read(list(index)), ids)

    def __getitem__(self, tokens: np.ndarray | slice) -> np.ndarray:
        return self.names[self.ids[tokens]]


@dataclasses.dataclass
class Tokens:
    """The tokens of several documents, laid end to end.

    Attributes:
        origins: Where each document begins in the joined text, then that text's length.
        starts: Where each token begins in the joined text.
        bounds: The first token of each sentence, then the number of tokens.
        columns: `words`, and `pos` if the settings ask for it. The network may add more.
    """

    origins: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    bounds: np.ndarray
    columns: dict[str, Column]

    def owners(self) -> np.ndarray:
        """Returns the number of each token's document."""
        counts = np.diff(self.starts.searchsorted(self.origins))
        return np.repeat(np.arange(len(counts), dtype=np.int32), counts)


def _as_read(strings: list[str]) -> np.ndarray:
    """Spells strings as the network reads them: whole, folded, and with no lone surrogate."""

    def spelled(string: str) -> str:
        return fold(layout.BROKEN.sub("", string)).encode(errors="replace").decode()

    return np.array([s if s.isascii() and "\n" not in s else spelled(s) for s in strings], object)


@functools.cache
def character_classes() -> np.ndarray:
    """Returns the class of each code point."""
    characters = np.arange(0x110000, dtype=np.uint32).view("U1")
    classes = np.where(np.strings.isalnum(characters), np.uint8(_WORD), np.uint8(_MARK))
    classes[np.strings.isspace(characters)] = SPACE
    # Control characters, and those of no width.
    classes[[*range(0x20), 0x7F, 0x200B, 0x200C, 0x200D, 0x2060, 0xFEFF]] = SPACE
    classes[[0xAD, *range(0x300, 0x370)]] = _WORD  # The soft hyphen and combining accents.
    return classes


def token_edges(classes: Any, forced: Any = False) -> tuple[Any, Any]:
    """Returns whether a token starts at each offset, and whether one ends there.

    Args:
        classes: Those of the text's characters, with a SPACE at each end. An array or a tensor.
        forced: Whether each offset divides even a run of letters.
    """
    before, after = classes[:-1], classes[1:]
    edge = (before != _WORD) | (after != _WORD) | forced
    return edge & (after != SPACE), edge & (before != SPACE)


def _code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def _spans(text: str, breaks: np.ndarray, whole: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Finds the tokens, none across an offset in `breaks` and each span in `whole` as one."""
    classes = np.full(len(text) + 2, SPACE, np.uint8)
    for at in range(0, len(text), _SLICE):
        codes = _code_points(text[at : at + _SLICE])
        classes[at + 1 : at + 1 + len(codes)] = character_classes().take(codes)
    if len(whole):
        inside = np.zeros(len(classes), np.int8)
        inside[whole[:, 0] + 1] += 1
        inside[whole[:, 1] + 1] -= 1
        classes[inside.cumsum(dtype=np.int8) > 0] = _WORD
    forced = np.zeros(len(text) + 1, bool)
    forced[breaks] = forced[whole.ravel()] = True
    opens, closes = token_edges(classes, forced)
    return np.flatnonzero(opens), np.flatnonzero(closes)


def _strings(text: str, starts: np.ndarray, ends: np.ndarray) -> Iterator[list[str]]:
    """Yields `text[start:end]` for all tokens, in lists, without a Python step for each."""
    step = _SLICE // 8
    for at in range(0, len(starts), step):
        first, last = starts[at : at + step], ends[at : at + step]
        codes = _code_points(text[first[0] : last[-1]] + " ")
        sizes = last - first + 1  # Each token is copied with one more character, for a separator.
        stops = sizes.cumsum()
        sources = np.repeat(first - first[0] - (stops - sizes), sizes) + np.arange(stops[-1])
        copied = np.maximum(codes.take(sources), 1)
        copied[stops - 1] = 0
        yield copied[:-1].tobytes().decode("utf-32-le", "surrogatepass").split("\0")


def _examples(text: str, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Returns, for each token, one that is spelled the same. Short words all share their example.

    Up to eight ASCII characters are one 64-bit number, which NumPy compares far faster than Python
    makes a string.
    """
    # Other characters become "?". That and NUL, which looks like padding, get a byte's high bit.
    data = text.encode("ascii", "replace").replace(b"?", b"\xff").replace(b"\0", b"\xff")
    eight_bytes_from = np.ndarray(len(text), "<u8", data + bytes(8), strides=1)
    lengths = ends - starts
    numbers = eight_bytes_from[starts] & _BYTE_MASKS[lengths.clip(max=8)]
    short = np.flatnonzero((lengths <= 8) & (numbers & _HIGH_BITS == 0))
    distinct, word_ids = np.unique(numbers[short], return_inverse=True)
    example_of_word = np.empty(len(distinct), np.int64)
    example_of_word[word_ids] = short
    examples = np.arange(len(starts))
    examples[short] = example_of_word[word_ids]
    return examples


def _word_column(text: str, starts: np.ndarray, ends: np.ndarray) -> Column:
    """Indexes the tokens, making a string only for each example."""
    examples = _examples(text, starts, ends)
    is_example = examples == np.arange(len(starts))
    column = Column.of(_strings(text, starts[is_example], ends[is_example]))
    number_among_examples = is_example.cumsum() - 1
    return Column(column.names, column.ids[number_among_examples[examples]])


def given_edges(document: Document) -> list[int]:
    """Returns the ends of the text and of the passages and sentences that its source marked."""
    edges = [0, len(document.text)]
    for parts in (document.passages, document.marked_sentences):
        edges += [edge for part in parts for edge in (part.start, part.end)]
    return edges


def _breaks(document: Document, config: TextConfig) -> list[int]:
    """Returns offsets that no sentence crosses."""
    if document.marked_sentences:
        return given_edges(document)
    found = splitting.sentence_starts(document.text, config.splitter, config.layout)
    return given_edges(document) + found


def _pos_column(tokens: Tokens, given: dict[int, list[str]]) -> Column:
    """Takes a sentence's POS tags from `given`, by its offset, or else from NLTK."""
    words = tokens.columns["words"]
    return Column.of(
        given.get(tokens.starts[first]) or splitting.pos_tags(words[first:stop].tolist())
        for first, stop in itertools.pairwise(tokens.bounds)
    )


def tokenize(
    documents: Sequence[Document], config: TextConfig, vectors: "Vectors | None" = None
) -> Tokens:
    """Finds the sentences and tokens of all the documents in one pass.

    Args:
        vectors: Their words tell which hyphens at the ends of lines divide one token.
    """
    text = "\n".join(document.text for document in documents)
    origins = np.cumsum([0, *(len(document.text) + 1 for document in documents)])
    offsets: list[int] = []
    whole: list[tuple[int, int]] = []
    given_pos = {}
    for document, origin in zip(documents, origins.tolist(), strict=False):
        offsets += [origin + offset for offset in _breaks(document, config)]
        if vectors and config.layout and "\n" in document.text and not document.marked_sentences:
            broken = layout.broken_words(document.text, vectors)
            whole += [(origin + start, origin + end) for start, end in broken]
        for sentence in document.marked_sentences if config.keep_tokens else ():
            whole += [(origin + start, origin + end) for start, end in sentence.tokens or ()]
            if sentence.tokens and sentence.pos:
                given_pos[origin + sentence.tokens[0][0]] = sentence.pos
    breaks = np.array(offsets, np.int64)
    starts, ends = _spans(text, breaks, np.array(whole, np.int64).reshape(-1, 2))
    bounds = np.unique(np.append(starts.searchsorted(breaks), len(starts)))
    words = _word_column(text, starts, ends)
    tokens = Tokens(origins, starts, ends, bounds, {"words": words})
    if config.pos:
        tokens.columns["pos"] = _pos_column(tokens, given_pos)
    return tokens


_PLAIN = TextConfig()


def words(texts: Sequence[str]) -> list[list[str]]:
    """Returns the folded tokens of each text."""
    tokens = tokenize([Document("", text) for text in texts], _PLAIN)
    strings = tokens.columns["words"][:].tolist()
    return [strings[a:b] for a, b in itertools.pairwise(tokens.starts.searchsorted(tokens.origins))]


def sentences(document: Document, config: TextConfig = _PLAIN) -> list[Sentence]:
    """Returns the document's sentences with their token spans, and POS tags if asked for."""
    tokens = tokenize([document], config)
    spans = list(zip(tokens.starts.tolist(), tokens.ends.tolist(), strict=True))
    pos = tokens.columns.get("pos")
    return [
        Sentence(spans[a][0], spans[b - 1][1], spans[a:b], pos[a:b].tolist() if pos else None)
        for a, b in itertools.pairwise(tokens.bounds.tolist())
    ]
