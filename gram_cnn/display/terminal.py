"""Shows tagged text in a terminal or a log."""

import os
from collections.abc import Iterable, Iterator
from typing import TextIO

from gram_cnn.core.document import Document
from gram_cnn.display import layout

_BOLD, _DIM, _RESET = "\x1b[1m", "\x1b[2m", "\x1b[0m"
_CUBE_LEVELS = (0x00, 0x5F, 0x87, 0xAF, 0xD7, 0xFF)


def write(documents: Iterable[Document], stream: TextIO, colour: bool | None = None) -> None:
    """Writes each document under its id, with its mentions coloured or as `[text](type)`.

    Args:
        colour: By default, on if the stream is a terminal that shows colour and NO_COLOR is unset.
    """
    if colour is None:
        colour = stream.isatty() and not os.getenv("NO_COLOR") and os.getenv("TERM") != "dumb"
    palette = layout.Palette()
    for document in map(layout.without_repeats, documents):
        heading = f"# {layout.one_line(document.id)}"
        pieces = _coloured(document, palette) if colour else _bracketed(document)
        stream.write(f"{_BOLD}{heading}{_RESET}\n" if colour else f"{heading}\n")
        stream.write("".join(pieces).rstrip() + "\n\n")
        stream.flush()


def _label(edge: layout.Edge) -> str:
    mention = edge.mention
    confidence = None if mention.confidence is None else f"{mention.confidence:.2f}"
    facts = (mention.type, confidence, mention.concept_id, mention.concept_name)
    return f"({' '.join(layout.one_line(fact) for fact in facts if fact)})"


def _bracketed(document: Document) -> Iterator[str]:
    for piece in layout.nest(document):
        if isinstance(piece, str):
            yield piece
        elif piece.opens:
            yield "["
        else:
            yield "]" + (_label(piece) if piece.last else "(...)")


def _coloured(document: Document, palette: layout.Palette) -> Iterator[str]:
    styles = [""]
    for piece in layout.nest(document):
        if isinstance(piece, str):
            yield piece
        elif piece.opens:
            styles.append(_black_on(palette.colour(piece.mention.type)))
            yield styles[-1]
        else:
            styles.pop()
            label = f"{_DIM}{_label(piece)}{_RESET}" if piece.last else ""
            yield _RESET + label + styles[-1]


def _black_on(colour: str) -> str:
    """Black text on a light colour from the 6 × 6 × 6 cube of a 256-colour terminal."""
    red, green, blue = map(_CUBE_LEVELS.index, bytes.fromhex(colour[1:]))
    return f"\x1b[38;5;16;48;5;{16 + 36 * red + 6 * green + blue}m"
