"""Fits the weights that turn the linker's evidence into probabilities, and writes odds.tsv.

python -m experiments.linking_odds

Only training sets are read. A document's evidence comes from the synonyms and counts of the other
nine tenths of the documents, so it is as new to the linker as a user's would be.
"""

import collections
import dataclasses
import math
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse

from experiments import download, running
from gram_cnn.core import concept_ids
from gram_cnn.core.document import Document, Mention
from gram_cnn.linking import odds, organisms, standard
from gram_cnn.linking.concept import Concept, kind_of
from gram_cnn.linking.evidence import Evidence, Features
from gram_cnn.linking.expansion import expand, long_forms
from gram_cnn.linking.index import Index
from gram_cnn.linking.names import plain, squeezed
from gram_cnn.linking.standard import tables
from gram_cnn.linking.usage import Usage, Use, target_of, uses_in
from gram_cnn.linking.vocabulary import read_vocabulary

_OWN = ("own", "own chemical", "own symbol")
Weights = dict[str, float]

_FOLDS = 10
_PENALTY = 1.0  # Of the squared distance from the weights that all models share.


class Case(NamedTuple):
    """A choice to learn from. Every option is `right` or not, and none may be."""

    document: int
    name: str
    options: dict[str, Features]
    right: set[str]
    weight: float


def fold_of(document: Document) -> int:
    """Gives an abstract the same fold in every corpus."""
    return zlib.crc32(document.id.encode()) % _FOLDS


def held_out(documents: Sequence[Document], index: Index, kind: str | None) -> Iterator[Usage]:
    """Yields, for each fold, the usage of the documents outside it."""
    uses: dict[tuple[int, str], list[Use]] = collections.defaultdict(list)
    for document in documents:
        uses[fold_of(document), document.id] += uses_in(document, index, kind)
    for fold in range(_FOLDS):
        usage = Usage()
        for (other, _), of_one_document in uses.items():
            if other != fold:
                usage.add(of_one_document)
        yield usage


def _cases(
    documents: Iterable[Document], evidence: Evidence, index: Index, kind: str
) -> Iterator[Case]:
    for document in documents:
        longs = long_forms(document)
        mentions = [m for m in document.entities if kind_of(m.type) == kind and m.concept_id]
        for (text, gold), count in collections.Counter(
            (m.text, m.concept_id) for m in mentions
        ).items():
            parts = concept_ids.split(gold)
            targets = {target_of(part, index) for part in parts}
            if None in targets and kind in ("gene", "disease"):
                continue  # Another species' gene, or an OMIM entry: the tables cannot judge it.
            expanded = expand(text, longs)
            found = evidence.gather(text, expanded, kind) or {}
            options = {target: candidate.features for target, candidate in found.items()}
            right = {target for target in options if targets.issuperset(target.split("|"))}
            if options:
                yield Case(id(document), expanded.lower(), options, right, math.sqrt(count))


def _cross_cases(documents: Sequence[Document], index: Index, kind: str) -> Iterator[Case]:
    for fold, usage in enumerate(held_out(documents, index, kind)):
        inside = [document for document in documents if fold_of(document) == fold]
        yield from _cases(inside, Evidence(index, usage), index, kind)


def _fit(cases: Sequence[Case], prior: Weights, *, or_none: bool = True) -> Weights:
    """Maximises the likelihood of each case's right options, or else of none of its options."""
    columns = {name: number for number, name in enumerate(prior)}
    cells, right = [], []
    owners: list[int] = []
    for number, case in enumerate(cases):
        options = [(features, target in case.right) for target, features in case.options.items()]
        for features, is_right in options + [({}, not case.right)] * or_none:
            cells += [
                (float(value), len(owners), columns.setdefault(name, len(columns)))
                for name, value in features.items()
            ]
            owners.append(number)
            right.append(is_right)
    values, *places = map(np.array, zip(*cells, strict=True))
    matrix = sparse.csr_array((values, tuple(places)), shape=(len(owners), len(columns)))
    owner, is_gold = np.array(owners), np.array(right)
    weight = np.array([case.weight for case in cases])
    centre = np.array([prior.get(name, 0.0) for name in columns])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        each = np.exp(np.clip(matrix @ weights, -60, 60))
        total, gold = np.bincount(owner, each), np.bincount(owner, each * is_gold)
        slope = weight[owner] * each * (1 / total[owner] - is_gold / gold[owner])
        value = weight @ np.log(total / gold) + _PENALTY * np.sum((weights - centre) ** 2)
        return value, matrix.T @ slope + 2 * _PENALTY * (weights - centre)

    best = optimize.minimize(loss, centre, jac=True, method="L-BFGS-B", tol=1e-7)
    return dict(zip(columns, best.x.tolist(), strict=True))


