"""Training documents: the development split, the user's lexicon, and each epoch's batches."""

import bisect
import hashlib
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from gram_cnn.document import Document, moved
from gram_cnn.errors import GramCnnError, InputError
from gram_cnn.model_folder import Model
from gram_cnn.text import batches, tokens
from gram_cnn.text.alignment import align

MAX_TERMS = 5_000_000
_FEW = 10  # Documents, and sentences in a piece of one.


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


def split(documents: Sequence[Document], fraction: float) -> tuple[list[Document], list[Document]]:
    """Holds out `fraction` of the documents, the same ones for every seed and order.

    Copies of a text stay on one side. A few long documents, such as a column file with one
    `-DOCSTART-`, are first cut into runs of sentences.
    """
    if len(documents) < _FEW:
        documents = [piece for document in documents for piece in _pieces(document)]
    texts = sorted(
        {document.text for document in documents},
        key=lambda text: hashlib.sha256(text.encode(errors="replace")).digest(),
    )
    if len(texts) < 2:
        raise GramCnnError(
            "There is too little training data to hold any out. Give more, or --dev."
        )
    held = set(texts[: min(max(round(fraction * len(texts)), 1), len(texts) - 1)])
    return [d for d in documents if d.text not in held], [d for d in documents if d.text in held]


def read_lexicon(path: Path, encoding: str = "utf-8") -> list[str]:
    """Reads terms, one a line or several with tabs or `|` between, and tokenises them."""
    try:
        text = path.read_text(encoding).removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise InputError(str(path), None, f"{error}. Name its encoding with --encoding.") from None
    cells = [cell.strip().strip('"') for cell in re.split(r"[\n\t|]", text)]
    if len(cells) > MAX_TERMS:
        raise InputError(str(path), None, f"more than {MAX_TERMS:,} terms, which is the limit.")
    if not (terms := sorted({" ".join(words) for words in tokens.words(cells) if words})):
        raise InputError(str(path), None, "there are no terms in it.")
    return terms


def fingerprint(documents: Iterable[Document]) -> str:
    """Changes whenever the texts or their mentions do."""
    digest = hashlib.sha256()
    for document in documents:
        spans = [(mention.start, mention.end, mention.type) for mention in document.entities]
        digest.update(ascii((document.text, spans)).encode())
    return digest.hexdigest()


class Examples:
    """Tokenised sentences and their gold tags."""

    def __init__(self, documents: Sequence[Document], model: Model) -> None:
        from gram_cnn.network.long_forms import tokenize

        self.tokens = tokenize(documents, model.text)
        self.alignment = align(documents, self.tokens, model.tagset)
        self.sentences = len(self.alignment.bounds) - 1

    def epoch(self, batch_tokens: int, seed: Sequence[int]) -> Iterator[dict[str, Any]]:
        """Yields all sentences in an order that follows from `seed`, with `tags` in each batch."""
        order = np.random.default_rng(seed).permutation(self.sentences)
        firsts, stops = self.alignment.bounds[order], self.alignment.bounds[order + 1]
        for group in batches.groups(stops - firsts, batch_tokens):
            batch = batches.gather(self.tokens, firsts[group], stops[group])
            yield batch.inputs | {"tags": self.alignment.tags[batch.places]}
