"""Derives the bundled tables of diseases, chemicals, species and cell lines.

python -m experiments.vocabularies.standard [--kinds=disease,chemical,species,cell]

Where the sources disagree on a name, names.tsv comes first, then the vocabulary's own names, and
then everything else: other vocabularies, and the corpora, which are older than the tables.
Afterwards, fit the weights again with experiments.linking_odds.
"""

import collections
import re
from collections.abc import Iterable

from absl import flags

from experiments import running
from experiments.vocabularies import concepts as readers
from experiments.vocabularies import sources
from gram_cnn import Document
from gram_cnn.core import concept_ids
from gram_cnn.linking import standard
from gram_cnn.linking.concept import OFFICIAL, Concept, Source, kind_of
from gram_cnn.linking.link import NO_CONCEPT
from gram_cnn.linking.lookup import BUNDLED, Lookup
from gram_cnn.linking.matching.index import Index
from gram_cnn.linking.matching.usage import Usage, Use, uses_in
from gram_cnn.linking.names import keys_of, plain, share_a_stem, squeezed, words_in

_KINDS = flags.DEFINE_list("kinds", list(standard.KINDS), "The tables to derive.")

_EVERYDAY_USES = 8  # The documents that a name in names.tsv counts as.
_LONGEST_ACRONYM = 4  # Letters. No vocabulary owns so short a name.
# Techniques and tests, behaviour, normal processes and health care are no diseases.
_NOT_DISEASE_TREES = ("E", "F", "G", "N")
# A corpus on side effects gives any psychosis the concept "Psychoses, Substance-Induced".
_CONCEPT_WITH_CAUSE = re.compile(r"Induced|Secondary|Postoperative|^Drug Hypersensitivity")
_NAME_WITH_CAUSE = re.compile(r"(?i)induc|secondary|operati|surg|drug|toxic")
_VAGUE_WORDS = set(
    words_in("diseases disorders syndrome dysfunction injuries abnormalities degeneration")
)
# Cognitive Dysfunction and Sleepiness took over most names from two broader headings.
_SUCCESSORS = {"D003072": "D060825", "D006970": "D000077260"}
_STEM = 5  # Letters.


def annotations(files: tuple[str, ...] = sources.TRAINING) -> list[Document]:
    """Returns annotated documents, with today's headings for those that the corpora predate."""
    documents = sources.training_documents(files)
    for mention in (mention for document in documents for mention in document.entities):
        given = concept_ids.canonical(mention.concept_id or "")
        mention.concept_id = _SUCCESSORS.get(given, mention.concept_id)
    return documents


def _read_concepts(kind: str, documents: list[Document]) -> list[Concept]:
    annotated: readers.Annotated = {}
    for mention in (m for d in documents for m in d.entities if kind_of(m.type) == kind):
        for part in concept_ids.split(mention.concept_id):
            annotated.setdefault(part, collections.Counter())[mention.text] += 1
    if kind == "cell":
        return readers.cell_lines()
    if kind == "species":
        return readers.species(annotated)
    labelled = annotations(sources.MODEL_LABELLED)
    also = set(sources.everyday_names(kind))
    also.update(
        part for d in labelled for m in d.entities for part in concept_ids.split(m.concept_id)
    )
    is_disease = kind == "disease"
    concepts = readers.diseases(also) if is_disease else readers.chemicals(annotated, also)
    _add_labelled_names(concepts, labelled, kind)
    return concepts


def _add_labelled_names(concepts: list[Concept], documents: list[Document], kind: str) -> None:
    """Adds the names that PubTator Central gave each concept, and in how many papers it did."""
    names: dict[str, dict[str, None]] = collections.defaultdict(dict)
    papers: collections.Counter[str] = collections.Counter()
    for document in documents:
        labelled = set()
        for mention in document.entities:
            ids = concept_ids.split(mention.concept_id)
            is_long = len(mention.text) > _LONGEST_ACRONYM  # It takes PBS for lead.
            if kind_of(mention.type) == kind and is_long and len(ids) == 1:
                names[ids[0]][plain(mention.text)] = None
                labelled.add(ids[0])
        papers.update(labelled)
    for concept in concepts:
        code = concept_ids.canonical(concept.id)
        trusted = [name for name in names[code] if kind != "disease" or _restates(name, concept)]
        readers.add_names(concept, Source.LABELLED, trusted)
        concept.traits = concept.traits._replace(papers=papers[code] if trusted else 0)


def _restates(name: str, concept: Concept) -> bool:
    """Whether a name has every telling word of one of a concept's own names, in some form."""
    stems = {word[:_STEM] for word in words_in(name)}
    for own in (concept.name, *concept.synonyms):
        telling = {word[:_STEM] for word in words_in(plain(own)) if word not in _VAGUE_WORDS}
        if telling and telling <= stems:
            return True
    return False


def _not_diseases(concepts: list[Concept]) -> list[str]:
    """Returns the names of MeSH's other headings, such as Platelet Aggregation."""
    ids = {concept.id for concept in concepts}
    taken = {key for c in concepts for n in (c.name, *c.synonyms) for key in keys_of(plain(n))}
    return [
        name
        for heading in sources.descriptors()
        if heading.under(*_NOT_DISEASE_TREES) and f"MESH:{heading.id}" not in ids
        for name in (heading.name, *(each for each in heading.synonyms if ", " not in each))
        if len(name) > _LONGEST_ACRONYM and taken.isdisjoint(keys_of(plain(name)))
    ]


