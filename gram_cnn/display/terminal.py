"""Shows tagged text in a terminal or a log."""

import colorsys
import os
from collections.abc import Iterable, Iterator
from typing import TextIO

from gram_cnn.display import layout
from gram_cnn.document import Document

_BOLD, _DIM, _RESET = "\x1b[1m", "\x1b[2m", "\x1b[0m"


def write(documents: Iterable[Document], stream: TextIO, colour: bool | None = None) -> None:
    """Writes each document under its id, with its mentions coloured or as `[text](type)`.

    Args:
        colour: By default, on if the stream is a terminal that shows colour and NO_COLOR is unset.
    """
    if colour is None:
        colour = stream.isatty() and not os.getenv("NO_COLOR") and os.getenv("TERM") != "dumb"
    palette = layout.Palette()
    for document in documents:
        heading = f"# {layout.one_line(document.id)}"
        pieces = _coloured(document, palette) if colour else _bracketed(document)
        stream.write(f"{_BOLD}{heading}{_RESET}\n" if colour else f"{heading}\n")
        stream.write("".join(pieces).rstrip() + "\n\n")
        stream.flush()


def _label(edge: layout.Edge) -> str:
    return f"({' '.join(layout.details(edge.mention))})"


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
            styles.append(_black_on(palette.hue(piece.mention.type)))
            yield styles[-1]
        else:
            styles.pop()
            label = f"{_DIM}{_label(piece)}{_RESET}" if piece.last else ""
            yield _RESET + label + styles[-1]


def _black_on(hue: int) -> str:
    """Black text on a light colour from the 6 × 6 × 6 cube of a 256-colour terminal."""
    red, green, blue = (round(5 * part) for part in colorsys.hls_to_rgb(hue / 360, 0.7, 1.0))
    return f"\x1b[38;5;16;48;5;{16 + 36 * red + 6 * green + blue}m"
