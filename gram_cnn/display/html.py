"""Shows tagged text as HTML that has no script and loads nothing."""

import collections
import functools
import html
from collections.abc import Iterable, Mapping, Sequence
from importlib import resources
from typing import TextIO

from gram_cnn.display import layout
from gram_cnn.document import Document

PAGE_END = "</body>\n</html>\n"
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'"


def render_document(document: Document) -> str:
    """Returns one document with its legend and styles, for a notebook or a page of your own."""
    return f'<div class="gram-cnn">{_style()}{with_legend(document)}</div>'


def write_page(documents: Iterable[Document], stream: TextIO) -> None:
    """Writes one page, a document at a time. The stream must encode as UTF-8."""
    palette, counts = layout.Palette(), collections.Counter[str]()
    stream.write(page_start("GRAM-CNN mentions"))
    for document in documents:
        counts.update(mention.type for mention in document.entities)
        stream.write(_article(document, palette))
    stream.write(_legend(counts, palette) + PAGE_END)


def page_start(title: str) -> str:
    """Everything up to the content of a page. `PAGE_END` closes it."""
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<link rel="icon" href="data:,">\n<title>{escape(title)}</title>\n{_style()}\n'
        '</head>\n<body class="gram-cnn">\n'
    )


def escape(text: str) -> str:
    """Makes any text safe as an element's content or a quoted attribute."""
    return html.escape(layout.visible(text))


def table(rows: Sequence[Sequence[str]], css_class: str = "") -> str:
    """Lays out cells of HTML. The first row is the header."""
    header = "".join(f"<th>{cell}</th>" for cell in rows[0])
    body = "".join(f"<tr>{''.join(f'<td>{c}</td>' for c in row)}</tr>\n" for row in rows[1:])
    return f'<table class="{css_class}">\n<tr>{header}</tr>\n{body}</table>\n'


def with_legend(document: Document) -> str:
    """One document under its legend, for a page that already has the styles."""
    palette, counts = layout.Palette(), collections.Counter(m.type for m in document.entities)
    return _legend(counts, palette) + _article(document, palette)


def highlight(document: Document, palette: layout.Palette) -> str:
    """The document's text, with a `mark` element around each mention."""
    parts: list[str] = []
    unclosed = []
    for piece in layout.nest(document):
        if isinstance(piece, str):
            parts.append(html.escape(piece))
        elif piece.opens:
            unclosed.append(len(parts))
            parts.append("")
        else:
            mention = piece.mention
            label = f' data-type="{escape(mention.type)}"' if piece.last else ""
            hover = escape(" · ".join(layout.details(mention)))
            hue = palette.hue(mention.type)
            parts[unclosed.pop()] = f'<mark style="--hue:{hue}" title="{hover}"{label}>'
            parts.append("</mark>")
    return "".join(parts)


@functools.cache
def _style() -> str:
    rules = resources.files("gram_cnn.display").joinpath("style.css").read_text("utf-8")
    return f"<style>\n{rules}</style>"


def _article(document: Document, palette: layout.Palette) -> str:
    heading = f"<h2>{escape(document.id)}</h2>" if document.id else ""
    return f'<article>{heading}<p class="text">{highlight(document, palette)}</p></article>\n'


def _legend(counts: Mapping[str, int], palette: layout.Palette) -> str:
    keys = "".join(
        f'<mark style="--hue:{palette.hue(name)}">{escape(name or "(untyped)")} {count:,}</mark>'
        for name, count in sorted(counts.items())
    )
    return f'<div class="legend">{keys or "No mentions"}</div>\n'
