"""The concepts of one kind, their names and the words of those names, ready to be looked up."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import orjson

from gram_cnn.core import concept_ids
from gram_cnn.linking.concept import Concept, Source, Traits
from gram_cnn.linking.link import NO_CONCEPT
from gram_cnn.linking.lookup import Lookup, Row
from gram_cnn.linking.matching import thesaurus
from gram_cnn.linking.names import Words, keys_of, plain, words_of

LONGEST_SYMBOL = 8  # Letters and digits. In a longer name, case and punctuation say nothing.

# One table holds it all. The key of a name is its letters, or its sorted words and then a space.
# The other keys start with a mark.
_ID, _WORD, _BACKWARDS = "#", "<", ">"

_PHRASE = re.compile(r"(?i)[a-z]{6}[ ,]|[ ,][a-z]{6}")
_FORMULA = re.compile(r"\d[,-]|\(|\w{18}|acetyl|methyl")


class Name(NamedTuple):
    """A name of a concept. Only a symbol has its spelling."""

    concept_id: str
    source: Source
    spelling: str


class Entry(NamedTuple):
    """A concept, without its other names."""

    id: str
    name: str
    other_ids: tuple[str, ...] = ()
    traits: Traits = Traits()


def has_likes(name: str, kind: str | None) -> bool:
    """Whether a name that is only like this one can mean the same.

    Among symbols, formulas and species, one letter or word makes another concept.
    """
    if kind == "chemical" and _FORMULA.search(name):
        return False
    if kind in ("gene", "chemical"):
        return bool(_PHRASE.search(name))
    return kind in ("disease", None)


class Index:
    """Looks up names, ids and words. Threads can share it."""

    def __init__(self, table: Lookup) -> None:
        self.table = table

    @classmethod
    def of(cls, concepts: Iterable[Concept], kind: str | None) -> "Index":
        """Indexes concepts in memory."""
        return cls(Lookup.of(_rows(list(concepts), kind)))

    def named(self, key: str) -> list[Name]:
        """Returns the names whose letters, in order, are `key`."""
        return [Name(id, Source(source), spelling) for id, source, spelling in self.table.get(key)]

    def worded(self, words: str) -> list[Name]:
        """Returns the names that have these sorted words, in any order."""
        return self.named(words + " ") + ([] if " " in words else self.named(words))

    def entry(self, concept_id: str) -> Entry | None:
        """Returns the concept that has this id, however the id is spelled."""
        rows = self.table.get(_ID + concept_ids.canonical(concept_id))
        if not rows:
            return None
        row = next((row for row in rows if row[0] == concept_id), rows[0])
        own_id, name, group, papers, subtypes, minor, *other_ids = row
        traits = Traits(group, int(papers), int(subtypes), bool(minor))
        return Entry(own_id, name, tuple(other_ids), traits)

    def word(self, word: str) -> thesaurus.Word | None:
        """Returns what is known of a word."""
        rows = self.table.get(_WORD + word)
        return thesaurus.Word(*orjson.loads(rows[0][0])) if rows else None

    def words_starting(self, start: str) -> list[str]:
        """Returns the words that start so."""
        return [key[1:] for key, _ in self.table.starting_with(_WORD + start)]

    def words_ending(self, end: str) -> list[str]:
        """Returns the words that end so."""
        return [key[1:][::-1] for (key,) in self.table.starting_with(_BACKWARDS + end[::-1])]


def _rows(concepts: list[Concept], kind: str | None) -> Iterator[Row]:
    for concept in concepts:
        yield _entry_row(concept.id, concept)
    for concept in concepts:  # After all of those, as an id is first of all its own concept's.
        yield from (_entry_row(other_id, concept) for other_id in concept.other_ids)

    groups: list[list[Words]] = []
    for concept in concepts:
        # Texts copy the name of an obscure chemical, taxon or cell line as it is.
        is_copied = kind == "cell" or (concept.traits.minor and kind != "disease")
        is_searched = not is_copied and concept.id != NO_CONCEPT
        rows: dict[tuple[str, str], Row] = {}  # The first row for each key and spelling.
        group: dict[Words, None] = {}
        for written, source in concept.names():
            name = plain(written)
            letters, words = keys_of(name)
            if not letters:
                continue
            if is_searched and has_likes(name, kind):
                if source == Source.NARROWER:  # It is no synonym of the others.
                    groups.append([words_of(name)])
                else:
                    group[words_of(name)] = None
                words = " ".join(words_of(name))
            spelling = name if len(letters) <= LONGEST_SYMBOL else ""
            keys = [letters] if is_copied or words == letters else [letters, words + " "]
            for key in keys[-1:] if source == Source.NARROWER else keys:  # Subtypes are many.
                rows.setdefault((key, spelling), (key, concept.id, source, spelling))
        yield from rows.values()
        groups.append(list(group))

    for word, description in thesaurus.learn(groups).items():
        yield _WORD + word, orjson.dumps(tuple(description)).decode()
        yield (_BACKWARDS + word[::-1],)


def _entry_row(concept_id: str, concept: Concept) -> Row:
    group, papers, subtypes, minor = concept.traits
    traits = [group, str(papers), str(subtypes), "minor" if minor else ""]
    key = _ID + concept_ids.canonical(concept_id)
    return [key, concept.id, " ".join(concept.name.split()), *traits, *concept.other_ids]
