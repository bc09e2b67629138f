"""Reads documents into the tables of sql/tables.sql, a batch at a time.

A batch becomes columns of integers, so that Python does next to nothing for each mention.
"""

import functools
import itertools
import operator
from collections.abc import Iterable, Iterator, Sequence
from concurrent import futures

import numpy as np
import orjson

from gram_cnn.core import references
from gram_cnn.core.document import Document, Mention
from gram_cnn.linking.expansion import long_forms
from gram_cnn.summary import sentences
from gram_cnn.summary.repeats import Paper
from gram_cnn.summary.store import Store

# A sentence with more concepts is a list. Its pairs would say little, and grow with the square.
MOST_CONCEPTS = 30
_BATCH_CHARACTERS = 5_000_000
_BATCH_DOCUMENTS = 20_000
_BATCHES_TO_COMPRESS = 20  # Fewer fit in memory as they are.
_SPELLING = operator.attrgetter("type", "concept_id", "concept_name", "text")

Batch = list[tuple[int, Document]]  # Each document comes after the number of its input.


def collect(store: Store, documents: Iterable[tuple[int, Document]]) -> None:
    """Fills an empty store. One batch is saved while the next is read."""
    known: dict[object, int] = {}  # The number of each recent spelling.
    with futures.ThreadPoolExecutor(1) as thread:
        saving = thread.submit(store.run, "tables.sql")
        for number, batch in enumerate(_batches(documents), 1):
            saving.result()
            if number % _BATCHES_TO_COMPRESS == 0:
                store.compress()
                known.clear()
            saving = thread.submit(_save, store, batch, known)
        saving.result()


def _batches(documents: Iterable[tuple[int, Document]]) -> Iterator[Batch]:
    batch, characters = [], 0
    for source, document in documents:
        batch.append((source, document))
        characters += len(document.text)
        if characters >= _BATCH_CHARACTERS or len(batch) >= _BATCH_DOCUMENTS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _save(store: Store, batch: Batch, known: dict[object, int]) -> None:
    documents = [document for _, document in batch]
    offsets = store.add_texts([document.text for document in documents])
    first_number = len(store.papers)
    rows, edges = [], []
    for (source, document), offset in zip(batch, offsets, strict=True):
        paper = Paper(*references.cite(document), source, offset, len(document.text))
        own_edges = sentences.edges_of(document)
        sizes = len(own_edges) - 1, len(document.entities)
        digest = hash((document.id, document.text))
        rows.append((len(store.papers), *sizes, int(paper.year or 0), digest, *paper.keys()))
        store.papers.append(list(paper))
        edges += [offset + edge for edge in own_edges]
    store.insert("documents", rows)
    store.insert("abbreviations", _abbreviations(documents))

    mentions = [mention for document in documents for mention in document.entities]
    owners = np.repeat(np.arange(len(documents)), [len(d.entities) for d in documents])
    starts = np.take(offsets, owners) + np.array([m.start for m in mentions], np.int64)
    ends = np.take(offsets, owners) + np.array([m.end for m in mentions], np.int64)
    columns = sentences.locate(np.array(edges), starts, ends)
    columns["document"] = first_number + owners
    columns["spelling"], spellings = _number_spellings(mentions, store.count("mentions"), known)
    store.run("batch.sql", columns, spellings=spellings, most_concepts=MOST_CONCEPTS)


def _number_spellings(
    mentions: Sequence[Mention], start: int, known: dict[object, int]
) -> tuple[np.ndarray, str]:
    """Returns the number of each mention's spelling, and the new rows of `spellings` as JSON.

    A new spelling takes the number of its first mention, which count from `start`.
    """
    numbers = map(known.setdefault, map(_SPELLING, mentions), itertools.count(start))
    column, rows = np.fromiter(numbers, np.int64), []
    for number in np.unique(column[column >= start]).tolist():
        mention = mentions[number - start]
        text = " ".join(mention.text.split())
        for key, id, name in references.referents(mention):
            rows.append((number, hash(key), key, mention.type, id, name, text))
    return column, orjson.dumps(rows).decode()


def _abbreviations(documents: Iterable[Document]) -> list[list[int]]:
    """The two concepts of each "restless legs (RLS)", unless ids say that they differ."""
    found = []
    for document in documents:
        for first, second in itertools.pairwise(document.entities):
            if second.start - first.end > 2 or (first.concept_id and second.concept_id):
                continue
            bracketed = document.text[first.end : second.start].endswith(("(", "["))
            if bracketed and _defines_abbreviation(first.text, second.text):
                found.append(sorted(hash(references.referents(m)[0].key) for m in (first, second)))
    return found


@functools.lru_cache(50_000)
def _defines_abbreviation(before: str, inside: str) -> bool:
    text = f"{before} ({inside})"
    first = Mention(0, len(before), before, "")
    second = Mention(text.index("(", first.end) + 1, len(text) - 1, inside, "")
    return bool(long_forms(Document("", text, [first, second])))