def _add_everyday_names(concepts: list[Concept], kind: str) -> None:
    """Makes each name in names.tsv a synonym of its concept, and of no other."""
    everyday = sources.everyday_names(kind)
    keys = {squeezed(plain(name)) for names in everyday.values() for name in names}
    for concept in concepts:
        concept.synonyms = tuple(n for n in concept.synonyms if squeezed(plain(n)) not in keys)
        concept.synonyms += tuple(everyday.pop(concept.name, ()))
    if everyday:
        raise ValueError(f"names.tsv names unknown concepts: {', '.join(everyday)}.")


class Owners:
    """Says whether the vocabulary lets a concept have a name."""

    def __init__(self, names: Iterable[Use], kind: str) -> None:
        """Takes the vocabulary's own names, each with its concept's id."""
        self._by_letters = collections.defaultdict(set)
        self._by_words = collections.defaultdict(set)
        for name, concept_id in names:
            letters, words = keys_of(name)
            self._by_letters[letters].add(concept_id)
            self._by_words[words].add(concept_id)
        everyday = sources.everyday_names(kind).values()
        self._settled = {squeezed(plain(name)) for names in everyday for name in names}

    def allow(self, name: str, concept_id: str) -> bool:
        """Whether no other concept owns the name."""
        letters, words = keys_of(name)
        if len(letters) <= _LONGEST_ACRONYM and letters not in self._settled:
            return True
        owners = self._by_letters.get(letters) or self._by_words.get(words)
        return not owners or concept_id in owners


def _index(kind: str, documents: list[Document]) -> Index:
    concepts = _read_concepts(kind, documents)
    barred = _not_diseases(concepts) if kind == "disease" else []
    concepts.append(Concept(NO_CONCEPT, NO_CONCEPT, tuple(barred)))
    _add_everyday_names(concepts, kind)
    owners = Owners(((plain(n), c.id) for c in concepts for n in (c.name, *c.synonyms)), kind)
    for concept in concepts:
        for names in concept.looser.values():
            names[:] = [name for name in names if owners.allow(plain(name), concept.id)]
    return Index.of(concepts, kind)


def is_current(use: Use, index: Index, kind: str) -> bool:
    """Whether today's vocabulary lets stand the concept that a corpus gave a name."""
    name, concept_id = use
    letters, words = keys_of(name)
    entry = index.entry(concept_id)
    if entry and _CONCEPT_WITH_CAUSE.search(entry.name) and not _NAME_WITH_CAUSE.search(name):
        return False
    if " and " in name and not index.named(letters):
        return False  # It is linked by its parts.
    if kind == "cell" or (kind == "species" and " " not in name):
        return True  # By "Drosophila" or "yeast", papers mean one species.
    is_one_chemical = kind == "chemical" and name.isalpha()  # "Alcohol" is not Alcohols.
    for names in (index.named(letters), [] if is_one_chemical else index.worded(words)):
        if owners := {each.concept_id for each in names if each.source in OFFICIAL}:
            return len(letters) <= _LONGEST_ACRONYM or concept_id in owners
    return True


def _is_doubtful(use: Use, index: Index) -> bool:
    """Whether a disease is obscure or unlike the name, so the use may hold in one paper only."""
    name, concept_id = use
    entry = index.entry(concept_id)
    assert entry is not None
    is_unlike = not share_a_stem(name, entry.name)
    is_phrase = len(name) > _LONGEST_ACRONYM and not name.isupper()
    return is_phrase and (entry.traits.minor or (is_unlike and "Neoplasms" not in entry.name))


def uses_by_document(documents: list[Document], index: Index, kind: str) -> dict[str, set[Use]]:
    """Returns the uses that stand in each abstract, which several corpora may hold."""
    uses: dict[str, set[Use]] = collections.defaultdict(set)
    for document in documents:
        found = uses_in(document, index, kind)
        uses[document.id] |= {use for use in found if is_current(use, index, kind)}
    if kind != "disease":
        return uses
    counts = collections.Counter(use for found in uses.values() for use in found)
    lone = {use for use, count in counts.items() if count == 1 and _is_doubtful(use, index)}
    return {document_id: found - lone for document_id, found in uses.items()}


def _usage(kind: str, documents: list[Document], index: Index) -> Usage:
    everyday = {plain(name) for names in sources.everyday_names(kind).values() for name in names}
    settled = set(map(squeezed, everyday))
    usage = Usage()
    for uses in uses_by_document(documents, index, kind).values():
        usage.add(use for use in uses if squeezed(use[0]) not in settled)
    everyday_uses = [
        (name, owner.concept_id)
        for name in everyday
        for owner in index.named(squeezed(name))
        if owner.source in OFFICIAL and owner.concept_id != NO_CONCEPT
    ]
    for _ in range(_EVERYDAY_USES):
        usage.add(everyday_uses)
    return usage


def main(_: list[str]) -> None:
    """Writes an index and a usage for each kind."""
    documents = annotations()
    BUNDLED.mkdir(exist_ok=True)
    for kind in _KINDS.value:
        index = _index(kind, documents)
        index.table.save(BUNDLED / f"{kind}.tsv.zst")
        Lookup.of(_usage(kind, documents, index).rows()).save(BUNDLED / f"{kind}_usage.tsv.zst")
        print(f"{kind}: {(BUNDLED / f'{kind}.tsv.zst').stat().st_size / 1e6:.1f} MB", flush=True)


if __name__ == "__main__":
    running.start(main)
