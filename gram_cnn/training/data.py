"""Training documents: the development split, and each epoch's batches."""

import bisect
import dataclasses
import hashlib
import itertools
from collections.abc import Collection, Iterator, Sequence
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
# A corpus marks a depth if it has this many mentions there, and this share of its mentions.
_STRAY_COUNT, _STRAY_SHARE = 5, 0.01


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
    """Chooses texts by their hashes, at least one and never all."""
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


def tags_of(tagset: TagSet, types: Collection[str]) -> np.ndarray:
    """Returns whether each tag belongs to one of `types`. Shape (tags,)."""
    return np.array([name != "O" and name[2:] in types for name in tagset.names])


class Examples:
    """Tokenised sentences and their gold tags.

    Attributes:
        depths: How many depths of mentions some corpus marks, up to `max_depth`.
        learned: The number of mentions at each of those depths.
        partial: Whether some corpus leaves a type of the model, or a depth, unmarked.
    """

    def __init__(self, corpora: Sequence[Corpus], model: Model, max_depth: int = 1) -> None:
        from gram_cnn.tagging.preparation import prepare

        documents = documents_in(corpora)
        self.tokens = prepare(documents, model)
        self.alignment = align(documents, self.tokens, model.tagset, max_depth)
        self.sentences = len(self.alignment.bounds) - 1
        ends = self.tokens.origins[np.cumsum([len(corpus.documents) for corpus in corpora])]
        self._corpus_stops = self.tokens.starts.searchsorted(ends)

        # These arrays have a row for each corpus, and a column for each depth.
        firsts, depths = self.alignment.placed.T
        counts = np.zeros((len(corpora), max_depth), int)
        np.add.at(counts, (self._corpus_of(firsts), depths), 1)
        marked = counts >= np.maximum(_STRAY_SHARE * counts.sum(1, keepdims=True), _STRAY_COUNT)
        marked[:, 0] = True
        self.depths = int(marked.sum(1).max())
        self.learned = counts.sum(0)[: self.depths].tolist()
        other_types = np.array([tags_of(model.tagset, {*model.types} - c.types) for c in corpora])
        self._unmarked = other_types[:, None] | ~marked[:, : self.depths, None]
        self.partial = bool(self._unmarked.any())

    def _corpus_of(self, places: np.ndarray) -> np.ndarray:
        return self._corpus_stops.searchsorted(places, "right")

    def epoch(
        self, batch_tokens: int, seed: Sequence[int], rare: bool = False
    ) -> Iterator[dict[str, Any]]:
        """Yields all sentences in an order that follows from `seed`.

        Besides the network's inputs, a batch has:
            tags: The gold tags. Shape (tokens, depths).
            open: If `partial`, the other tags that may be right, since the token is in no mention
                there and its corpus does not mark them. Shape (tokens, depths, tags).
            rare: If `rare`, whether each token's word occurs only once.
        """
        bounds, words = self.alignment.bounds, self.tokens.columns["words"].ids
        occurrences = np.bincount(words)
        for group in _shuffled_groups(np.diff(bounds), batch_tokens, np.random.default_rng(seed)):
            batch = batches.gather(self.tokens, bounds[group], bounds[group + 1])
            targets = {"tags": self.alignment.tags_by_depth[batch.places, : self.depths]}
            if rare:
                targets["rare"] = occurrences[words[batch.places]] == 1
            if self.partial:
                unmarked = self._unmarked[self._corpus_of(batch.places)]
                targets["open"] = unmarked & (targets["tags"] == 0)[..., None]
            yield batch.inputs | targets


def _shuffled_groups(
    lengths: np.ndarray, batch_tokens: int, generator: np.random.Generator
) -> list[np.ndarray]:
    """Returns the sentences of each batch."""
    order = generator.permutation(len(lengths))
    # The CRF's loop is as long as a batch's longest sentence, so the long ones go together.
    is_long, groups = lengths[order] > _LONG, []
    for tier in (order[~is_long], order[is_long]):
        if len(tier):
            groups += [tier[group] for group in batches.groups(lengths[tier], batch_tokens)]
    return [groups[number] for number in generator.permutation(len(groups))]
