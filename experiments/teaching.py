"""Model-labelled text: teachers vote on unlabelled abstracts, and a vocabulary adds rare names."""

import collections
import dataclasses
import random
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import gram_cnn
from gram_cnn import Document, Mention

_AGREEMENT = 0.3  # The least mean confidence, where a teacher that misses a mention gives 0.


def vote(teachers: Sequence[Path], texts: Iterable[str]) -> Iterator[Document]:
    """Yields the texts with the mentions that the teachers agree on, or all of a lone teacher's."""
    least = _AGREEMENT * len(teachers) * (len(teachers) > 1)
    for document in gram_cnn.load(*teachers).tag(texts):
        votes: dict[tuple[int, int, str, str], float] = collections.defaultdict(float)
        for m in document.entities:
            votes[m.start, m.end, m.text, m.type] += m.confidence or 0
        agreed: list[Mention] = []
        for found in sorted(votes, key=votes.__getitem__, reverse=True):
            mention = Mention(*found)
            clear = all(mention.end <= m.start or m.end <= mention.start for m in agreed)
            if clear and votes[found] > least:
                agreed.append(mention)
        yield dataclasses.replace(document, entities=sorted(agreed, key=lambda m: m.start))


def medic_names(path: Path, texts: Iterable[str]) -> list[str]:
    """Returns MEDIC's names that read as running text, in the letter case that `texts` prefer."""
    counts = collections.Counter(word for text in texts for word in re.findall(r"\w+", text))

    def cased(match: re.Match[str]) -> str:
        word = match[0]
        forms = [word.lower(), word.capitalize(), word.upper()]
        return word if len(word) == 1 else max(forms, key=counts.__getitem__)

    rows = (row.partition("||")[2] for row in path.read_text("utf-8").splitlines())
    names = {name for row in rows for name in row.split("|")}
    plain = (name for name in names if re.fullmatch(r"[\w' -]{8,50}", name))
    return sorted({re.sub(r"\w+", cased, name) for name in plain})


def replace_mentions(
    document: Document, names: Sequence[str], generator: random.Random
) -> Document:
    """Puts a random name in the place of each mention that is not an abbreviation."""
    text, entities, copied = "", [], 0
    for mention in document.entities:
        name = generator.choice(names) if re.search("[a-z]{3}", mention.text) else mention.text
        text += document.text[copied : mention.start]
        entities.append(Mention(len(text), len(text) + len(name), name, mention.type))
        text, copied = text + name, mention.end
    return Document(document.id, text + document.text[copied:], entities)
