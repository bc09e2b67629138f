"""From files or documents to a summary, and from a summary to a table or a page."""

import dataclasses
import itertools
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
from gram_cnn.jobs.guard import protect
from gram_cnn.summary import collecting, review, tables
from gram_cnn.summary.repeats import Papers
from gram_cnn.summary.store import Store
from gram_cnn.summary.tables import Concept, Pair
from gram_cnn.text import types

FORMATS = ("csv", "tsv", "xlsx", "html")
_NAMED_FILES = 3

_Path = str | os.PathLike[str]


@dataclasses.dataclass
class Totals:
    """What was counted.

    Attributes:
        unlinked: The mentions with no concept, which are counted by name.
        lists: The sentences with too many concepts to make pairs.
        repeats: The further copies of papers. They are in no other count.
        identical: The texts with no citation, and the id and text of an earlier one. Each counts.
    """

    documents: int
    sentences: int
    mentions: int
    unlinked: int
    lists: int
    repeats: int
    identical: int


class Summary:
    """The counts of some documents. They lie in temporary files for as long as this is in use.

    Attributes:
        totals: The numbers of documents, sentences and mentions.
        notes: What was left out, or counted by a rule.
    """

    def __init__(
        self, store: Store, paths: Sequence[_Path], min_documents: int, between: Sequence[str]
    ) -> None:
        self._store, self._paths = store, paths
        self._papers = Papers(store)
        store.insert("repeats", [[document] for document in self._papers.repeats])
        store.run("count.sql", min_documents=min_documents, between=between)
        self.totals = Totals(*next(store.rows("FROM totals")))
        self.notes: list[str] = []

    def concepts(self) -> Iterator[Concept]:
        """Yields the concepts, from the one in most documents. `pandas.DataFrame` takes them."""
        return tables.concepts(self._store)

    def pairs(self) -> Iterator[Pair]:
        """Yields the pairs of concepts that share a sentence: those of two types, then the rest."""
        return tables.pairs(self._store, self._papers)

    def write(
        self, output: _Path, output_format: str | None = None, *, pairs: bool = False
    ) -> formats.Report:
        """Writes a table or the review page, whole or not at all. Counts the cells it changed.

        Args:
            output: A file, or "-" for standard output.
            output_format: "csv", "tsv", "xlsx" or "html". By default the extension decides.
            pairs: Whether CSV or TSV lists pairs and not concepts. The other formats have both.
        """
        output_format, report = _format(output, output_format), formats.Report()
        protect(output, self._paths)
        sheets: dict[str, Iterator[Any]] = {
            "concepts": itertools.chain([Concept._fields], self.concepts()),
            "pairs": itertools.chain([Pair._fields], self.pairs()),
        }
        if output_format == "xlsx":
            tables.require_room_in_excel(self._store)
            with atomic.replacing(output) as draft:
                tables.write_workbook(sheets, draft)
        elif output_format == "html":
            with atomic.text_stream(output) as stream:
                review.write(stream, self._store, self._papers, self._sources(), self.notes)
        else:
            rows = sheets["pairs" if pairs else "concepts"]
            delimiter = "," if output_format == "csv" else "\t"
            with atomic.text_stream(output) as stream:
                tables.write_delimited(rows, stream, delimiter, report)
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
    between: Collection[str] | None = None,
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
        inputs: Documents, or files and folders of them. They are read once, and a paper
            that comes several times counts once.
        output, output_format, pairs: If there is an output, as for `Summary.write`.
        between: Two types, such as ["Chemical", "Disease"]. Only their pairs are counted.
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
    kept, between = set(types.named(keep_types)), types.named(between)
    if len(between) not in (0, 2):
        raise UsageError(f"{option('between')} takes two types, such as Chemical,Disease.")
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

    def filtered() -> Iterator[tuple[int, Document]]:
        for document in documents():
            present.update([mention.type for mention in document.entities])
            yield len(paths), _filtered(document, kept, min_confidence)
            if on_document:
                on_document()

    store = Store()
    collecting.collect(store, filtered())
    if not present:
        raise GramCnnError(
            f"there is no mention in the {layout.counted(store.count('documents'), 'document')} "
            "read. Either tagging found none, or these are not the results of `gram-cnn tag`."
        )
    types.require_types(kept, present)
    types.require_types(between, kept or present)

    summary = Summary(store, paths, min_documents, between)
    dropped = present - kept if kept else set()
    summary.notes += _notes_on_filters(dropped, min_confidence, min_documents, between)
    summary.notes += [*_notes_on_counts(summary.totals), *report.lines()]
    if output is not None:
        summary.notes += summary.write(output, output_format, pairs=pairs or bool(between)).lines()
    return summary


def _filtered(document: Document, kept: Collection[str], min_confidence: float) -> Document:
    if not (kept or min_confidence):
        return document
    wanted = [m for m in document.entities if not kept or m.type in kept]
    sure = [m for m in wanted if m.confidence is None or m.confidence >= min_confidence]
    return dataclasses.replace(document, entities=sure)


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
    if chosen == "xlsx" and compression.is_compressed(Path(output)):
        raise UsageError("a workbook is compressed already. End its name in .xlsx.")
    return chosen


def _notes_on_filters(
    dropped: set[str], min_confidence: float, min_documents: int, between: Sequence[str]
) -> Iterator[str]:
    if dropped:
        yield f"Types that are not counted: {types.list_types(dropped)}."
    if min_confidence:
        yield f"Mentions with a confidence under {min_confidence:g} are not counted."
    if min_documents > 1:
        yield f"Concepts and pairs in fewer than {min_documents:,} documents are left out."
    if between:
        yield f"Only pairs of {between[0]} and {between[1]} are counted."


def _notes_on_counts(totals: Totals) -> Iterator[str]:
    if totals.repeats:
        yield f"Repeats merged, as each paper is counted once: {totals.repeats:,}."
    if totals.identical:
        yield f"Identical texts with no citation, each counted: {totals.identical:,}."
    if totals.unlinked:
        yield f"Mentions with no id, counted by name: {totals.unlinked:,} of {totals.mentions:,}."
        if totals.unlinked == totals.mentions:
            yield f"Tag with {option('link', 'standard')} to count synonyms together."
    if totals.lists:
        yield (
            f"Sentences with over {collecting.MOST_CONCEPTS} concepts, which make no pairs: "
            f"{totals.lists:,}."
        )
