"""Turns documents into rows of a database, and those into totals for each concept and pair."""

import collections
import dataclasses
import itertools
import math
import operator
import re
import sqlite3
from collections.abc import Iterable, Iterator
from typing import Any

import orjson

from gram_cnn.core import references
from gram_cnn.core.document import Document, Mention
from gram_cnn.summary import sentences

# A sentence with more concepts is a list. Its pairs would say little, and grow with the square.
MOST_CONCEPTS = 30
# An example's number has its sentence's concepts above these bits, so the least is the clearest.
EXAMPLE_BITS = 40
_SPELLINGS = 6
_WAITING_ROWS = 100_000
_SHORT_FORM = re.compile(r"\s?\([^\s()]{2,12}[);,]")

# A key is the 64-bit hash of a referent's key, as integers sort several times faster than text.
# `occurrences` and `meetings` have a row for each concept, or pair, in each document.
_ROWS = """
    CREATE TABLE documents (number INTEGER PRIMARY KEY, id, title, journal, year, url, digest);
    CREATE TABLE sentences (number INTEGER PRIMARY KEY, document, text, marks);
    CREATE TABLE spellings (key, type, id, name, text, mentions);
    CREATE TABLE occurrences (key, example, sentences);
    CREATE TABLE meetings (low, high, example, sentences);
    CREATE TABLE labels (key INTEGER PRIMARY KEY, type, id, name, mentions, spellings);
    CREATE TABLE concepts (
        rank INTEGER PRIMARY KEY, key, type, id, name, mentions, documents, sentences, spellings
    );
    CREATE TABLE pairs (
        rank INTEGER PRIMARY KEY, first, second, documents, sentences, npmi, strength, example
    );
"""
_CONCEPTS = """
    CREATE INDEX occurrences_by_key ON occurrences (key, example, sentences);
    INSERT INTO concepts
    SELECT NULL, key, type, id, name, mentions, documents, sentences, spellings
    FROM (
        SELECT key, count(*) AS documents, sum(sentences) AS sentences
        FROM occurrences GROUP BY key HAVING count(*) >= :least
    ) CROSS JOIN labels USING (key)
    ORDER BY documents DESC, mentions DESC, name, type, id;
    CREATE INDEX concepts_by_key ON concepts (key, type, sentences)
"""
_PAIRS = """
    CREATE INDEX IF NOT EXISTS meetings_by_keys ON meetings (low, high, example, sentences);
    INSERT INTO pairs
    SELECT NULL, first, second, documents, sentences, npmi,
        CASE documents WHEN 1 THEN 0.0 ELSE npmi * log2(documents) END AS strength, example
    FROM (
        SELECT
            CASE WHEN (a.type, a.rank) < (b.type, b.rank) THEN a.rank ELSE b.rank END AS first,
            CASE WHEN (a.type, a.rank) < (b.type, b.rank) THEN b.rank ELSE a.rank END AS second,
            m.documents, m.sentences, m.example,
            npmi(m.sentences, a.sentences, b.sentences, :sentences) AS npmi
        FROM (
            SELECT low, high, count(*) AS documents, sum(sentences) AS sentences,
                min(example) AS example
            FROM meetings GROUP BY low, high HAVING count(*) >= :least
        ) AS m CROSS JOIN concepts AS a ON a.key = low CROSS JOIN concepts AS b ON b.key = high
    )
    ORDER BY strength DESC, sentences DESC, npmi DESC, first, second
"""


@dataclasses.dataclass
class Totals:
    """What was read.

    Attributes:
        unlinked: The mentions with no concept, which are counted by name.
        lists: The sentences with too many concepts to make pairs.
        repeats: The documents with the id and the text of an earlier one. Each is counted.
    """

    documents: int = 0
    sentences: int = 0
    mentions: int = 0
    unlinked: int = 0
    lists: int = 0
    repeats: int = 0


def npmi(both: int, first: int, second: int, total: int) -> float:
    """Normalised pointwise mutual information: 0 by chance, and 1 if neither occurs alone."""
    if both == total:
        return 1.0
    return math.log(both * total / (first * second)) / math.log(total / both)


def count(database: sqlite3.Connection, documents: Iterable[Document], least: int) -> Totals:
    """Fills an empty database.

    Args:
        least: Concepts in fewer documents than this get no total.
    """
    database.executescript(_ROWS)
    rows = _Rows(database)
    for document in documents:
        rows.add(document)
    rows.flush()
    totals = rows.totals
    _insert(database, "labels", 6, _labels(database))
    _run(database, _CONCEPTS, least=least)
    repeats = "SELECT count(*) - count(DISTINCT digest) FROM documents"
    (totals.repeats,) = database.execute(repeats).fetchone()
    return totals


