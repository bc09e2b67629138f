"""Puts together what the model learns: the corrections, and enough else that it forgets nothing."""

import collections
import dataclasses
import itertools
import random
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from experiments.recipe import collection, curriculum, names, templates
from experiments.recipe.correction import rules, swaps
from experiments.recipe.correction.vocabulary import Vocabulary, key_of
from experiments.unlabelled import HeldOut
from gram_cnn import Document, Mention
from gram_cnn.core.document import moved
from gram_cnn.tagging.tagger import Tagger

_PLAIN_WORDS = 1_500_000  # Of the labelled paragraphs, taken whether or not they were corrected.
_WORDS_PER_CORPUS = 70_000  # Of each annotated corpus but BioRED.
_BIORED_REPEATS = 5
_DRILLS = 2500
_USES_PER_NAME = 60  # Corrections of one name that are taken.
_SWAP_WORDS = 25  # The longest sentence into which another name is put.
_ALREADY_RIGHT = 0.15  # The share that is kept of the swaps that the model gets right.
_OTHER_CORPORA = ("nlm-gene", "tmvar3", "s800", "bioid", "nlm-chem", "bc5cdr")
_SENTENCE_BREAK = re.compile(r"(?<=[a-z)\]]{2}[.?!]) (?=[A-Z])")


def _sentences(document: Document) -> Iterator[tuple[int, Document]]:
    """Yields each sentence with its offset. No mention is cut."""
    breaks = (space.end() for space in _SENTENCE_BREAK.finditer(document.text))
    cuts = [at for at in breaks if not any(m.start < at <= m.end for m in document.entities)]
    for start, end in itertools.pairwise([0, *cuts, len(document.text)]):
        inside = [moved(m, -start) for m in document.entities if start <= m.start < end]
        yield start, Document("", document.text[start:end], inside)


def _excerpt(document: Document, wanted: Sequence[Mention]) -> Document:
    """Joins the sentences that hold the wanted mentions, so that short forms stay defined."""
    excerpt = Document("corrected", "")
    for start, sentence in _sentences(document):
        if any(start <= mention.start < start + len(sentence.text) for mention in wanted):
            excerpt.entities += [moved(m, len(excerpt.text)) for m in sentence.entities]
            excerpt.text += sentence.text
    return excerpt


def _excerpts(corrected: Iterable[tuple[Document, list[Mention]]]) -> Iterator[Document]:
    """Yields the corrected sentences, but only so many for each name."""
    uses = collections.Counter[tuple[str, ...]]()
    for document, changes in corrected:
        keys = {key_of(mention.text) for mention in changes}
        if any(uses[key] < _USES_PER_NAME for key in keys):
            uses.update(keys)
            yield _excerpt(document, changes)


def _without_nothing(document: Document) -> Document:
    kept = [mention for mention in document.entities if mention.type not in rules.NOTHING]
    return dataclasses.replace(document, entities=kept)


def _labels(document: Document) -> set[tuple[int, int, str]]:
    return {(mention.start, mention.end, mention.type) for mention in document.entities}


def _hard(
    documents: list[Document], tagger: Tagger, generator: random.Random
) -> Iterator[Document]:
    """Yields the documents that the model labels wrongly, and a few of the others."""
    for document, tagged in zip(documents, tagger.tag(documents), strict=True):
        further_types = {kind for _, _, kind in _labels(tagged) - _labels(document)}
        if document.id == rules.PROCESS and further_types - {"Disease"}:
            continue  # The model is right to find insulin in "insulin secretion".
        if _labels(document) != _labels(tagged) or generator.random() < _ALREADY_RIGHT:
            yield document


def _completed(
    name: str, words: int, tagger: Tagger, generator: random.Random
) -> Iterator[Document]:
    """Yields some of a corpus, with the model's mentions of the types that it does not mark."""
    documents = collection.training(name)
    generator.shuffle(documents)
    documents = list(curriculum.enough(iter(documents), words))
    marked = set(collection.TRAINING[name].types.values())
    for gold, tagged in zip(documents, tagger.tag(documents), strict=True):
        others = [
            mention
            for mention in tagged.entities
            if mention.type not in marked
            and not any(m.start < mention.end and mention.start < m.end for m in gold.entities)
        ]
        yield Document(name, gold.text, gold.entities + others)


def _doubtful_genes(labelled: Iterable[Document], genes: set[str]) -> list[str]:
    """Returns the symbols that the model has given another type, and all those of letters alone."""
    mistaken = {m.text for d in labelled for m in d.entities if m.type != "Gene"} & genes
    return 4 * sorted(mistaken) + sorted(g for g in genes if g.isalpha() and len(g) <= 4)


def corpus(
    labelled: list[Document], folder: Path, tagger: Tagger, scored: HeldOut, seed: int
) -> Iterator[Document]:
    """Yields the training corpus.

    Args:
        labelled: Paragraphs with the model's mentions. They are corrected in place.
        folder: That of the vocabularies.
        tagger: The model that will learn from the corpus.
        scored: Texts to leave out of the annotated corpora.
    """
    generator = random.Random(seed)
    generator.shuffle(labelled)
    vocabulary = Vocabulary(folder, labelled)
    genes = {row[1] for row in names.rows(folder / "hgnc_entries.tsv") if row[3] == "Approved"}
    symbols = {"gene": _doubtful_genes(labelled, genes), "cell line": swaps.cell_lines(folder)}

    corrected = [(document, rules.correct(document, vocabulary, genes)) for document in labelled]
    sentences = (sentence for document in labelled[::2] for _, sentence in _sentences(document))
    short = [s for s in sentences if s.entities and s.text.count(" ") <= _SWAP_WORDS]
    changes = (mention.text for _, changed in corrected for mention in changed)
    counts = collections.Counter(changes)
    mistaken = [name for name, count in counts.items() for _ in range(round(count**0.5))]
    made = swaps.sentences(short, vocabulary, symbols, mistaken, generator)
    swapped = list(map(_without_nothing, made))

    others = [
        d for name in _OTHER_CORPORA for d in _completed(name, _WORDS_PER_CORPUS, tagger, generator)
    ]
    for document in others:
        rules.correct(document, vocabulary, genes)
    biored = [
        Document("biored", d.text, d.entities, d.passages) for d in collection.training("biored")
    ]
    annotated = [d for d in (*others, *_BIORED_REPEATS * biored) if d.text not in scored]
    short_forms = templates.symbols(biored)
    drills = templates.sentences(
        "drills", _DRILLS, generator, symbol=short_forms, Gene=symbols["gene"]
    )
    return curriculum.course(
        labelled=list(map(_without_nothing, labelled)),
        everyday=list(tagger.tag(collection.everyday())),
        gold=[
            *map(_without_nothing, (*_excerpts(corrected), *annotated)),
            *_hard(swapped, tagger, generator),
            *drills,
        ],
        names=names.read(folder),
        symbols=short_forms,
        words=_PLAIN_WORDS,
        seed=seed,
    )
