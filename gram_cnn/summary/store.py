"""The counts, in a temporary database on disk, so that memory does not grow with the input."""

import contextlib
import sqlite3
import weakref
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import orjson

from gram_cnn.core import references
from gram_cnn.core.document import Document
from gram_cnn.core.errors import GramCnnError
from gram_cnn.summary import counting

_SENTENCE_MASK = (1 << counting.EXAMPLE_BITS) - 1
_SETTINGS = "PRAGMA temp_store = FILE; PRAGMA journal_mode = OFF; PRAGMA cache_size = -32000"


class Concept(NamedTuple):
    """A concept, or a name that has no id, and how often it is named.

    Attributes:
        name: The vocabulary's name for it, or else its commonest spelling.
        spellings: The commonest ways in which the texts write it, with " | " between them.
        url: Its public page, or "".
    """

    type: str
    concept_id: str
    name: str
    mentions: int
    documents: int
    sentences: int
    spellings: str
    url: str


class Pair(NamedTuple):
    """Two concepts, and the sentences that name both.

    Attributes:
        documents: Those that have such a sentence.
        npmi: From -1 to 1. It is 0 if they meet as often as chance would have it.
        strength: `npmi` times the base-2 logarithm of `documents`.
        example: The first of those sentences with the fewest other concepts.
    """

    type_1: str
    concept_id_1: str
    name_1: str
    type_2: str
    concept_id_2: str
    name_2: str
    sentences: int
    documents: int
    npmi: float
    strength: float
    example: str
    example_document: str


class Link(NamedTuple):
    """A pair, by the ranks of its concepts."""

    first: int
    second: int
    documents: int
    sentences: int
    npmi: float


class Sentence(NamedTuple):
    """A sentence, with the start, the end and the concept's key of each mention."""

    document: int
    text: str
    marks: list[list[int]]


@contextlib.contextmanager
def _on_disk() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise GramCnnError(
            f"cannot keep the counts in a temporary file: {error}. They can need twice the size "
            "of the input. Set TMPDIR (TMP on Windows) to a folder with room."
        ) from None


class Store:
    """Counts documents once, and then answers questions. Concepts are ranked from 1."""

    def __init__(self, documents: Iterable[Document], min_documents: int = 1) -> None:
        # SQLite removes a database with no name when it is closed, or its process is killed.
        self._database = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._database.close)
        self._least, self._has_pairs = min_documents, False
        with _on_disk():
            self._database.executescript(_SETTINGS)
            self.totals = counting.count(self._database, documents, min_documents)

    def count_pairs(self) -> None:
        """Must come before any question about pairs. A table of concepts is quicker without."""
        if not self._has_pairs:
            with _on_disk():
                counting.count_pairs(self._database, self.totals, self._least)
            self._has_pairs = True

    def _rows(self, query: str, *values: object) -> Iterator[Any]:
        with _on_disk():
            # Not `yield from`, which closes a cursor whose database may be closed already.
            for row in self._database.execute(query, values):  # noqa: UP028
                yield row

    def size(self, table: str) -> int:
        """The number of "concepts", of "pairs", or of "sentences" that have a mention."""
        return next(self._rows(f"SELECT max(rowid) FROM {table}"))[0] or 0

    def types(self) -> dict[str, int]:
        """The number of concepts of each type."""
        return dict(self._rows("SELECT type, count(*) FROM concepts GROUP BY type"))

    def years(self) -> tuple[str | None, str | None]:
        """The first and the last year of the documents."""
        known = "year GLOB '[12][0-9][0-9][0-9]'"
        return next(self._rows(f"SELECT min(year), max(year) FROM documents WHERE {known}"))

    def concepts(self, first: int = 1, limit: int = -1) -> Iterator[Concept]:
        """The concepts in order of rank."""
        columns = "type, id, name, mentions, documents, sentences, spellings"
        query = f"SELECT {columns} FROM concepts WHERE rank >= ? ORDER BY rank LIMIT ?"
        for row in self._rows(query, first, limit):
            yield Concept._make((*row, row[1] and references.concept_url(row[1])))

    def leaders(self, limit: int) -> list[int]:
        """The ranks of each type's first concept, then of each type's second, and so on."""
        place = "row_number() OVER (PARTITION BY type ORDER BY rank)"
        query = f"SELECT rank FROM concepts ORDER BY {place}, rank LIMIT ?"
        return [rank for (rank,) in self._rows(query, limit)]

    def key(self, rank: int) -> int:
        """What stands for a concept in a sentence's marks."""
        return next(self._rows("SELECT key FROM concepts WHERE rank = ?", rank))[0]

    def pairs(self) -> Iterator[Pair]:
        """The pairs, strongest first."""
        query = """
            SELECT a.type, a.id, a.name, b.type, b.id, b.name, p.sentences, p.documents,
                round(npmi, 4), round(strength, 4), s.text, d.id
            FROM pairs AS p
            CROSS JOIN concepts AS a ON a.rank = first CROSS JOIN concepts AS b ON b.rank = second
            CROSS JOIN sentences AS s ON s.number = example & ?
            CROSS JOIN documents AS d ON d.number = s.document
            ORDER BY p.rank
        """
        for *row, example, document in self._rows(query, _SENTENCE_MASK):
            yield Pair._make((*row, " ".join(example.split()), document))

    def links(self) -> Iterator[tuple[tuple[str, str], Link]]:
        """The pairs, strongest first, each after the types of its concepts."""
        query = """
            SELECT a.type, b.type, first, second, p.documents, p.sentences, npmi FROM pairs AS p
            CROSS JOIN concepts AS a ON a.rank = first CROSS JOIN concepts AS b ON b.rank = second
            ORDER BY p.rank
        """
        return ((row[:2], Link._make(row[2:])) for row in self._rows(query))

    def examples(self, keys: list[int], limit: int) -> list[int]:
        """The numbers of sentences that name one concept or both of two, one from a document."""
        rows = (
            "occurrences WHERE key = ?" if len(keys) == 1 else "meetings WHERE low = ? AND high = ?"
        )
        query = f"SELECT example FROM {rows} ORDER BY example LIMIT ?"
        return [example & _SENTENCE_MASK for (example,) in self._rows(query, *sorted(keys), limit)]

    def sentence(self, number: int) -> Sentence:
        """Those with a mention are numbered from 1."""
        query = "SELECT document, text, marks FROM sentences WHERE number = ?"
        document, text, marks = next(self._rows(query, number))
        return Sentence(document, text, orjson.loads(marks))

    def citation(self, document: int) -> references.Citation:
        """Documents are numbered from 1."""
        query = "SELECT id, title, journal, year, url FROM documents WHERE number = ?"
        return references.Citation._make(next(self._rows(query, document)))
