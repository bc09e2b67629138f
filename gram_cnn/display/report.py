"""One page with the scores, and each error in its context."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import TextIO

from gram_cnn.display import html, layout, scores
from gram_cnn.document import Document, Mention
from gram_cnn.scoring.analysis import Mistake
from gram_cnn.scoring.summary import Summary

_CONTEXT = 50
_LONGEST_EXCERPT = 1000


def write_report(
    summary: Summary, mistakes: Mapping[str, Sequence[Mistake]], stream: TextIO
) -> None:
    """Writes the page.

    Args:
        mistakes: The errors to list, under their headings.
    """
    stream.write(f"{html.page_start('GRAM-CNN evaluation')}<h1>Evaluation</h1>\n")
    stream.writelines(f"<p>{html.escape(note)}</p>\n" for note in summary["notes"])
    for section in scores.sections(summary):
        cells = [list(map(html.escape, row)) for row in section.rows]
        stream.write(f"<h2>{html.escape(section.title)}</h2>\n{html.table(cells, 'figures')}")
        stream.write(f"<p>{html.escape(' '.join(section.remarks))}</p>\n")
    palette = layout.Palette()
    for heading, group in mistakes.items():
        if group:
            rows = [("Document", "Gold", "Predicted"), *(_row(m, palette) for m in group)]
            stream.write(f"<h2>{html.escape(heading)} ({len(group):,})</h2>\n")
            stream.write(html.table(rows, "errors"))
    stream.write(html.PAGE_END)


def _row(mistake: Mistake, palette: layout.Palette) -> Sequence[str]:
    text = mistake.document.text
    first, last = mistake.span
    start = max(first - _CONTEXT, 0)
    end = min(last + _CONTEXT, start + _LONGEST_EXCERPT, len(text))
    before, after = "…" * (start > 0), "…" * (end < len(text))

    def shift(offset: int) -> int:
        return min(offset, end) - start

    def excerpt(mentions: list[Mention]) -> str:
        shifted = [
            dataclasses.replace(
                m,
                start=shift(m.start),
                end=shift(m.end),
                fragments=tuple((shift(a), shift(b)) for a, b in m.fragments),
            )
            for m in mentions
        ]
        marked = html.highlight(Document("", text[start:end], shifted), palette)
        concepts = ", ".join(
            f"{m.concept_id} {m.concept_name or ''}".strip() for m in mentions if m.concept_id
        )
        return f'{before}{marked}{after}<div class="quiet">{html.escape(concepts)}</div>'

    gold = [mistake.gold] if mistake.gold else []
    return html.escape(mistake.document.id), excerpt(gold), excerpt(mistake.predicted)
