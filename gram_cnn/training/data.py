"""Training documents: the development split, and each epoch's batches."""

import bisect
import dataclasses
import hashlib
import itertools
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from gram_cnn.core.document import Document, moved
from gram_cnn.core.errors import GramCnnError, option
from gram_cnn.models.model_folder import Model
from gram_cnn.text import batches, tokens
from gram_cnn.text.alignment import align
from gram_cnn.text.tagset import TagSet
from gram_cnn.training.corpora import Corpus, documents_in

_FEW = 10  # Documents, and sentences in a piece of one.
_LONG = 64  # Tokens. About one sentence in twenty has more.


def _pieces(document: Document) -> Iterator[Document]:
    """Cuts a document between sentences, but never inside a mention."""
    sentences = document.sentences or tokens.sentences(document)
    inside = {offset for m in document.entities for offset in range(m.start + 1, m.end)}
    cuts = [0, *(s.start for s in sentences[_FEW::_FEW] if s.start not in inside)]
    pieces = {
        start: Document(document.id, document.text[start:end])
        for start, end in itertools.pairwise([*cuts, len(document.text)])
    }
    for mention in document.entities:
        cut = cuts[bisect.bisect_right(cuts, mention.start) - 1]
        pieces[cut].entities.append(moved(mention, -cut))
    for sentence in sentences:
        cut = cuts[bisect.bisect_right(cuts, sentence.start) - 1]
        pieces[cut].sentences.append(moved(sentence, -cut))
    yield from pieces.values()


def _held_texts(documents: Sequence[Document], fraction: float) -> list[str]:
    texts = sorted(
        {document.text for document in documents},
        key=lambda text: hashlib.sha256(text.encode(errors="replace")).digest(),
    )
    held = texts[: min(max(round(fraction * len(texts)), 1), len(texts) - 1)]
    marked = {document.text for document in documents if document.entities}
    if len(marked) > 1 and marked.isdisjoint(held):  # There must be something to score.
        held.append(next(text for text in texts if text in marked))
    return held


def hold_out(corpora: Sequence[Corpus], fraction: float) -> tuple[list[Corpus], list[Corpus]]:
    """Holds out `fraction` of each corpus's documents, the same ones for every seed and order.

    Copies of a text stay on one side, across corpora too. A few long documents, such as a column
    file with one `-DOCSTART-`, are first cut into runs of sentences.
    """
    groups = [
        [piece for d in group for piece in _pieces(d)] if len(group) < _FEW else group
        for group in (corpus.documents for corpus in corpora)
    ]
    if not (held := {text for group in groups for text in _held_texts(group, fraction)}):
        raise GramCnnError(
            f"There is too little training data to hold any out. Give more, or {option('dev')}."
        )

    def side(wanted: bool) -> list[Corpus]:
        return [
            dataclasses.replace(corpus, documents=[d for d in group if (d.text in held) == wanted])
            for corpus, group in zip(corpora, groups, strict=True)
        ]

    return side(False), side(True)


def split(documents: Sequence[Document], fraction: float) -> tuple[list[Document], list[Document]]:
    """Returns the documents of one corpus that `hold_out` keeps, and those that it holds out."""
    (kept,), (held,) = hold_out([Corpus.of("", list(documents))], fraction)
    return kept.documents, held.documents


def fingerprint(corpora: Iterable[Corpus]) -> str:
    """Changes whenever the texts, their mentions or the types that they teach do."""
    digest = hashlib.sha256()
    for corpus in corpora:
        digest.update(ascii(sorted(corpus.types)).encode())
        for document in corpus.documents:
            spans = [(mention.start, mention.end, mention.type) for mention in document.entities]
            digest.update(ascii((document.text, spans)).encode())
    return digest.hexdigest()


def tags_of(tagset: TagSet, types: Collection[str]) -> np.ndarray:
    """Returns whether each tag belongs to one of `types`. Shape (tags,)."""
    return np.array([name != "O" and name[2:] in types for name in tagset.names])


class Examples:
    """Tokenised sentences and their gold tags.

    Attributes:
        partial: Whether some corpus leaves a type of the model unmarked.
    """

    def __init__(self, corpora: Sequence[Corpus], model: Model) -> None:
        from gram_cnn.tagging.preparation import prepare

        documents = documents_in(corpora)
        self.tokens = prepare(documents, model)
        self.alignment = align(documents, self.tokens, model.tagset)
        self.sentences = len(self.alignment.bounds) - 1
        ends = self.tokens.origins[np.cumsum([len(corpus.documents) for corpus in corpora])]
        self._stops = self.tokens.starts.searchsorted(ends)
        self._open = np.array([tags_of(model.tagset, {*model.types} - c.types) for c in corpora])
        self.partial = bool(self._open.any())

    def epoch(
        self, batch_tokens: int, seed: Sequence[int], rare: bool = False
    ) -> Iterator[dict[str, Any]]:
        """Yields all sentences in an order that follows from `seed`.

        Each batch has `tags`. If `partial`, it also has `open`, of shape (tokens, tags): the other
        tags that may be right, since the token is in no mention and its corpus does not mark them.
        If `rare`, it has `rare`: whether each token's word occurs only once.
        """
        generator, bounds = np.random.default_rng(seed), self.alignment.bounds
        order, lengths = generator.permutation(self.sentences), np.diff(bounds)
        words = self.tokens.columns["words"].ids
        once = np.bincount(words) == 1 if rare else None
        # The CRF's loop is as long as a batch's longest sentence, so the long ones go together.
        tiers = (order[(lengths[order] > _LONG) == long] for long in (False, True))
        groups = [t[g] for t in tiers if len(t) for g in batches.groups(lengths[t], batch_tokens)]
        for group in map(groups.__getitem__, generator.permutation(len(groups))):
            batch = batches.gather(self.tokens, bounds[group], bounds[group + 1])
            targets = {"tags": self.alignment.tags[batch.places]}
            if once is not None:
                targets["rare"] = once[words[batch.places]]
            if self.partial:
                unmarked = self._open[self._stops.searchsorted(batch.places, "right")]
                targets["open"] = unmarked & (targets["tags"] == 0)[:, None]
            yield batch.inputs | targets
