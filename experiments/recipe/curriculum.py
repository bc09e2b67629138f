"""What a bundled model learns: the teacher's most telling labels, gold data, and variations."""

import collections
import itertools
import random
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set

from experiments.recipe import templates
from gram_cnn import Document, Mention

# Shares of the documents.
_AT_RANDOM = 0.25  # Chosen whatever they hold, so that the model also sees text with no mention.
_RENAMED = 0.12
_CASES: dict[Callable[[str], str], float] = {
    str.upper: 0.075,
    str.lower: 0.075,
    str.title: 0.01,
    str: 0.84,
}
# For each type: the mentions that may be replaced, and the names that may replace them.
_SYMBOL = r"[A-Z][A-Za-z-]{1,6}[0-9][A-Za-z0-9]{0,3}"
_SWAPS = {
    "CellLine": (r".*[A-Z0-9].*", r"[A-Z][A-Za-z]{1,5}-?[0-9]{1,4}[A-Z]?"),
    "Chemical": (r".*[a-z]{5}.*", r"[A-Za-z]{6,20}( [A-Za-z]{4,14})?|[A-Z]{2,4}-?[0-9]{3,7}|\d\S+"),
    "Disease": (r".*[a-z]{4}.*", r"(?!obsolete)(?=.*[a-z]{4})[\w' -]{4,50}"),
    "Gene": (_SYMBOL, _SYMBOL),
    "Species": (r"[A-Z][a-z]*\.? [a-z]+|.*virus", r"[A-Z][a-z]+ [a-z]{5,}|[\w -]+virus"),
}


def _words(document: Document) -> int:
    return document.text.count(" ") + 1


def enough(documents: Iterator[Document], words: float) -> Iterator[Document]:
    """Yields documents until they hold about `words` words."""
    while words > 0 and (document := next(documents, None)):
        words -= _words(document)
        yield document


def telling(documents: list[Document], words: int, generator: random.Random) -> list[Document]:
    """Picks about `words` words, mostly where names are dense and rare."""
    names = [{(m.text.lower(), m.type) for m in document.entities} for document in documents]
    counts = collections.Counter(name for own in names for name in own)
    types = collections.Counter(kind for own in names for _, kind in own)
    scarcity = {kind: (max(types.values()) / count) ** 0.3 for kind, count in types.items()}

    def worth(number: int) -> float:
        total = sum(scarcity[name[1]] / counts[name] ** 0.25 for name in names[number])
        return total / (_words(documents[number]) + 30)

    order = generator.sample(range(len(documents)), len(documents))
    chosen = list(enough(map(documents.__getitem__, order), _AT_RANDOM * words))
    best = sorted(order[len(chosen) :], key=worth, reverse=True)
    return chosen + list(enough(map(documents.__getitem__, best), (1 - _AT_RANDOM) * words))


def rewritten(document: Document, name: Callable[[Mention], str], prose: Callable) -> Document:
    """Rewrites each mention with `name` and the text between with `prose`."""
    text, entities, copied = "", [], 0
    for mention in sorted(document.entities, key=lambda m: (m.start, -m.end)):
        if mention.start >= copied:
            text += prose(document.text[copied : mention.start])
            new = name(mention)
            entities.append(Mention(len(text), len(text) + len(new), new, mention.type))
            text, copied = text + new, mention.end
    return Document(document.id, text + prose(document.text[copied:]), entities)


def recased(document: Document, case: Callable[[str], str]) -> Document:
    """Changes the letter case, and keeps the mentions."""
    return document if case is str else rewritten(document, lambda m: case(m.text), case)


class Renamer:
    """Puts rare names from the vocabularies in the places of mentions."""

    def __init__(self, names: Mapping[str, Sequence[str]], generator: random.Random) -> None:
        self._generator = generator
        self._names = {
            kind: list(filter(re.compile(fitting).fullmatch, names[kind]))
            for kind, (_, fitting) in _SWAPS.items()
        }

    def _name(self, kind: str) -> str:
        name, chance = self._generator.choice(self._names[kind]), self._generator.random()
        if kind == "Species" and chance < 0.4 and "virus" not in name:
            return f"{name[0]}. {name.split()[1]}"
        if kind in ("Chemical", "Disease") and chance < 0.85:  # MeSH gives each word a capital.
            return re.sub(r"\b[A-Z][a-z]+\b", lambda word: word[0].lower(), name)
        return name

    def __call__(self, document: Document) -> Document:
        """Replaces about half of the names, each by one name throughout."""
        new = {
            text: self._name(kind)
            for text, kind in dict.fromkeys((m.text, m.type) for m in document.entities)
            if kind in _SWAPS and re.fullmatch(_SWAPS[kind][0], text)
            if self._generator.random() < 0.5
        }
        return rewritten(document, lambda m: new.get(m.text, m.text), str)


