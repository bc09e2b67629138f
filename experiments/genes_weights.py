"""Fits the weights of the evidence for a gene and for an organism, and cross-validates them.

python -m experiments.genes_weights [--data=FOLDER]

Both are multinomial logits, fitted on the training sets of NLM-Gene and BioRED. Each abstract is
linked with the counts of the other four fifths. The development articles teach the organism of a
long text: all of their genes are taken to be of the organism that the authors gave.
"""

import collections
import dataclasses
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse

from experiments import genes, running
from experiments.vocabularies import sources
from experiments.vocabularies.genes import CORPORA, genes_only
from gram_cnn import Document, linking
from gram_cnn.core import concept_ids
from gram_cnn.linking.expansion import long_forms
from gram_cnn.linking.genes import GeneLinker, weights
from gram_cnn.linking.genes.candidates import candidates, is_family
from gram_cnn.linking.genes.choice import Chooser
from gram_cnn.linking.genes.linker import wording_of
from gram_cnn.linking.genes.organisms import Setting, find_organism
from gram_cnn.linking.genes.table import USED, GeneTable
from gram_cnn.linking.genes.weights import Features
from gram_cnn.linking.link import Context
from gram_cnn.linking.lookup import Lookup

_FOLDS = 5
_PENALTY = 0.5  # On the squares of the weights.
_ARTICLE = 30  # An article weighs as much as this many names in abstracts.
# Added to the fitted weights.
_ADJUSTMENTS = {
    # The names in gene_names.tsv are there because the other sources mislead.
    "everyday": 2.0,
    # Where a paper says little of its organism, readers expect the human more than annotators do.
    "few are named": 1.8,
    # The corpora have hardly a paper on a germ, a fungus or a herb. Such an organism may have a
    # gene with a human gene's name, unless only vertebrates have that gene.
    "mean human name in other": 3.0,
    "gene of a host": -6.0,
    "mean gene of a host": -6.0,
}
# A name that one organism's table lacks must not send that one mention to another organism.
_ONLY_FOR_DOCUMENTS = {"known name": 0.0}


class Example(NamedTuple):
    """The options for a mention, and which of them are right."""

    options: list[Features]
    right: list[bool]
    weight: float


class _WithoutUses(Lookup):
    """The bundled table, without the counts of the corpora."""

    def __init__(self, whole: Lookup) -> None:
        self._whole = whole

    def get(self, key: str) -> list[list[str]]:
        return [row for row in self._whole.get(key) if USED not in row[2:3]]


def fold_of(document: Document) -> int:
    """Returns an abstract's fold, which is the same in every corpus."""
    return int(document.id) % _FOLDS


def fold_linkers() -> list[GeneLinker]:
    """Returns, for each fold, a linker that has not counted its abstracts."""
    corpora = {d.id: d for d in sources.training_documents(CORPORA)}.values()
    linkers = [GeneLinker() for _ in range(_FOLDS)]
    whole = linkers[0].table
    for fold, linker in enumerate(linkers):
        uses = whole.usage_rows(genes_only(d for d in corpora if fold_of(d) != fold))
        linker.table = GeneTable([_WithoutUses(whole.lookups[0]), Lookup.of(uses)])
        linker.choose = Chooser(linker.table).choose
    return linkers


def _gene_examples(linker: GeneLinker, truth: Document, context: Context) -> Iterator[Example]:
    """Yields the candidates for each name in its annotated organism. The last option is none."""
    for text, given in sorted({(m.text, m.concept_id or "") for m in genes.genes_in(truth)}):
        if organism := find_organism(genes.taxon_of(given, linker.table) or ""):
            found = candidates(linker.table, *wording_of(text, context), organism)
            if found and not is_family(found):
                right = [gene.id in concept_ids.split(given) for gene in found]
                yield Example([*found.values(), {}], [*right, not any(right)], 1)


