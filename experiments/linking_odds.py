"""Fits the weights that turn the linker's evidence into probabilities, and writes odds.tsv.

python -m experiments.linking_odds

Only training sets are read. A document's evidence comes from the synonyms and counts of the other
nine tenths of the documents, so it is as new to the linker as a user's would be.
"""

import collections
import dataclasses
import math
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse

from experiments import running
from experiments.vocabularies import sources
from experiments.vocabularies.standard import annotations, is_current, uses_by_document
from gram_cnn.core import concept_ids
from gram_cnn.core.document import Document
from gram_cnn.linking import standard
from gram_cnn.linking.concept import Concept, kind_of
from gram_cnn.linking.expansion import expand, long_forms
from gram_cnn.linking.link import NO_CONCEPT
from gram_cnn.linking.matching import evidence
from gram_cnn.linking.matching.candidates import Finder
from gram_cnn.linking.matching.index import Index
from gram_cnn.linking.matching.usage import Usage, Use, uses_in
from gram_cnn.linking.names import plain
from gram_cnn.linking.vocabulary import read_vocabulary

Weights = dict[str, float]

_FOLDS = 10
_PENALTY = 1.0  # Of the squared distance from the weights that all models share.


class Case(NamedTuple):
    """A choice to learn from. Every option is `right` or not, and none may be.

    Attributes:
        document: Any number that the cases of one document share.
    """

    document: int
    name: str
    options: dict[str, evidence.Features]
    right: set[str]
    weight: float


def _cases(
    documents: Iterable[Document], index: Index, usage: Usage, kind: str, *, dated: bool = False
) -> Iterator[Case]:
    """Yields a case for each distinct mention of a document that has candidates.

    Args:
        dated: Whether the corpora are older than the vocabulary, which then overrules them.
    """
    finder = Finder(index, usage, kind)
    for document in documents:
        longs = long_forms(document)
        mentions = [m for m in document.entities if kind_of(m.type) == kind and m.concept_id]
        for (text, gold), count in collections.Counter(
            (m.text, m.concept_id) for m in mentions
        ).items():
            entries = [index.entry(part) for part in concept_ids.split(gold)]
            if None in entries and kind in ("gene", "disease"):
                continue  # Another species' gene, or an OMIM entry: the tables cannot judge it.
            targets = {entry.id for entry in entries if entry}
            name = expand(text, longs)
            if dated and not all(is_current((plain(name), each), index, kind) for each in targets):
                continue
            found = finder.find(text, name)
            if found and NO_CONCEPT not in found:
                options = evidence.describe(found, name, usage)
                right = {each for each in options if targets.issuperset(each.split("|"))}
                yield Case(id(document), name.lower(), options, right, math.sqrt(count))


def _fold_of(document_id: str) -> int:
    """Gives an abstract the same fold in every corpus."""
    return zlib.crc32(document_id.encode()) % _FOLDS


def _cross_cases(
    documents: Sequence[Document],
    uses: Mapping[str, set[Use]],
    index: Index,
    kind: str,
    *,
    dated: bool,
) -> Iterator[Case]:
    """Yields each fold's cases, as the uses of the documents outside it make them."""
    for fold in range(_FOLDS):
        usage = Usage()
        for document_id, of_one_document in uses.items():
            if _fold_of(document_id) != fold:
                usage.add(of_one_document)
        inside = [document for document in documents if _fold_of(document.id) == fold]
        yield from _cases(inside, index, usage, kind, dated=dated)


def _standard_cases(kind: str, annotated: list[Document]) -> list[Case]:
    documents = [d for d in annotated if any(kind_of(m.type) == kind for m in d.entities)]
    index = standard.index(kind)
    uses = uses_by_document(documents, index, kind)
    return list(_cross_cases(documents, uses, index, kind, dated=True))


def _own_cases(concepts: list[Concept], kind: str, *corpora: str) -> list[Case]:
    """Returns the cases for a vocabulary such as a user might bring, without a corpus and with."""
    index = Index.of(concepts, kind)
    documents = sources.training_documents(
        tuple(n for n in sources.TRAINING if n.startswith(corpora))
    )
    uses = {document.id: uses_in(document, index, kind) for document in documents}
    alone = [
        case._replace(document=-case.document) for case in _cases(documents, index, Usage(), kind)
    ]
    return [*alone, *_cross_cases(documents, uses, index, kind, dated=False)]


