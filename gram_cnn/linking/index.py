"""The concepts of one kind and their names, in SQLite, so that a large index opens at once."""

import itertools
import sqlite3
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from gram_cnn.core import concept_ids
from gram_cnn.linking import thesaurus
from gram_cnn.linking.concept import Concept
from gram_cnn.linking.names import Words, keys_of, plain, words_of
from gram_cnn.linking.search import Shelf, has_likes, shelve

_SCHEMA = """
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
PRAGMA cache_size = -20000;
CREATE TABLE concepts (id TEXT PRIMARY KEY, name, traits, forms) WITHOUT ROWID;
CREATE TABLE ids (alias TEXT PRIMARY KEY, concept, same) WITHOUT ROWID;
CREATE TABLE names (
    key TEXT, concept TEXT, source, spelling, PRIMARY KEY (key, concept, source, spelling)
) WITHOUT ROWID;
CREATE TABLE words (word TEXT PRIMARY KEY, backwards TEXT UNIQUE, entry);
"""
_NAMED = """
key, concept, source, spelling, name, traits FROM names JOIN concepts ON id = concept WHERE key = ?
"""
_NAMED_EITHER = f"{_NAMED} UNION ALL SELECT {_NAMED}"
_BATCH = 10_000  # Concepts.


class Entry(NamedTuple):
    """A name of a concept, with the concept's own name and its traits in JSON."""

    key: str
    concept: str
    source: str
    spelling: str
    name: str
    traits: str


def _json(value: object) -> str:
    return orjson.dumps(value).decode() if value else ""


class Index:
    """Looks up names, ids and words. It can serve many threads."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._lock = threading.Lock()

    @classmethod
    def open(cls, path: Path) -> "Index":
        """Opens a file that `create` wrote, and that nothing changes afterwards."""
        address = f"{path.resolve().as_uri()}?immutable=1"
        connection = sqlite3.connect(address, uri=True, check_same_thread=False)
        connection.execute("PRAGMA mmap_size = 80000000")  # The largest standard index fits.
        return cls(connection)

    @classmethod
    def create(cls, concepts: Iterable[Concept], path: Path | None, kind: str | None) -> "Index":
        """Compiles concepts into a new file, or into memory."""
        index = cls(sqlite3.connect(path or ":memory:", check_same_thread=False))
        index._connection.executescript(_SCHEMA)
        groups: list[list[Words]] = []
        remaining = iter(concepts)
        with index._connection:
            while batch := list(itertools.islice(remaining, _BATCH)):
                groups += index._add(batch, kind)
            index._add_words(groups)
        return index

    def close(self) -> None:
        """Lets go of the file."""
        self._connection.close()

    def named(self, key: str, other_key: str) -> list[Entry]:
        """Returns the names that have either key."""
        if key == other_key:
            rows = self._select(_NAMED, key)
        else:  # IN would build a table for the two, which takes longer.
            rows = self._select(_NAMED_EITHER, key, other_key)
        return list(map(Entry._make, rows))

    def describe(self, concept: str) -> tuple[str, str]:
        """Returns a concept's name, and its traits in JSON."""
        return self._select("name, traits FROM concepts WHERE id = ?", concept)[0]

    def forms(self, concept: str) -> dict[str, tuple[str, str]]:
        """Returns a gene's id and symbol in each species."""
        ((forms,),) = self._select("forms FROM concepts WHERE id = ?", concept)
        return orjson.loads(forms or "{}")

    def find(self, canonical_id: str) -> tuple[str, list[str]] | None:
        """Returns the concept that an id belongs to, and the canonical ids that mean the same."""
        rows = self._select("concept, same FROM ids WHERE alias = ?", canonical_id)
        return (rows[0][0], rows[0][1].split("\t")) if rows else None

    def word(self, word: str) -> tuple[thesaurus.Word, Shelf] | None:
        """Returns what is known of a word, and the names whose most telling word it is."""
        for (entry,) in self._select("entry FROM words WHERE word = ?", word):
            weight, swaps, shelf = orjson.loads(entry)
            return thesaurus.Word(weight, swaps), shelf
        return None

    def words_around(self, start: str, end: str) -> list[str]:
        """Returns the words that begin with `start` or, unless it is empty, finish with `end`."""
        query = "word FROM words WHERE {} BETWEEN ?1 AND ?1 || 'zz'"
        rows = self._select(query.format("word"), start)
        if end:
            rows += self._select(query.format("backwards"), end[::-1])
        return [word for (word,) in set(rows)]

    def _select(self, query: str, *values: str) -> list[Any]:
        with self._lock:
            return self._connection.execute("SELECT " + query, values).fetchall()

    def _add(self, concepts: list[Concept], kind: str | None) -> list[list[Words]]:
        """Returns, for each concept, the names to search among when a mention is only like one."""
        rows, names, own_ids, other_ids, groups = [], [], [], [], []
        for concept in concepts:
            forms = {species: (form.id, form.name) for species, form in concept.forms.items()}
            rows.append((concept.id, concept.name, _json(concept.traits), _json(forms)))
            for form in concept.forms.values() or [concept]:
                first, *others = same = list(map(concept_ids.canonical, (form.id, *form.other_ids)))
                own_ids.append((first, concept.id, "\t".join(same)))
                other_ids += [(other, concept.id, "\t".join(same)) for other in others]
            # MeSH's supplement holds the countless relatives of each chemical.
            searched = kind != "chemical" or "supplementary" not in concept.traits
            group: dict[Words, None] = {}
            for name, source in concept.names():
                name = plain(name)
                keys = set(keys_of(name))
                if searched and has_likes(name, kind) and (words := words_of(name)):
                    group[words] = None
                    keys.add(" ".join(words))
                names += [(key, concept.id, source, name) for key in keys if key]
            if group:
                groups.append(list(group))
        insert = self._connection.executemany
        insert("INSERT OR IGNORE INTO concepts VALUES (?, ?, ?, ?)", rows)
        insert("INSERT OR IGNORE INTO names VALUES (?, ?, ?, ?)", names)
        insert("INSERT OR IGNORE INTO ids VALUES (?, ?, ?)", other_ids)
        insert("INSERT OR REPLACE INTO ids VALUES (?, ?, ?)", own_ids)
        return groups

    def _add_words(self, groups: list[list[Words]]) -> None:
        words = thesaurus.learn(groups)
        names = dict.fromkeys(itertools.chain.from_iterable(groups))
        shelves = shelve(names, lambda word: words[word].weight)
        self._connection.executemany(
            "INSERT INTO words VALUES (?, ?, ?)",
            ((w, w[::-1], _json([*entry, shelves.get(w, {})])) for w, entry in words.items()),
        )
