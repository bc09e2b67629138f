"""From files or documents to a summary, and from a summary to a table or a page."""

import csv
import dataclasses
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from gram_cnn import formats
from gram_cnn.core.document import Document
from gram_cnn.core.errors import GramCnnError, UsageError, option
from gram_cnn.display import layout
from gram_cnn.files import atomic, compression
from gram_cnn.formats.machinery.source import printable
from gram_cnn.formats.tables.writing import safe_cell
from gram_cnn.jobs.guard import protect
from gram_cnn.summary import counting, review
from gram_cnn.summary.store import Concept, Pair, Store
from gram_cnn.text import types

FORMATS = ("csv", "tsv", "html")
_NAMED_FILES = 3

_Path = str | os.PathLike[str]


class Summary:
    """The counts of some documents. They lie in a temporary file for as long as this is in use.

    Attributes:
        totals: The numbers of documents, sentences and mentions.
        notes: What was left out, or counted by a rule.
    """

    def __init__(self, store: Store, paths: Sequence[_Path], notes: list[str]) -> None:
        self._store, self._paths = store, paths
        self.totals, self.notes = store.totals, notes

    def concepts(self) -> Iterator[Concept]:
        """Yields the concepts, from the one in most documents. `pandas.DataFrame` takes them."""
        return self._store.concepts()

    def pairs(self) -> Iterator[Pair]:
        """Yields the pairs of concepts that share a sentence, strongest first."""
        self._store.count_pairs()
        return self._store.pairs()

    def write(
        self, output: _Path, output_format: str | None = None, *, pairs: bool = False
    ) -> formats.Report:
        """Writes a table or the review page, whole or not at all. Counts the cells it changed.

        Args:
            output: A file, or "-" for standard output.
            output_format: "csv", "tsv" or "html". By default the extension decides.
            pairs: Whether a table lists pairs and not concepts. The page has both.
        """
        output_format, report = _format(output, output_format), formats.Report()
        protect(output, self._paths)
        with atomic.text_stream(output) as stream:
            if output_format == "html":
                review.write(self._store, stream, self._sources(), self.notes)
                return report
            delimiter = "," if output_format == "csv" else "\t"
            table = csv.writer(stream, delimiter=delimiter, lineterminator="\n")
            table.writerow(Pair._fields if pairs else Concept._fields)
            for row in self.pairs() if pairs else self.concepts():
                cells = (safe_cell(value, report) for value in row)
                table.writerow([c if c.isprintable() else layout.visible(c) for c in cells])
        return report

    def _sources(self) -> str:
        """Names without folders, as a page gets passed around."""
        names = [printable(Path(path).name) for path in self._paths if path != "-"]
        more = len(names) - _NAMED_FILES
        return ", ".join(names[:_NAMED_FILES]) + (f" and {more:,} more" if more > 0 else "")


def summarize(
    inputs: _Path | Document | Iterable[_Path | Document],
    output: _Path | None = None,
    *,
    output_format: str | None = None,
    pairs: bool = False,
    keep_types: Collection[str] | None = None,
    min_confidence: float = 0.0,
    min_documents: int = 1,
    input_format: str | None = None,
    on_document: Callable[[], object] | None = None,
    **reading: Any,
) -> Summary:
    """Counts the concepts of tagged documents, or their names where they have no ids.

    >>> from gram_cnn import Document, Mention, summarize
    >>> gout = Document("7", "Gout.", [Mention(0, 4, "Gout", "Disease")])
    >>> [(concept.name, concept.documents) for concept in summarize([gout]).concepts()]
    [('Gout', 1)]

    Args:
        inputs: Documents, or files and folders of them. They are read once.
        output, output_format, pairs: If there is an output, as for `Summary.write`.
        keep_types: Count only these types.
        min_confidence: Leave out mentions less probable than this.
        min_documents: Leave out concepts and pairs that are in fewer documents.
        on_document: Called for each document, to show progress.
        reading: Keywords of `formats.read`, such as `encoding`.
    """
    items = [inputs] if isinstance(inputs, str | os.PathLike | Document) else inputs
    if output is not None:
        output_format = _format(output, output_format)
        if isinstance(items, Sequence):
            protect(output, [item for item in items if isinstance(item, str | os.PathLike)])
    kept = {keep_types} if isinstance(keep_types, str) else set(keep_types or ())
    paths: list[_Path] = []
    present, report = set[str](), formats.Report()

    def documents() -> Iterator[Document]:
        for item in items:
            if isinstance(item, Document):
                yield item
            elif isinstance(item, str | os.PathLike):
                paths.append(item)
                yield from formats.read(item, input_format, report=report, **reading)
            else:
                raise UsageError(f"Expected documents or paths, but got a {type(item).__name__}.")

    def filtered(document: Document) -> Document:
        if on_document:
            on_document()
        present.update([mention.type for mention in document.entities])
        if not (kept or min_confidence):
            return document
        wanted = [m for m in document.entities if not kept or m.type in kept]
        sure = [m for m in wanted if m.confidence is None or m.confidence >= min_confidence]
        return dataclasses.replace(document, entities=sure)

    store = Store(map(filtered, documents()), min_documents)
    if not present:
        raise GramCnnError(
            f"there is no mention in the {layout.counted(store.totals.documents, 'document')} "
            "read. Either tagging found none, or these are not the results of `gram-cnn tag`."
        )
    types.require_types(kept, present)
    notes = list(_notes(store.totals, present - (kept or present), min_confidence, min_documents))
    summary = Summary(store, paths, notes + report.lines())
    if output is not None:
        summary.notes += summary.write(output, output_format, pairs=pairs).lines()
    return summary


def _format(output: _Path, chosen: str | None) -> str:
    if not os.fspath(output) or Path(output).is_dir() or os.fspath(output).endswith(("/", os.sep)):
        raise UsageError(f"{option('output')} must name a file, such as review.html.")
    extension = compression.extension(Path(output)).lstrip(".")
    chosen = chosen or {"": "tsv", "htm": "html"}.get(extension, extension)
    if chosen not in FORMATS:
        raise UsageError(
            f"a summary is written as {', '.join(FORMATS)}, not {chosen}. "
            f"End the name in one of those, or give {option('output_format')}."
        )
    return chosen


def _notes(
    totals: counting.Totals, dropped: set[str], min_confidence: float, min_documents: int
) -> Iterator[str]:
    if dropped:
        yield f"Types that are not counted: {types.list_types(dropped)}."
    if min_confidence:
        yield f"Mentions with a confidence under {min_confidence:g} are not counted."
    if min_documents > 1:
        yield f"Concepts and pairs in fewer than {min_documents:,} documents are left out."
    if totals.unlinked:
        advice = f" Tag with {option('link', 'standard')} to count synonyms together."
        yield (
            f"Mentions with no id, counted by name: {totals.unlinked:,} of {totals.mentions:,}."
            + advice * (totals.unlinked == totals.mentions)
        )
    if totals.lists:
        yield (
            f"Sentences with over {counting.MOST_CONCEPTS} concepts, which make no pairs: "
            f"{totals.lists:,}."
        )
    if totals.repeats:
        yield f"Documents that repeat an earlier one, and are counted again: {totals.repeats:,}."