def count_pairs(database: sqlite3.Connection, totals: Totals, least: int) -> None:
    """Fills the table of pairs, which `count` leaves empty."""
    database.create_function("npmi", 4, npmi, deterministic=True)
    database.create_function("log2", 1, math.log2, deterministic=True)
    _run(database, _PAIRS, least=least, sentences=totals.sentences)


def _run(database: sqlite3.Connection, script: str, **values: int) -> None:
    for statement in script.split(";"):
        database.execute(statement, values)


def _insert(database: sqlite3.Connection, table: str, width: int, rows: Iterable[Any]) -> None:
    database.executemany(f"INSERT INTO {table} VALUES ({','.join('?' * width)})", rows)


class _Rows:
    """Holds rows until there are enough to be worth inserting."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.totals = Totals()
        self._database = database
        self._rows = collections.defaultdict[str, list[tuple[Any, ...]]](list)
        self._spellings = collections.Counter[tuple[int, str, str, str, str]]()
        self._sentence = self._waiting = 0

    def add(self, document: Document) -> None:
        groups, all_sentences = sentences.by_sentence(document, document.entities)
        self.totals.documents += 1
        self.totals.sentences += all_sentences
        self.totals.mentions += len(document.entities)
        digest = hash((document.id, document.text))
        self._rows["documents"].append((self.totals.documents, *references.cite(document), digest))
        occurrences: dict[int, list[int]] = {}
        meetings: dict[tuple[int, int], list[int]] = {}
        for group in groups:
            keys, synonyms = self._add_sentence(document.text, group)
            for key in keys:
                occurrences.setdefault(key, [self._sentence, 0])[1] += 1
            if len(keys) > MOST_CONCEPTS:
                self.totals.lists += 1
                continue
            example = len(keys) << EXAMPLE_BITS | self._sentence
            for pair in itertools.combinations(keys, 2):
                if seen := meetings.get(pair):
                    seen[:] = min(seen[0], example), seen[1] + 1
                elif pair not in synonyms:
                    meetings[pair] = [example, 1]
        self._rows["occurrences"] += [(key, *seen) for key, seen in occurrences.items()]
        self._rows["meetings"] += [(*pair, *seen) for pair, seen in meetings.items()]
        self._waiting += 1 + len(document.entities) + len(meetings)
        if self._waiting > _WAITING_ROWS:
            self.flush()

    def _add_sentence(
        self, text: str, group: sentences.Group
    ) -> tuple[list[int], list[tuple[int, int]]]:
        """Returns its sorted keys, and the pairs of them that are a name and its abbreviation."""
        excerpt, offset = group.excerpt(text)
        marks: list[tuple[int, int, int]] = []
        synonyms, previous = [], None
        for mention in group.mentions:
            for referent in references.referents(mention):
                key = hash(referent.key)
                self._spellings[key, mention.type, referent.id, referent.name, mention.text] += 1
                self.totals.unlinked += not referent.id
                if previous and _abbreviates(text, previous, mention):
                    synonyms.append((min(key, marks[-1][2]), max(key, marks[-1][2])))
                marks.append((mention.start - offset, mention.end - offset, key))
            previous = mention
        self._sentence += 1
        row = (self._sentence, self.totals.documents, excerpt, orjson.dumps(marks))
        self._rows["sentences"].append(row)
        return sorted({key for _, _, key in marks}), synonyms

    def flush(self) -> None:
        self._rows["spellings"] = [(*spelling, n) for spelling, n in self._spellings.items()]
        for table, rows in self._rows.items():
            if rows:
                _insert(self._database, table, len(rows[0]), rows)
        self._rows.clear()
        self._spellings.clear()
        self._waiting = 0


def _abbreviates(text: str, name: Mention, short: Mention) -> bool:
    """Whether two mentions are as in "Wilson disease (WD)", and no ids say that they differ."""
    return (
        short.start - name.end in (1, 2)
        and not (name.concept_id and short.concept_id)
        and name.type == short.type
        and name.text[:1].lower() == short.text[:1].lower()
        and bool(_SHORT_FORM.match(text, name.end))
    )


def _labels(database: sqlite3.Connection) -> Iterator[tuple[Any, ...]]:
    """Gives each key its commonest type, id, name and spellings."""
    rows = database.execute(
        "SELECT key, type, id, name, text, sum(mentions) FROM spellings "
        "GROUP BY key, type, id, name, text ORDER BY key, type, id, name, text"
    )
    for key, group in itertools.groupby(rows, operator.itemgetter(0)):
        columns = types, ids, names, texts = [collections.Counter[str]() for _ in range(4)]
        for _, *values, text, mentions in group:
            for column, value in zip(columns, (*values, " ".join(text.split())), strict=True):
                column[value] += mentions
        del names[""]
        type, id, name = (max(c, key=c.__getitem__) for c in (types, ids, names or texts))
        spellings = " | ".join(text for text, _ in texts.most_common(_SPELLINGS))
        yield key, type, id, name, types.total(), spellings