def _fragments(documents: Iterable[Document], generator: random.Random) -> Iterator[Document]:
    """Yields what a list or a table's cell holds: a name alone, or a word or two that are none."""
    for document in documents:
        if spelled := [m for m in document.entities if re.search("[a-z]{4}|[0-9]", m.text)]:
            m = generator.choice(spelled)
            yield Document("", m.text, [Mention(0, len(m.text), m.text, m.type)])
        plain = rewritten(document, lambda _: "|", str).text
        if words := re.findall(r"(?:the|The|of|and) ([a-z]{3,}(?: [a-z]{3,})?)[.,] ", plain):
            word = generator.choice(words)
            yield Document("", generator.choice([word, word.capitalize(), word.capitalize() + ":"]))


def _with_symbols(document: Document, symbols: list[str], generator: random.Random) -> Document:
    """Gives the people and places of everyday prose the names of genes and diseases."""

    def replaced(name: re.Match[str]) -> str:
        return generator.choice(symbols) if generator.random() < 0.3 else name[0]

    proper = r"(?<=[a-z,] )[A-Z][A-Za-z]+(?: [A-Z][a-z]+)*"
    return rewritten(document, lambda m: m.text, lambda text: re.sub(proper, replaced, text))


def _in_any_case(documents: list[Document], generator: random.Random) -> Iterator[Document]:
    cases = generator.choices(list(_CASES), list(_CASES.values()), k=len(documents))
    return map(recased, documents, cases)


def course(
    *,
    labelled: list[Document],
    everyday: list[Document],
    gold: list[Document],
    names: Mapping[str, Sequence[str]],
    symbols: list[str],
    words: int,
    seed: int,
) -> Iterator[Document]:
    """Yields a model's training corpus.

    Args:
        labelled: Biomedical text with the teacher's labels, of which `words` words are used.
        everyday: Other prose, with the teacher's labels.
        gold: Annotated documents, each as often as it should be learned.
        symbols: Abbreviations that are names in biomedical text.
    """
    generator = random.Random(seed)
    rename, chosen = Renamer(names, generator), telling(labelled, words, generator)
    documents = [rename(d) if generator.random() < _RENAMED else d for d in chosen]
    documents += gold
    documents += _fragments(generator.sample(documents, len(documents) // 4), generator)
    documents += (_with_symbols(document, symbols, generator) for document in 2 * everyday)
    documents += templates.sentences("negatives", words // 1500, generator, symbol=symbols)
    return _in_any_case(documents, generator)


def _as_genes(document: Document, genes: Set[str]) -> Document:
    """Corrects the teacher where it follows NCBI disease, in which `the DMD gene` is a disease."""
    for mention in document.entities:
        named = document.text.startswith((" gene ", " gene.", " gene,", " mRNA"), mention.end)
        if mention.type == "Disease" and named and mention.text in genes:
            mention.type = "Gene"
    return document


def revision(
    *,
    learned: list[Document],
    gold: list[Document],
    names: Mapping[str, Sequence[str]],
    symbols: list[str],
    drills: bool,
    words: int,
    seed: int,
) -> Iterator[Document]:
    """Yields the corpus of a model's last stage: `gold`, and `words` words of `learned`.

    Args:
        drills: Whether to add the sentences of drills.txt, which are in BioRED's conventions.
    """
    generator = random.Random(seed)
    documents = list(enough(iter(generator.sample(learned, len(learned))), words))
    if drills:
        genes = {name for name in names["Gene"] if re.fullmatch("[A-Z][A-Z0-9]{1,5}", name)}
        documents = [_as_genes(document, genes) for document in documents]
        others = (m.text for d in documents for m in d.entities if m.type != "Gene")
        doubtful = sorted(genes.intersection(others))
        doubtful += [gene for gene in sorted(genes) if gene.isalpha() and len(gene) == 3][::4]
        gold = [
            *gold,
            *templates.sentences("drills", 9000, generator, symbol=symbols, Gene=doubtful),
        ]
    return itertools.chain(documents, _in_any_case(gold, generator))
