"""Measures how many of the headings that NLM's indexers gave a paper are found and linked.

python -m experiments.linking_indexed [--searches=A,B] [--model=M] [--misses=FILE]

A heading counts if the title or the abstract spells out its name or one of its entry terms, as the
longest such term at that place. It is found if any mention in the paper gets its id.
"""

import collections
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from absl import flags

import gram_cnn
from experiments import running
from experiments.vocabularies import sources
from experiments.vocabularies.sources import Heading
from gram_cnn import Document, formats, linking
from gram_cnn.core import concept_ids
from gram_cnn.files import delimited

# Rules and weights were chosen on the other two searches, BetaBlockers and Opiods.
_SEARCHES = flags.DEFINE_list(
    "searches", ["CalciumChannelBlockers", "ProtonPumpInhibitors"], "The searches to score."
)
_MODEL = flags.DEFINE_list("model", ["biomedical"], "The models that find the mentions.")
_TAGGED = flags.DEFINE_string("tagged", None, "A folder of SEARCH.jsonl, to use in their place.")
_MISSES = flags.DEFINE_string("misses", None, "A table to list each miss in.")

# Enzymes, proteins, nucleic acids, biological factors and dosage forms.
_NO_CHEMICALS = ("D08.811", "D12.776", "D13.444", "D23", "D26")
# Animal models, and such words as "recurrence", "syndrome" and "body weight".
_NO_DISEASES = ("C22.232", "C23.550.288", "C23.550.291", "C23.888.144")
_WORD = re.compile(r"[^\W_]+")
_MOST_WORDS = 8


class Case(NamedTuple):
    """A heading of a paper, with the place that spells it out."""

    heading: Heading
    document: Document
    start: int
    end: int

    def is_found(self) -> bool:
        """Whether any mention in the paper has the heading's id."""
        mentions = self.document.entities
        return any(self.heading.id in concept_ids.split(m.concept_id) for m in mentions)

    def describe(self) -> str:
        """Returns a row with the heading, its words in the paper, and the mentions on them."""
        text = self.document.text
        mentions = [
            f"{mention.text} [{mention.type}] = {mention.concept_name}"
            for mention in self.document.entities
            if mention.start < self.end and self.start < mention.end
        ]
        around = " ".join(text[max(0, self.start - 40) : self.end + 40].split())
        cells = [self.heading.name, text[self.start : self.end], "; ".join(mentions), around]
        return "\t".join([str(_type_of(self.heading)), *cells])


def _type_of(heading: Heading) -> str | None:
    if heading.under("D") and not heading.under(*_NO_CHEMICALS):
        return "Chemical"
    if heading.under("C", "F03") and not heading.under(*_NO_DISEASES):
        return "Disease"
    return None


def _longest_terms(text: str, terms: dict[str, Heading]) -> Iterator[tuple[Heading, int, int]]:
    """Yields the headings that a text spells out from left to right, with their offsets."""
    matches = list(_WORD.finditer(text))
    words = [match[0].lower() for match in matches]
    first = 0
    while first < len(words):
        for last in reversed(range(first, min(first + _MOST_WORDS, len(words)))):
            if heading := terms.get(" ".join(words[first : last + 1])):
                yield heading, matches[first].start(), matches[last].end()
                first = last
                break
        first += 1


def _cases(path: Path, documents: Iterable[Document], terms: dict[str, Heading]) -> Iterator[Case]:
    header, *rows = (cells for _, cells in delimited.read(path))
    papers = (dict(zip(header, row, strict=False)) for row in rows)
    indexed = {paper["pubmedID"]: paper["keywords"].split("; ") for paper in papers}
    for document in documents:
        unseen = set(indexed.get(document.id, ()))
        for heading, start, end in _longest_terms(document.text, terms):
            if heading.name in unseen and _type_of(heading):
                unseen.remove(heading.name)
                yield Case(heading, document, start, end)


def main(_: list[str]) -> None:
    """Prints the share of each type's headings that are found."""
    terms = {
        " ".join(_WORD.findall(name.lower())): heading
        for heading in sources.descriptors()
        for name in (*heading.synonyms, heading.name)
    }
    linker = linking.load(linking.STANDARD)
    tagger = None if _TAGGED.value else gram_cnn.load(*_MODEL.value)
    cases: list[Case] = []
    for search in _SEARCHES.value:
        path = sources.path(f"indexed/{search}.csv.xz")
        if tagger:
            tagged = tagger.tag(formats.read(path))
        else:
            tagged = formats.read(Path(str(_TAGGED.value), f"{search}.jsonl"))
        cases += _cases(path, linker.link(tagged), terms)

    misses = [case for case in cases if not case.is_found()]
    totals = collections.Counter(_type_of(case.heading) for case in cases)
    missed = collections.Counter(_type_of(case.heading) for case in misses)
    rows = [
        [name, total, f"{100 - 100 * missed[name] / total:.1f}"] for name, total in totals.items()
    ]
    running.print_table(["Type", "Headings", "Found"], sorted(rows))
    if _MISSES.value:
        Path(_MISSES.value).write_text("\n".join(sorted(map(Case.describe, misses))), "utf-8")


if __name__ == "__main__":
    running.start(main)