def _all_cases() -> dict[str, list[Case]]:
    annotated = annotations()
    cases = {kind: _standard_cases(kind, annotated) for kind in standard.KINDS}
    medic, _ = read_vocabulary(sources.path("medic/medic_06Jul2012.txt"))
    cases["own"] = _own_cases(medic, "disease", "ncbi-disease")
    drugs = [Concept(h.id, h.name, h.synonyms) for h in sources.descriptors() if h.under("D")]
    cases["own chemical"] = _own_cases(drugs, "chemical", "bc5cdr")
    hgnc, _ = read_vocabulary(sources.path("vocabularies/hgnc_entries.tsv"))
    ncbi_id = {row[0]: row[5] for row in sources.table("hgnc_entries.tsv")}
    genes = [dataclasses.replace(gene, id=ncbi_id[gene.id]) for gene in hgnc if ncbi_id[gene.id]]
    cases["own symbol"] = _own_cases(genes, "gene", "gnormplus", "biored")
    return cases


def _fit(cases: Sequence[Case], prior: Weights) -> Weights:
    """Maximises the likelihood of each case's right options, or else of none of its options."""
    columns = {name: number for number, name in enumerate(prior)}
    cells, right = [], []
    owners: list[int] = []
    for number, case in enumerate(cases):
        options = [(features, target in case.right) for target, features in case.options.items()]
        for features, is_right in [*options, ({}, not case.right)]:
            cells += [
                (float(value), len(owners), columns.setdefault(name, len(columns)))
                for name, value in features.items()
                if value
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

    best = optimize.minimize(loss, centre, jac=True, method="L-BFGS-B", tol=1e-6)
    return dict(zip(columns, best.x.tolist(), strict=True))


def _likeliest(case: Case, weights: Weights) -> str | None:
    """Returns the option that has more than half of the probability, if one has."""
    odds = {
        target: math.exp(sum(weights.get(name, 0) * value for name, value in features.items()))
        for target, features in case.options.items()
    }
    best = max(odds, key=odds.__getitem__)
    return best if 2 * odds[best] > 1 + sum(odds.values()) else None


def _mark_named_elsewhere(cases: Sequence[Case]) -> None:
    """Marks the concepts that, by a first fit, a document names in another way too."""
    weights = _fit(cases, {})
    names_of = collections.defaultdict(set)
    for case in cases:
        names_of[case.document, _likeliest(case, weights)].add(case.name)
    for case in cases:
        for target, features in case.options.items():
            if names_of[case.document, target] - {case.name}:
                features[evidence.NAMED_ELSEWHERE] = 1


def _outcomes(cases: Sequence[Case], weights: Weights) -> list[str]:
    """Returns the percent of cases whose likeliest option is right, and is wrong."""
    chosen = [(_likeliest(case, weights), case) for case in cases]
    made = [target in case.right for target, case in chosen if target]
    return [f"{100 * made.count(is_right) / len(cases):.1f}" for is_right in (True, False)]


def main(_: list[str]) -> None:
    """Rewrites odds.tsv."""
    cases = _all_cases()
    for each in cases.values():
        _mark_named_elsewhere(each)
    # A model with few cases of some kind leans on what the others show.
    shared = _fit([case for each in cases.values() for case in each], {})
    fitted = {model: _fit(each, shared) for model, each in cases.items()}
    rows = [[name, *(f"{each[name]:.2f}" for each in fitted.values())] for name in sorted(shared)]
    lines = ["\t".join(row) + "\n" for row in [["feature", *fitted], *rows]]
    evidence.WEIGHTS.write_text("".join(lines), "utf-8")
    outcomes = [
        [model, len(cases[model]), *_outcomes(cases[model], fitted[model])] for model in cases
    ]
    running.print_table(["Model", "Cases", "Right", "Wrong"], outcomes)


if __name__ == "__main__":
    running.start(main)