def _organism_examples(
    linker: GeneLinker, context: Context, taxa: list[str | None]
) -> Iterator[Example]:
    """Yields the organisms for each gene mention. A taxon of None is any that has no table."""
    setting = Setting(context.document)
    mentions = genes.genes_in(context.document)
    uses = collections.Counter(mention.text for mention in mentions)
    wordings = {name: wording_of(name, context) for name, _ in map(setting.stated, mentions)}
    evidence = linker.evidence_in_words(setting)
    for organism, features in evidence.items():
        features |= linker.evidence_in_names(wordings.values(), organism)
    for mention, taxon in zip(mentions, taxa, strict=True):
        name, stated = setting.stated(mention)
        choices = [linker.choose(wordings[name], organism) for organism in evidence]
        right = [o.taxon == taxon if taxon else not linker.table.has(o.taxon) for o in evidence]
        if any(right) and not stated and not any(choice.is_family for choice in choices):
            near = setting.in_sentence(mention)
            options = [
                {**features, **choice.fit, **_ONLY_FOR_DOCUMENTS, "in sentence": organism in near}
                for (organism, features), choice in zip(evidence.items(), choices, strict=True)
            ]
            yield Example(options, right, uses[mention.text] ** -0.5)


def _fit(examples: list[Example]) -> Features:
    """Returns the weights under which the right options are likeliest."""
    options = [option for example in examples for option in example.options]
    names = sorted({name for option in options for name in option})
    features = sparse.csr_array([[float(each.get(name, 0)) for name in names] for each in options])
    owner = np.repeat(np.arange(len(examples)), [len(example.options) for example in examples])
    right = np.concatenate([example.right for example in examples])
    weight = np.array([example.weight for example in examples])

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(np.clip(features @ values, -60, 60))
        total, total_right = np.bincount(owner, odds), np.bincount(owner, odds * right)
        excess = weight[owner] * odds * (1 / total[owner] - right / total_right[owner])
        cost = weight @ np.log(total / total_right) + _PENALTY * values @ values
        return cost, features.T @ excess + 2 * _PENALTY * values

    best = optimize.minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B")
    return dict(zip(names, np.round(best.x, 2).tolist(), strict=True))


def _context(document: Document) -> Context:
    return Context(document, long_forms(document))


def link_genes(linker: GeneLinker, document: Document) -> Document:
    """Returns a document's genes, linked."""
    mentions = genes.genes_in(document)
    linked = [
        dataclasses.replace(mention, concept_id=link.id, concept_score=link.score)
        if link and link.likely
        else mention
        for mention, link in zip(mentions, linker.link(mentions, _context(document)), strict=True)
    ]
    return dataclasses.replace(document, entities=linked)


def with_species(name: str) -> list[Document]:
    """Returns a tagged corpus with its species linked."""
    return list(linking.load(linking.STANDARD, types=["Species"]).link(genes.tagged(name)))


def main(_: list[str]) -> None:
    """Writes the weights, and prints the development figures."""
    linkers, whole = fold_linkers(), GeneLinker()
    articles = with_species("articles-development")
    corpora = {
        name: (genes.gold(f"{name}-development"), with_species(f"{name}-development"))
        for name in ("nlm-gene", "biored")
    }
    abstracts = [
        (linkers[fold_of(truth)], truth, _context(genes.with_gold_genes(truth, found)))
        for corpus in corpora.values()
        for truth, found in zip(*corpus, strict=True)
    ]
    fitted = weights.weights()
    fitted.clear()
    fitted |= _fit([example for each in abstracts for example in _gene_examples(*each)])

    examples: list[Example] = []
    for linker, truth, context in abstracts:
        taxa = [genes.taxon_of(m.concept_id, linker.table) for m in genes.genes_in(truth)]
        examples += _organism_examples(linker, context, taxa)
    for article in articles:
        taxa = [article.id.partition("/")[0]] * len(genes.genes_in(article))
        found = list(_organism_examples(whole, _context(article), taxa))
        total = sum(example.weight for example in found)
        examples += [each._replace(weight=each.weight * _ARTICLE / total) for each in found]
    fitted |= _fit(examples)
    for name, change in _ADJUSTMENTS.items():
        fitted[name] = round(fitted.get(name, 0) + change, 2)
    weights.PATH.write_text("".join(f"{name}\t{value}\n" for name, value in fitted.items()))

    linked = [link_genes(whole, article) for article in articles]
    running.print_table(genes.ARTICLES_HEADER, genes.score_articles(linked, whole.table))
    for name, (truths, documents) in corpora.items():
        linked = [link_genes(linkers[fold_of(each)], each) for each in documents]
        running.print_table(genes.RAW_TEXT_HEADER, genes.score_raw_text(truths, linked, name))
        given = map(genes.with_gold_genes, truths, documents)
        linked = [link_genes(linkers[fold_of(each)], each) for each in given]
        rows = genes.score_gold_mentions(truths, linked, whole.table)
        running.print_table(genes.GOLD_HEADER, rows)


if __name__ == "__main__":
    running.start(main)
