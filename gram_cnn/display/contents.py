"""The index of a page of documents: its concepts, each with every mention, and its documents."""

import collections
import dataclasses
import itertools
from collections.abc import Iterator
from typing import NamedTuple

from gram_cnn.core import references
from gram_cnn.core.document import Document
from gram_cnn.display import layout, markup

# Documents and mentions together. A page with more is past what a browser shows with ease.
MOST_ENTRIES = 200_000
_UNTITLED_CHARACTERS = 80


class Stop(NamedTuple):
    """A mention's place among the mentions of one of its concepts.

    Attributes:
        following: The anchor of the concept's next mention, or after the last, of its index entry.
    """

    concept: str
    anchor: str
    following: str


class _Use(NamedTuple):
    document: int
    anchor: str
    text: str


@dataclasses.dataclass(slots=True)
class _Concept:
    number: int
    referent: references.Referent
    type: str
    uses: list[_Use] = dataclasses.field(default_factory=list)

    @property
    def next_anchor(self) -> str:
        return f"c{self.number}-{len(self.uses)}"


class Contents:
    """Gathers the index while the page is written."""

    def __init__(self) -> None:
        self._concepts: dict[str, _Concept] = {}
        self._documents: list[tuple[str, str, str]] = []
        self._entries = 0
        self._left_out = 0

    def add(self, document: Document, anchor: str) -> dict[int, list[Stop]]:
        """Notes a document. Returns a stop for each concept of each mention, by its `id()`."""
        if self._entries >= MOST_ENTRIES:
            self._left_out += 1
            return {}
        self._entries += 1 + len(document.entities)
        stops = collections.defaultdict(list)
        for mention in sorted(document.entities, key=lambda m: m.start):
            for referent in references.referents(mention):
                new = _Concept(len(self._concepts), referent, mention.type)
                concept = self._concepts.setdefault(referent.key, new)
                here = concept.next_anchor
                concept.uses.append(_Use(len(self._documents), here, mention.text))
                name = referent.name or referent.id
                stops[id(mention)].append(Stop(name, here, concept.next_anchor))
        title = references.cite(document).title or document.text[:_UNTITLED_CHARACTERS]
        self._documents.append((anchor, document.id, title))
        return stops

    def render(self, palette: layout.Palette) -> Iterator[str]:
        """Yields the index in pieces. Its concepts are by type, and then the commonest first."""
        yield '<nav class="contents" aria-label="Index">\n'
        if self._left_out:
            yield (
                f"<p>The index leaves out the last {layout.counted(self._left_out, 'document')}. "
                "<code>gram-cnn summarize</code> counts any number.</p>\n"
            )
        yield '<h2 id="concepts" tabindex="-1">Concepts</h2>\n<div class="list">\n'
        concepts = sorted(self._concepts.values(), key=lambda c: (c.type, -len(c.uses)))
        for type_name, group in itertools.groupby(concepts, lambda c: c.type):
            yield f"<h3>{markup.chip(type_name, palette)}</h3>\n"
            yield from (self._entry(concept, palette) for concept in group)
        yield '</div>\n<h2 id="documents" tabindex="-1">Documents</h2>\n<div class="list">\n'
        for anchor, name, title in self._documents:
            label = f'<span class="quiet">{_line(name)}</span> {_line(title)}'
            yield f'<a href="#{anchor}">{label}</a>\n'
        yield "</div>\n</nav>\n"

    def _entry(self, concept: _Concept, palette: layout.Palette) -> str:
        linked_id = markup.concepts((concept.referent._replace(name=""),))
        lines = [linked_id] if linked_id else []
        for document, uses in itertools.groupby(concept.uses, lambda use: use.document):
            _, document_id, _ = self._documents[document]
            links = ", ".join(f'<a href="#{use.anchor}">{_line(use.text)}</a>' for use in uses)
            lines.append(f'<span class="quiet">{markup.escape(document_id)}</span> {links}')
        count = f'<span class="quiet">{len(concept.uses):,}</span>'
        return (
            f'<details style="--colour:{palette.colour(concept.type)}">'
            f'<summary id="{concept.next_anchor}">{_two_names(concept)} {count}</summary>'
            f"<p>{'<br>'.join(lines)}</p></details>\n"
        )


def _two_names(concept: _Concept) -> str:
    """One name is not enough, as it is often an abbreviation or an unfamiliar heading."""
    spellings = collections.Counter(use.text for use in concept.uses)
    names: dict[str, str] = {}
    for name in (concept.referent.name, *(text for text, _ in spellings.most_common())):
        if name:
            names.setdefault(layout.one_line(name).casefold(), _line(name))
    return " · ".join(list(names.values())[:2])


def _line(text: str) -> str:
    return markup.escape(layout.one_line(text))
