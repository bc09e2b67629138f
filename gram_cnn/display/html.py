"""Shows tagged text as HTML that has no script and loads nothing."""

import collections
import html
from collections.abc import Collection, Iterable, Mapping
from typing import TextIO

from gram_cnn.core import references
from gram_cnn.core.document import Document, Mention
from gram_cnn.display import layout, markup
from gram_cnn.display.contents import Contents, Stop

_JUMPS = '<nav class="jumps"><a href="#concepts">Concepts</a> <a href="#documents">Documents</a>'


def render_document(document: Document) -> str:
    """Returns one document with its legend and styles, for a notebook or a page of your own."""
    return f'<div class="gram-cnn">{markup.style()}{with_legend(document)}</div>'


def write_page(documents: Iterable[Document], stream: TextIO) -> None:
    """Writes one page, a document at a time, and then its index. The stream must be UTF-8."""
    palette, counts, contents = layout.Palette(), collections.Counter[str](), Contents()
    stream.write(markup.page_start("GRAM-CNN mentions", layout_class="corpus"))
    stream.write(f"{_JUMPS}</nav>\n<main>\n")
    for number, document in enumerate(documents, 1):
        counts.update(mention.type for mention in document.entities)
        stops = contents.add(document, f"d{number}")
        stream.write(_article(document, highlight(document, palette, stops), f' id="d{number}"'))
    stream.write(f"</main>\n{_legend(counts, palette)}")
    stream.writelines(contents.render(palette))
    stream.write(markup.PAGE_END)


def with_legend(document: Document) -> str:
    """One document under its legend, for a page that already has the styles."""
    palette, counts = layout.Palette(), collections.Counter(m.type for m in document.entities)
    return _legend(counts, palette) + _article(document, highlight(document, palette))


def highlight(
    document: Document,
    palette: layout.Palette,
    stops: Mapping[int, Stop] | None = None,
    faint: Collection[int] = (),
) -> str:
    """The document's text, with a `mark` around each mention and a card that opens on focus.

    Args:
        stops: By the `id()` of each mention, its place among its concept's mentions.
        faint: The `id()` of each mention that is shown only as context, and that Tab passes by.
    """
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
            stop, is_faint = (stops or {}).get(id(mention)), id(mention) in faint
            wrapper = f'<span class="mention{" faint" * is_faint}"'
            mark = f'<mark tabindex="{0 if piece.last and not is_faint else -1}"'
            if piece.last:
                mark += f' data-type="{markup.escape(mention.type)}"'
                mark += f' id="{stop.anchor}"' if stop else ""
            colour = palette.colour(mention.type)
            parts[unclosed.pop()] = f'{wrapper} style="--colour:{colour}">{mark}>'
            parts.append(f"</mark>{_card(mention, stop)}</span>")
    return "".join(parts)


def _card(mention: Mention, stop: Stop | None) -> str:
    def share(value: float | None) -> str:
        return "" if value is None else f"{value:.2f}"

    facts = {
        "Type": markup.escape(layout.type_name(mention.type)),
        "Confidence": share(mention.confidence),
        "Concept": markup.concepts(references.referents(mention)),
        "Link score": share(mention.concept_score),
    }
    parts = [f"<span><b>{label}</b> {fact}</span>" for label, fact in facts.items() if fact]
    parts += [f'<a href="#{stop.following}">Next mention</a>'] if stop else []
    # Hidden by an attribute, as some viewers of notebooks drop the styles.
    return f'<span class="card" tabindex="-1" hidden>{" ".join(parts)}</span>'


def _article(document: Document, text: str, attributes: str = "") -> str:
    citation = references.cite(document)
    about = markup.escape("".join(f" · {part}" for part in citation[2:4] if part))
    heading = f"<h2>{markup.link(document.id, citation.url)}{about}</h2>" if document.id else ""
    return f'<article{attributes}>{heading}<p class="text">{text}</p></article>\n'


def _legend(counts: Mapping[str, int], palette: layout.Palette) -> str:
    keys = "".join(markup.chip(name, palette, f" {n:,}") for name, n in sorted(counts.items()))
    return f'<div class="legend">{keys or "No mentions"}</div>\n'
