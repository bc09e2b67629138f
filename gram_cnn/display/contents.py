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
    """The anchor of a mention, and of its concept's next one. The last leads to the index."""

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
    stops: int = 0

    def anchor(self, ahead: int = 0) -> str:
        return f"c{self.number}-{self.stops + ahead}"


class Contents:
    """Gathers the index while the page is written."""

    def __init__(self) -> None:
        self._concepts: dict[str, _Concept] = {}
        self._documents: list[tuple[str, str, str]] = []
        self._entries = self._left_out = 0

    def add(self, document: Document, anchor: str) -> dict[int, Stop]:
        """Notes a document, and returns the stop of each mention by the mention's `id()`."""
        if self._entries >= MOST_ENTRIES:
            self._left_out += 1
            return {}
        self._entries += 1 + len(document.entities)
        stops: dict[int, Stop] = {}
        for mention in sorted(document.entities, key=lambda m: m.start):
            for referent in references.referents(mention):
                fresh = _Concept(len(self._concepts), referent, mention.type)
                concept = self._concepts.setdefault(referent.key, fresh)
                # A mention of several concepts is a stop of the first, and the others list it.
                if id(mention) not in stops:
                    stops[id(mention)] = Stop(concept.anchor(), concept.anchor(1))
                    concept.stops += 1
                stop = stops[id(mention)]
                concept.uses.append(_Use(len(self._documents), stop.anchor, mention.text))
        title = references.cite(document).title or document.text[:_UNTITLED_CHARACTERS]
        self._documents.append((anchor, document.id, title))
        return stops

    def render(self, palette: layout.Palette) -> Iterator[str]:
        """Yields the index in pieces."""
        yield '<nav class="contents" aria-label="Index">\n'
        if self._left_out:
            yield (
                f"<p>The index leaves out the last {layout.counted(self._left_out, 'document')}. "
                "<code>gram-cnn summarize</code> counts any number.</p>\n"
            )
        yield '<h2 id="concepts" tabindex="-1">Concepts</h2>\n<div class="list">\n'
        for concept in sorted(self._concepts.values(), key=lambda c: -len(c.uses)):
            yield self._entry(concept, palette)
        yield '</div>\n<h2 id="documents" tabindex="-1">Documents</h2>\n<div class="list">\n'
        for anchor, *words in self._documents:
            name, title = (markup.escape(layout.one_line(part)) for part in words)
            yield f'<a href="#{anchor}"><span class="quiet">{name}</span> {title}</a>\n'
        yield "</div>\n</nav>\n"

    def _entry(self, concept: _Concept, palette: layout.Palette) -> str:
        spellings = collections.Counter(use.text for use in concept.uses)
        # Two names, as the first is often an abbreviation or an unfamiliar heading.
        names: dict[str, str] = {}
        for text in filter(None, [concept.referent.name, *dict(spellings.most_common())]):
            names.setdefault(layout.one_line(text).casefold(), layout.one_line(text))
        name = markup.escape(" · ".join(list(names.values())[:2]))
        about = markup.concepts((concept.referent._replace(name=""),))
        lines = [f"{markup.chip(concept.type, palette)} {about}"]
        for document, uses in itertools.groupby(concept.uses, lambda use: use.document):
            links = (
                f'<a href="#{u.anchor}">{markup.escape(layout.one_line(u.text))}</a>' for u in uses
            )
            source = markup.escape(self._documents[document][1])
            lines.append(f'<span class="quiet">{source}</span> {", ".join(links)}')
        return (
            f'<details style="--colour:{palette.colour(concept.type)}">'
            f'<summary id="{concept.anchor()}">{name} <span class="quiet">{len(concept.uses):,}'
            f"</span></summary><p>{'<br>'.join(lines)}</p></details>\n"
        )
