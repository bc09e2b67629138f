"""Writes the review page: a frame, and the data from which its script, review.js, draws it."""

import operator
from collections.abc import Iterator, Sequence
from typing import Any, TextIO

import orjson

from gram_cnn.core import references
from gram_cnn.display import layout, markup
from gram_cnn.display.layout import counted
from gram_cnn.display.markup import escape
from gram_cnn.summary import sentences
from gram_cnn.summary.repeats import Papers
from gram_cnn.summary.store import Store

_FIRST_TYPES = ("Disease", "Chemical", "Gene", "Variant", "Species", "CellLine")
_CITATION = operator.attrgetter("id", "title", "journal", "year", "url")
_NONE_MEET = "No two concepts share a sentence."
_ALL_FILTERED = "Every pair is left out, for the reasons at the end of this page."

# The page holds everything if that is within WHOLE, as 5,000 abstracts are. Else it holds a PART.
WHOLE = {"concepts": 50_000, "pairs": 200_000, "sentences": 70_000}
PART = {"concepts": 10_000, "pairs": 25_000, "sentences": 20_000}
OF_EVERY_TYPE = 100  # Concepts, so that a rare type is not crowded out.


def write(stream: TextIO, store: Store, papers: Papers, sources: str, notes: Sequence[str]) -> None:
    """Writes the page.

    Args:
        sources: The names of the files that were read.
        notes: What was left out before counting, or was counted by a rule.
    """
    room = WHOLE if all(store.count(name) <= WHOLE[name] for name in WHOLE) else PART
    store.run("page.sql", batch=None, of_every_type=OF_EVERY_TYPE, **room)

    title = f"Concepts in {counted(store.count('documents'), 'document')}"
    years = next(store.rows("SELECT min(year), max(year) FROM documents WHERE year > 0"))
    period = "–".join(str(year) for year in dict.fromkeys(years) if year)
    counts = " of ".join(counted(store.count(f"{noun}s"), noun) for noun in ("mention", "concept"))
    body = markup.asset("gram_cnn.summary", "review.html").format(
        title=title,
        about=escape(" · ".join(filter(None, [sources, period, counts]))),
        tables=_plain_table(store, "concepts") + _plain_table(store, "pairs"),
        omissions="".join(f"<li>{escape(note)}</li>\n" for note in (*_omissions(store), *notes)),
        # No text can then end the element. The script replaces control characters as it draws.
        data=orjson.dumps(_data(store, papers)).decode().replace("<", "\\u003c"),
    )
    styles, script = (markup.asset("gram_cnn.summary", f"review.{end}") for end in ("css", "js"))
    start = markup.page_start(title, layout_class="review", styles=styles, script=script)
    stream.writelines([start, body, markup.PAGE_END])


def _data(store: Store, papers: Papers) -> dict[str, Any]:
    sizes = dict(store.rows("SELECT type, count(*) FROM concepts GROUP BY ALL ORDER BY min(rank)"))
    types = [type for type in dict.fromkeys([*_FIRST_TYPES, *sizes]) if type in sizes]
    palette = layout.Palette()
    numbers: dict[int, int] = {}  # Of the documents, in the page's list of them.
    quoted = []
    for document, sentence, start, stop, is_list, marks in store.rows("FROM data_sentences"):
        number = numbers.setdefault(document, len(numbers))
        text, shift = sentences.excerpt(store, sentence, start, stop)
        quoted.append((number, text, shift, orjson.Fragment(marks), int(is_list)))
    concepts = store.rows("FROM data_concepts")
    return {
        "types": [(t, layout.type_name(t), palette.colour(t), sizes[t]) for t in types],
        "concepts": [(*row, references.concept_url(row[3])) for row in concepts],
        "pairs": list(store.rows("FROM data_pairs")),
        "pairTypes": list(store.rows("FROM data_pair_types")),
        "whyNoPairs": _ALL_FILTERED if store.count("meetings") else _NONE_MEET,
        "pairsLeftOut": list(store.rows("FROM data_pairs_left_out")),
        "documents": [_CITATION(papers[document]) for document in numbers],
        "sentences": quoted,
    }


def _plain_table(store: Store, name: str) -> str:
    """The top concepts or pairs, for a browser that runs no script."""
    rows = [(escape(label), f"{count:,}") for label, count in store.rows(f"FROM top_{name}")]
    return markup.table([(name.capitalize(), "Documents"), *rows])


def _omissions(store: Store) -> Iterator[str]:
    yield "Sentences with no mention, and whatever the tagger missed."
    cut = [name for name in WHOLE if store.count(f"page_{name}") < store.count(name)]
    for name in cut:
        rule = "some for each concept and pair" if name == "sentences" else "the commonest"
        held, size = store.count(f"page_{name}"), store.count(name)
        yield f"It holds {held:,} of the {size:,} {name}: {rule}."
    if cut:
        yield "Every count is over all the documents. The tables list every concept and pair."
    else:
        yield "No other sentence, and no concept or pair that was counted."
