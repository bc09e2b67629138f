"""Keeps a new type from taking the mentions of a model's old types.

A few dozen documents hold few of those mentions, and the corpus that taught them is not at hand.
So names are sought among the model's vocabulary, and put where the new type's mentions stood.
"""

import collections
import itertools
from collections.abc import Sequence

import numpy as np

from gram_cnn.core.document import Document
from gram_cnn.models.model_folder import Model
from gram_cnn.network.predictor import Predictor
from gram_cnn.text import tokens
from gram_cnn.text.types import only_types
from gram_cnn.training.corpora import Corpus, documents_in
from gram_cnn.training.development import Trial
from gram_cnn.training.messages import say

_SAMPLE = 200  # Documents that are looked at.
_DRAWS, _WORDS = 4000, 12  # Strings of random words to seek names in, and their length.
_NAMES = 600
_CONTEXT = 6  # Words kept on each side of a name.


class _Base:
    """The model that fine-tuning starts from."""

    def __init__(self, model: Model) -> None:
        self.model, self._predictor = model, Predictor(model)

    def tag(self, documents: Sequence[Document]) -> list[Document]:
        return Trial(documents, self.model, self._predictor).tagged(self.model)


def _replaced(gold: list[Document], tagged: list[Document], old: set[str]) -> set[str]:
    """Returns the old types of which a taught type is mostly another name, or a part."""
    counts, same = collections.Counter[str](), collections.Counter[tuple[str, str]]()
    for document, guess in zip(gold, tagged, strict=True):
        found = {(m.start, m.end): m.type for m in guess.entities if m.type in old}
        counts.update(m.type for m in document.entities)
        spans = ((m.type, (m.start, m.end)) for m in document.entities)
        same.update((name, found[span]) for name, span in spans if span in found)
    replaced = set()
    for (name, other), count in sorted(same.items()):
        if 2 * count > counts[name] >= 10:
            replaced.add(other)
            say(
                f"The initial model calls {count / counts[name]:.0%} of the {name} mentions "
                f"{other}. A span has one type, so {other} will lose such mentions. If the two "
                f"mean the same, name them alike."
            )
    return replaced


def _names(base: _Base, words: Sequence[str], old: set[str], rng: np.random.Generator) -> list[str]:
    """Returns strings that the model takes for mentions, of each old type in turn."""
    # Each tenfold step in a word's rank is equally likely, much as in real text.
    ranks = (len(words) ** rng.uniform(0.4, 1, (_DRAWS, _WORDS))).astype(int) - 1
    strings = [Document("", " ".join(words[rank] for rank in row)) for row in ranks]
    found = collections.defaultdict[str, dict[str, None]](dict)
    for document in only_types(base.tag(strings), old):
        for mention in document.entities:
            found[mention.type][mention.text] = None
    in_turn = itertools.chain.from_iterable(itertools.zip_longest(*found.values()))
    return list(itertools.islice(filter(None, in_turn), _NAMES))


def _contexts(documents: Sequence[Document]) -> list[tuple[str, str]]:
    """Returns the words before and after each mention."""
    reach = 20 * _CONTEXT  # Characters, enough to hold those words.
    return [
        (
            " ".join(d.text[max(m.start - reach, 0) : m.start].split()[-_CONTEXT:]),
            " ".join(d.text[m.end : m.end + reach].split()[:_CONTEXT]),
        )
        for d in documents
        for m in d.entities
    ]


def corpus(model: Model, corpora: Sequence[Corpus], old: set[str], seed: int) -> Corpus:
    """Makes up documents with mentions of the `old` types, as `model` labels them.

    They mark no type in full, so all that they teach is that those mentions are of no other type.
    """
    base, rng = _Base(model), np.random.default_rng(seed)
    marked = [document for document in documents_in(corpora) if document.entities]
    sample = [marked[number] for number in rng.permutation(len(marked))[:_SAMPLE]]
    old = old - _replaced(sample, base.tag(sample), old)
    own = itertools.chain.from_iterable(tokens.words([document.text for document in sample]))
    words = model.vectors.words if model.vectors else list(dict.fromkeys(own))
    contexts, documents = _contexts(sample), []
    for name in _names(base, words, old, rng):
        # The name is used alone, then with a made-up abbreviation, then as that abbreviation.
        short = "".join(map(chr, rng.integers(ord("A"), ord("Z") + 1, rng.integers(2, 5))))
        uses = name, f"{name} ({short})", short
        chosen = [contexts[number] for number in rng.choice(len(contexts), len(uses))]
        lines = [f"{left} {use} {right}" for use, (left, right) in zip(uses, chosen, strict=True)]
        documents.append(Document("", "\n\n".join(lines)))
    labelled = only_types(base.tag(documents), old) if documents else []
    return Corpus("rehearsal", [document for document in labelled if document.entities], set())
