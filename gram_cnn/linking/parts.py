"""Reads the vocabularies that a user names, as one linker for each kind of concept in each."""

import collections
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from gram_cnn.core.document import Document
from gram_cnn.core.errors import UsageError, option
from gram_cnn.linking import standard
from gram_cnn.linking.concept import kind_of
from gram_cnn.linking.genes import GeneLinker, is_gene_info
from gram_cnn.linking.link import NO_CONCEPT, KindLinker
from gram_cnn.linking.matching.choice import Matcher
from gram_cnn.linking.matching.index import Index
from gram_cnn.linking.matching.usage import Usage, uses_in
from gram_cnn.linking.peptides import PeptideLinker
from gram_cnn.linking.variants import VariantLinker
from gram_cnn.linking.vocabulary import read_vocabulary


class Part(NamedTuple):
    """A linker for the concepts of one kind in one vocabulary.

    Attributes:
        type: The type of mention that the user kept the vocabulary to, if any.
        own: The index and usage of a user's vocabulary, which may serve other kinds too.
    """

    linker: KindLinker
    kind: str | None
    type: str
    own: tuple[Index, Usage] | None = None


def read(
    vocabularies: Sequence[tuple[str | None, str]], organism: str | None, corpus: list[Document]
) -> Iterator[Part]:
    """Yields the parts of the user's own vocabularies first, as those may be refused.

    Args:
        vocabularies: The path of each, or None for the standard ones, and the type it is kept to.
        corpus: Documents whose mentions become synonyms of their concepts.
    """
    gene_info = []
    for path, type_name in vocabularies:
        if path is not None and is_gene_info(Path(path)):
            gene_info.append(Path(path))
        elif path is not None:
            yield from _own_parts(path, type_name, corpus)

    standard_types = [type_name for path, type_name in vocabularies if path is None]
    if not (standard_types or gene_info):
        if organism is not None:
            raise UsageError(f"{option('organism')} needs {option('link', 'standard')}.")
        return
    genes = GeneLinker(organism, gene_info, corpus, bundled=bool(standard_types))
    if not standard_types:
        yield Part(genes, "gene", "")
        return
    linkers: dict[str, KindLinker] = {"gene": genes, "variant": VariantLinker()}
    for kind in standard.KINDS:
        index = standard.index(kind)
        usage = _with_uses(standard.usage(kind), corpus, index, kind)
        linkers[kind] = Matcher(index, usage, kind, standard=True)
    linkers["chemical"] = PeptideLinker(linkers["chemical"], genes)
    for type_name in standard_types:
        yield from (Part(linker, kind, type_name) for kind, linker in linkers.items())
    print(standard.CREDIT, file=sys.stderr)


def _own_parts(path: str, type_name: str, corpus: list[Document]) -> Iterator[Part]:
    concepts, note = read_vocabulary(path)
    by_kind = collections.defaultdict(list)
    for concept in concepts:
        by_kind[kind_of(type_name) if type_name else concept.kind()].append(concept)
    kinds = type_name or ", ".join(kind or "any type" for kind in by_kind)
    count = sum(concept.id != NO_CONCEPT for concept in concepts)
    noun = "concept" if count == 1 else "concepts"
    print(f"{path}: {count:,} {noun}, for {kinds}{note}.", file=sys.stderr)
    for kind, members in by_kind.items():
        index = Index.of(members, kind)
        usage = _with_uses(Usage(), corpus, index, None)
        yield Part(Matcher(index, usage, kind, standard=False), kind, type_name, (index, usage))


def _with_uses(usage: Usage, corpus: list[Document], index: Index, kind: str | None) -> Usage:
    for document in corpus:
        usage.add(uses_in(document, index, kind))
    return usage
