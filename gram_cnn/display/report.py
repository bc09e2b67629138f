"""One page with the scores, and each error in its context."""

import bisect
import dataclasses
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TextIO

from gram_cnn.core import references
from gram_cnn.core.document import Document, Mention, Span
from gram_cnn.display import html, layout, markup, scores
from gram_cnn.scoring.analysis import KINDS, WRONG_CONCEPT, Mistake
from gram_cnn.scoring.matching import Match
from gram_cnn.scoring.summary import Summary

_CONTEXT = 80
_LONGEST_EXCERPT = 1000
_KEY = (
    "<p><b>P</b> is precision: the percentage of predictions that are right. <b>R</b> is recall: "
    "the percentage of gold mentions that were found. <b>F1</b> is their harmonic mean. <b>TP</b> "
    "counts true positives (gold mentions found), <b>FP</b> false positives (wrong predictions) "
    "and <b>FN</b> false negatives (gold mentions missed).</p>\n"
)
_MEANINGS = {
    KINDS["missed"]: "No false prediction overlaps the gold mention.",
    KINDS["wrong_type"]: "The span is right, and the type is not.",
    KINDS["wrong_boundary"]: "The prediction overlaps the gold mention, and leaves part of it out.",
    KINDS["split"]: "Several predictions lie side by side on one gold mention.",
    KINDS["inside_longer"]: "The prediction holds the gold mention, and more.",
    KINDS["joined"]: "One prediction overlaps several gold mentions.",
    KINDS["spurious"]: "The prediction overlaps no gold mention that was missed.",
    WRONG_CONCEPT: "The mention was found, and has another concept than in gold, or none.",
}


def write_report(
    summary: Summary,
    mistakes: Mapping[str, Sequence[Mistake]],
    stream: TextIO,
    sources: Mapping[str, str] | None = None,
) -> None:
    """Writes the page.

    Args:
        mistakes: The errors to list, under their headings.
        sources: What was scored, such as {"Gold": "test.pubtator", "Model": "disease"}.
    """
    stream.write(markup.page_start("GRAM-CNN evaluation", script=html.script()))
    stream.write("<h1>Evaluation</h1>\n<dl>")
    for label, name in (sources or {}).items():
        stream.write(f"<dt>{markup.escape(label)}</dt><dd>{markup.escape(name)}</dd>")
    stream.write("</dl>\n")
    stream.writelines(f"<p>{markup.escape(note)}</p>\n" for note in summary["notes"])
    stream.write(_KEY)
    for section in scores.sections(summary):
        cells = [list(map(markup.escape, row)) for row in section.rows]
        stream.write(f"<h2>{markup.escape(section.title)}</h2>\n{markup.table(cells, 'figures')}")
        stream.write(f"<p>{markup.escape(' '.join(section.remarks))}</p>\n")
    stream.writelines(_errors(sorted(mistakes.items(), key=lambda item: -len(item[1]))))
    stream.write(markup.PAGE_END)


def _errors(kinds: Sequence[tuple[str, Sequence[Mistake]]]) -> Iterator[str]:
    def anchor(heading: str) -> str:
        return markup.escape(heading.lower().replace(" ", "-"))

    rows = [("Kind", "Count", "Meaning")]
    for heading, group in kinds:
        name = markup.escape(heading)
        linked = f'<a href="#{anchor(heading)}">{name}</a>' if group else name
        rows.append((linked, f"{len(group):,}", _MEANINGS.get(heading, "")))
    yield f'<h2 id="kinds">Errors</h2>\n{markup.table(rows, "kinds")}'
    yield "<p>Below, each error is filled and framed. The mentions around it are underlined.</p>\n"
    yield html.HINT
    palette = layout.Palette()
    for heading, group in kinds:
        if not group:
            continue
        yield f'<h2 id="{anchor(heading)}">{markup.escape(heading)} ({len(group):,})</h2>\n'
        yield f'<p>{_MEANINGS.get(heading, "")} <a href="#kinds">All kinds</a></p>\n'
        sides = None
        for mistake in group:
            if sides is None or sides.match is not mistake.match:
                sides = _Sides(mistake.match)
            yield _error(mistake, sides, palette, with_concepts=heading == WRONG_CONCEPT)


class _Ordered:
    """Mentions by their start, so that an excerpt costs the same in a document of any length."""

    def __init__(self, mentions: Iterable[Mention]) -> None:
        self._mentions = sorted({id(m): m for m in mentions}.values(), key=lambda m: m.start)

    def within(self, start: int, end: int) -> list[Mention]:
        """Those that overlap a span."""
        first, last = (
            bisect.bisect_left(self._mentions, place, key=lambda m: m.start)
            for place in (start - _LONGEST_EXCERPT, end)
        )
        return [m for m in self._mentions[first:last] if m.end > start]


class _Sides:
    """All the gold and all the predicted mentions of one document."""

    def __init__(self, match: Match) -> None:
        self.match = match
        self.gold = _Ordered([*(gold for gold, _ in match.found), *match.missed])
        self.predicted = _Ordered([*(guess for _, guess in match.found), *match.false])


def _error(mistake: Mistake, sides: _Sides, palette: layout.Palette, with_concepts: bool) -> str:
    text = mistake.document.text
    first, last = mistake.span
    start = max(first - _CONTEXT, 0)
    end = min(last + _CONTEXT, start + _LONGEST_EXCERPT, len(text))
    if start:
        start = text.find(" ", start, first) + 1 or start
    if end < len(text) and (space := text.rfind(" ", last, end)) > 0:
        end = space
    source = markup.link(mistake.document.id, references.cite(mistake.document).url)
    parts = [f'<div class="error"><div class="quiet source">{source}</div>']
    for label, wrong, everything in (
        ("Gold", [mistake.gold] if mistake.gold else [], sides.gold),
        ("Predicted", mistake.predicted, sides.predicted),
    ):
        others = [m for m in everything.within(start, end) if not any(m is w for w in wrong)]
        excerpt = _excerpt(text, (start, end), wrong, others, palette)
        if with_concepts:
            named = markup.concepts(references.referents(wrong[0])) or "No concept"
            excerpt += f"<div>{named}</div>"
        parts.append(f'<div class="side"><b class="quiet">{label}</b>{excerpt}</div>')
    return f"{''.join(parts)}</div>\n"


def _excerpt(
    text: str, span: Span, wrong: list[Mention], others: list[Mention], palette: layout.Palette
) -> str:
    start, end = span

    def shift(offset: int) -> int:
        return min(max(offset, start), end) - start

    shifted = [
        dataclasses.replace(
            m,
            start=shift(m.start),
            end=shift(m.end),
            fragments=tuple((shift(a), shift(b)) for a, b in m.fragments),
        )
        for m in (*wrong, *others)
    ]
    faint = set(map(id, shifted[len(wrong) :]))
    marked = html.highlight(Document("", text[start:end], shifted), palette, faint=faint)
    before = "…" if start > 0 else ""
    after = "…" if end < len(text) else ""
    return f'<p class="text">{before}{marked}{after}</p>'
