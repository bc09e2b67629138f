"""Shows tagged text as HTML that loads nothing, and that works without its script too."""

import collections
import html
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TextIO

from gram_cnn.core import references
from gram_cnn.core.document import Document, Mention
from gram_cnn.display import layout, markup
from gram_cnn.display.contents import Contents, Stop

HINT = (
    '<p class="quiet hint">Click, tap or Tab to a mention to open its details. '
    "Escape closes them, and Ctrl+C copies them.</p>\n"
)
_JUMPS = '<nav class="jumps"><a href="#concepts">Concepts</a> <a href="#documents">Documents</a>'


def script() -> str:
    """What a page with cards runs."""
    return markup.asset("gram_cnn.display", "cards.js")


def render_document(document: Document) -> str:
    """Returns one document with its legend and styles, for a notebook or a page of your own."""
    return f'<div class="gram-cnn">{markup.style()}{with_legend(document)}</div>'


def write_page(documents: Iterable[Document], stream: TextIO) -> None:
    """Writes one page, a document at a time, and then its index. The stream must be UTF-8."""
    palette = layout.Palette()
    counts = collections.Counter[str]()
    contents = Contents()
    stream.write(markup.page_start("GRAM-CNN mentions", layout_class="corpus", script=script()))
    stream.write(f"{_JUMPS}</nav>\n<main>\n{HINT}")
    for number, document in enumerate(map(layout.without_repeats, documents), 1):
        counts.update(mention.type for mention in document.entities)
        stops = contents.add(document, f"d{number}")
        stream.write(_article(document, highlight(document, palette, stops), f' id="d{number}"'))
    stream.write(f"</main>\n{_legend(counts, palette)}")
    stream.writelines(contents.render(palette))
    stream.write(markup.PAGE_END)


def with_legend(document: Document) -> str:
    """One document under its legend, for a page that already has the styles."""
    document = layout.without_repeats(document)
    palette = layout.Palette()
    counts = collections.Counter(mention.type for mention in document.entities)
    return _legend(counts, palette) + _article(document, highlight(document, palette))


def highlight(
    document: Document,
    palette: layout.Palette,
    stops: Mapping[int, Sequence[Stop]] | None = None,
    faint: Collection[int] = (),
) -> str:
    """The document's text, with a `mark` around each mention and a card that opens on focus.

    Args:
        stops: By the `id()` of each mention, its place among each of its concepts' mentions.
        faint: The `id()` of each mention that is shown only as context, and that Tab passes by.
    """
    parts: list[str] = []
    unclosed = []
    for piece in layout.nest(document):
        if isinstance(piece, str):
            parts.append(html.escape(piece))
        elif piece.opens:
            # The opening tags are filled in at the close, when it is known if this piece is last.
            unclosed.append(len(parts))
            parts.append("")
        else:
            mention = piece.mention
            own_stops = (stops or {}).get(id(mention), [])
            parts[unclosed.pop()] = _opening(piece, palette, own_stops, id(mention) in faint)
            parts.append(f"</mark>{_card(mention, own_stops)}</span>")
    return "".join(parts)


def _opening(edge: layout.Edge, palette: layout.Palette, stops: Sequence[Stop], faint: bool) -> str:
    """The tags that open one piece of a mention. The last piece has the label and the anchors."""
    css_class = "mention faint" if faint else "mention"
    wrapper = f'<span class="{css_class}" style="--colour:{palette.colour(edge.mention.type)}">'
    if not edge.last:
        return f'{wrapper}<mark tabindex="-1">'
    attributes = f'tabindex="{-1 if faint else 0}" data-type="{markup.escape(edge.mention.type)}"'
    if stops:
        attributes += f' id="{stops[0].anchor}"'
    # An element has one id, so each further concept gets an empty element of its own.
    further = "".join(f'<span id="{stop.anchor}" tabindex="-1"></span>' for stop in stops[1:])
    return f"{wrapper}{further}<mark {attributes}>"


def _card(mention: Mention, stops: Sequence[Stop]) -> str:
    def share(value: float | None) -> str:
        return "" if value is None else f"{value:.2f}"

    facts = {
        "Type": markup.escape(layout.type_name(mention.type)),
        "Confidence": share(mention.confidence),
        "Concept": markup.concepts(references.referents(mention)),
        "Link score": share(mention.concept_score),
    }
    parts = [f"<span><b>{label}</b> {fact}</span>" for label, fact in facts.items() if fact]
    for stop in stops:
        which = f" of {markup.escape(stop.concept)}" if len(stops) > 1 else ""
        parts.append(f'<a href="#{stop.following}">Next mention{which}</a>')
    # Hidden by an attribute, as some viewers of notebooks drop the styles.
    return f'<span class="card" tabindex="-1" hidden>{" ".join(parts)}</span>'


def _article(document: Document, text: str, attributes: str = "") -> str:
    citation = references.cite(document)
    about = markup.escape("".join(f" · {p}" for p in (citation.journal, citation.year) if p))
    heading = f"<h2>{markup.link(document.id, citation.url)}{about}</h2>" if document.id else ""
    return f'<article{attributes}>{heading}<p class="text">{text}</p></article>\n'


def _legend(counts: Mapping[str, int], palette: layout.Palette) -> str:
    keys = "".join(markup.chip(name, palette, f" {n:,}") for name, n in sorted(counts.items()))
    return f'<div class="legend">{keys or "No mentions"}</div>\n'
