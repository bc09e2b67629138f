"""Writes what the teacher learns from, and reads the labels that it gives."""

import dataclasses
import gzip
import itertools
import json
import random
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from experiments.recipe import collection, templates
from gram_cnn import Document, Mention
from gram_cnn.core import schemes
from gram_cnn.models.config import TextConfig
from gram_cnn.text.tagset import TagSet, allowed_transitions
from gram_cnn.text.tokens import tokenize

# For each corpus: how often an epoch has it, and its weight in the head that all corpora share.
# The weight is low where the conventions are far from BioRED's.
_DIET = {
    "biored": (4, 1),
    "nlm-chem": (2, 1),
    "ncbi": (2, 0.5),
    "bc2gm": (2, 0),
    "jnlpba": (1, 0),
    "bc5cdr": (2, 0.7),
    "nlm-gene": (2, 1),
    "gnormplus": (1.5, 1),
    "tmvar3": (2, 1),
    "seth": (1, 0.5),
    "linnaeus": (0.6, 1),
    "s800": (1.5, 1),
    "bioid": (0.4, 0.7),
    "chemprot": (1, 0.4),
    "chemdner": (1, 0.4),
    "cell-lines": (1, 0.7),
    "pubtator3": (0.5, 0.7),
    "chemdisgene": (0.25, 0.05),
    "negatives": (1, 1),
}
_CHUNK = 20_000  # Texts tokenised at a time.


@dataclasses.dataclass(frozen=True)
class Student:
    """A bundled model.

    Attributes:
        heads: Those of the teacher that label its text.
        words: How much of that text it learns from.
        repeats: How often its own corpus stands beside that text.
        revision: The same two numbers for a last stage, where one gains on development data.
        halfway: Whether the model is the mean of the weights before and after that stage.
    """

    corpus: str
    types: tuple[str, ...]
    heads: tuple[str, ...]
    words: int
    repeats: int = 4
    revision: tuple[int, int] | None = None
    halfway: bool = False


STUDENTS = {
    "biomedical": Student(
        "biored", collection.TYPES, ("biored", "shared"), 22_000_000, revision=(2_000_000, 4)
    ),
    "disease": Student("ncbi", ("Disease",), ("ncbi",), 8_000_000, revision=(700_000, 4)),
    "gene": Student("bc2gm", ("Gene",), ("bc2gm",), 9_000_000),
    "jnlpba": Student(
        "jnlpba", collection.JNLPBA_TYPES, ("jnlpba",), 7_000_000, 3, (9_000_000, 0), True
    ),
    "chemical": Student("bc5cdr", ("Chemical",), ("bc5cdr",), 8_000_000),
}


def _numbered(corpus: str) -> tuple[str, ...]:
    """The types in the order of the teacher's numbers for them."""
    return collection.JNLPBA_TYPES if corpus == "jnlpba" else collection.TYPES


def write_lessons(path: Path, names: Mapping[str, Sequence[str]]) -> None:
    """Saves the corpora and the vocabularies' names for `experiments.teacher`."""
    documents = {name: collection.training(name) for name in collection.TRAINING}
    symbols = templates.symbols(documents["biored"])
    documents["negatives"] = [
        *templates.sentences("negatives", 2500, random.Random(0), symbol=symbols)
    ]
    corpora = {}
    for name, (repeats, shared) in _DIET.items():
        number, source = _numbered(name).index, collection.TRAINING.get(name)
        corpora[name] = {
            "repeats": repeats,
            "shared": shared,
            "types": sorted(
                map(number, set(source.types.values() if source else collection.TYPES))
            ),
            "documents": [
                (d.text, [(m.start, m.end, number(m.type)) for m in d.entities])
                for d in documents[name]
            ],
        }
    models = {name: student.heads for name, student in STUDENTS.items()}
    lessons = json.dumps({"corpora": corpora, "names": names, "models": models})
    path.write_bytes(gzip.compress(lessons.encode(), 6, mtime=0))


def labelled(texts: Sequence[str], labels: Path, student: Student) -> Iterator[Document]:
    """Yields the texts with the mentions in the teacher's file of a tag for each token."""
    tags, done = np.load(labels)["tags"].astype(np.int32), 0
    tagset = TagSet(_numbered(student.corpus), "iobes")
    may_begin, may_follow, may_end = allowed_transitions(tagset.names)
    for at in range(0, len(texts), _CHUNK):
        documents = [Document("", text) for text in texts[at : at + _CHUNK]]
        tokens = tokenize(documents, TextConfig())
        for document, origin, (first, stop) in zip(
            documents,
            tokens.origins.tolist(),
            itertools.pairwise(tokens.starts.searchsorted(tokens.origins)),
            strict=False,
        ):
            own = tags[done + first : done + stop]
            # The teacher decodes all texts as one, cut anywhere, which spoils a very few.
            if not len(own) or not (
                may_begin[own[0]] and may_follow[own[:-1], own[1:]].all() and may_end[own[-1]]
            ):
                continue
            for opening, closing, name in schemes.decode([tagset.names[tag] for tag in own]):
                start = int(tokens.starts[first + opening]) - origin
                end = int(tokens.ends[first + closing - 1]) - origin
                if name in student.types:
                    document.entities.append(Mention(start, end, document.text[start:end], name))
            yield document
        done += len(tokens.starts)