def _mark_named(cases: Sequence[Case]) -> None:
    """Marks the concepts that, by a first fit, a document names in another way too."""
    weights = _fit(cases, {})
    namers = collections.defaultdict(set)
    for case in cases:
        each = {
            target: math.exp(sum(weights[name] * value for name, value in features.items()))
            for target, features in case.options.items()
        }
        best = max(each, key=each.__getitem__)
        if 2 * each[best] > 1 + sum(each.values()):
            namers[case.document, best].add(case.name)
    for case in cases:
        for target, features in case.options.items():
            if namers[case.document, target] - {case.name}:
                features[odds.NAMED] = 1


def _species_of(
    mention: Mention, document: Document, index: Index, named: set[str]
) -> tuple[organisms.Cues, frozenset[str]]:
    """Returns a gold gene's cues, and the species that it can be of."""
    given = concept_ids.split(mention.concept_id)
    found = index.find(given[0])
    forms = index.forms(found[0]) if found else {}
    species = {name for name, (id, _) in forms.items() if concept_ids.canonical(id) in given}
    if not found:
        species = named or set(organisms.SPECIES) - {"human"}
        entries = index.named(key := squeezed(plain(mention.text)), key)
        symbols = [entry for entry in entries if entry.source in ("name", "rodent symbol")]
        forms = index.forms(symbols[0].concept) if symbols else {}
    cues = organisms.in_name(mention.text, forms) + organisms.beside(document.text, mention)
    return cues, frozenset(species)


def _fit_species(documents: Sequence[Document], index: Index) -> dict[str, dict[str, float]]:
    cases = []
    for document in documents:
        named = set(organisms.count(document.text)) - {"human"}
        setting = organisms.in_document(document)
        counts = collections.Counter(
            _species_of(mention, document, index, named)
            for mention in document.entities
            if kind_of(mention.type) == "gene" and concept_ids.split(mention.concept_id)
        )
        for (cues, right), count in counts.items():
            features = setting | dict.fromkeys(cues, 1.0)
            options = {
                species: {f"gene of {species}\t{name}": value for name, value in features.items()}
                for species in organisms.SPECIES
            }
            cases.append(Case(id(document), "", options, set(right), math.sqrt(count)))
    models: dict[str, dict[str, float]] = collections.defaultdict(dict)
    for name, weight in _fit(cases, {}, or_none=False).items():
        model, feature = name.split("\t")
        models[model][feature] = weight
    return models


def _own_vocabulary(model: str) -> tuple[list[Concept], str, tuple[str, ...]]:
    """Returns a vocabulary such as a user might bring, its kind, and the corpora that use it."""
    if model == "own":
        medic, _ = read_vocabulary(download.fetch("medic") / "medic_06Jul2012.txt")
        return medic, "disease", ("ncbi-disease",)
    files = standard.table_files()
    if model == "own chemical":
        concepts = tables.chemicals(files, {})
        short = [dataclasses.replace(c, traits={}) for c in concepts if not c.traits]
        return short, "chemical", ("bc5cdr",)
    genes, _ = read_vocabulary(files["hgnc"])
    numbers = {row[0]: row[5] for row in tables.rows(files["hgnc"], 6)}
    numbered = [dataclasses.replace(g, id=numbers[g.id]) for g in genes if numbers[g.id]]
    return numbered, "gene", ("gnormplus", "biored")


def _own_cases(model: str, corpora: dict[str, list[Document]]) -> list[Case]:
    concepts, kind, folders = _own_vocabulary(model)
    index = Index.create(concepts, None, kind)
    documents = [d for name, each in corpora.items() if name.startswith(folders) for d in each]
    alone = list(_cases(documents, Evidence(index, Usage()), index, kind))
    alone = [case._replace(document=-case.document) for case in alone]
    return [*alone, *_cross_cases(documents, index, kind)]


def main(_: list[str]) -> None:
    """Rewrites odds.tsv."""
    corpora = standard.training_documents()
    documents = [document for each in corpora.values() for document in each]
    indexes = {kind: index for kind, (index, _) in standard.load().items()}
    cases = {kind: list(_cross_cases(documents, index, kind)) for kind, index in indexes.items()}
    cases |= {model: _own_cases(model, corpora) for model in _OWN}
    for each in cases.values():
        _mark_named(each)
    # A model with few cases of some kind leans on what the others show.
    shared = _fit([case for each in cases.values() for case in each], {})
    fitted = {odds.SHARED: shared}
    for model, each in cases.items():
        fitted[model] = {name: weight - shared[name] for name, weight in _fit(each, shared).items()}
    fitted |= _fit_species(documents, indexes["gene"])
    rows = [
        f"{model}\t{name}\t{weight:.2f}"
        for model, each in fitted.items()
        for name, weight in each.items()
        if round(weight, 2)
    ]
    odds.WEIGHTS.write_text("\n".join(["model\tfeature\tweight", *sorted(rows), ""]), "utf-8")


if __name__ == "__main__":
    running.start(main)
