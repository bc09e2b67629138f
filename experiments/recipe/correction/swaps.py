"""Real sentences, each with a rare name in the place of a common one of the same kind."""

import collections
import random
import re
import string
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from experiments.recipe import curriculum
from experiments.recipe.correction import rules
from experiments.recipe.correction.vocabulary import Group, Vocabulary
from experiments.recipe.names import rows
from gram_cnn import Document, Mention
from gram_cnn.core.document import moved

Place = tuple[Document, Mention]
"""A sentence, and the mention in it that may be replaced."""

# How many sentences are made for each kind of name.
_COUNTS = {
    "drug class": 10000,
    "brand": 22000,
    "disease": 6000,
    "symptom": 4000,
    "species": 3000,
    "variant": 3000,
    "gene": 12000,
    "cell line": 4000,
    "process": 9000,
    "scale": 3000,
    "code": 2000,
    "bracketed code": 1500,
    "added code": 2000,
}
# Of these kinds, a share of the names are ones that were corrected in real text.
_MISTAKEN = {"drug class": Group.DRUG_CLASS, "symptom": Group.SYMPTOM, "process": Group.PROCESS}
_MISTAKEN_SHARE = 0.4
_PLACES_PER_NAME = 12  # So that no common name's contexts crowd out the others.
_LEAST_PAPERS = 6  # That Cellosaurus cites for a cell line whose name is used.
_AMINO_ACIDS = "Ala Arg Asn Asp Cys Gln Glu Gly His Ile Leu Lys Met Phe Pro Ser Thr Trp Tyr Val"
_MUTATED = re.compile(r" (?:mutations?|variants?|knockout|knockdown|expression)\b")
_CULTURED = re.compile(r" (?:cell lines?|cells (?:were|was|stably|transfected|expressing))\b")
_AFTER_REAGENT = re.compile(r" (?:w(?:as|ere) (?:added|used|purchased)|(?:for|at) \d)|\.? ?$")
_BRACKET = re.compile(r" \([^()]*\)")


def _kinds(sentence: Document, mention: Mention, vocabulary: Vocabulary) -> Sequence[str]:
    """Returns the kinds of name that would fit where a mention stands."""
    text, end = sentence.text, mention.end
    match mention.type:
        case "Chemical" if mention.text.lower() in vocabulary.generic_names:
            return "drug class", "brand"
        case "Disease" if mention.text[1:].islower():
            return ("disease", "symptom") if rules.HARM.search(text) else ("disease",)
        case "Species" if vocabulary.group_of(mention.text) is Group.SPECIES:
            return ("species",)
        case "Variant" if re.match(r"p\.|[A-Z][a-z]{0,2}\d+[A-Z]", mention.text):
            return ("variant",)
        case "Gene" if mention.text.isupper() and (
            rules.GENE_AFTER.match(text, end)
            or _MUTATED.match(text, end)
            or rules.GENE_BEFORE.search(rules.before(sentence, mention.start))
        ):
            return ("gene",)
        case "CellLine" if _CULTURED.match(text, end) or "cell line" in text:
            return ("cell line",)
        case rules.PROCESS | rules.CODE:
            return (mention.type,)
        case rules.SCALE if " " in mention.text:
            return (mention.type,)
    return ()


def _bracketed(sentence: Document, code: Mention) -> Iterator[Place]:
    """Yields the whole bracket around a catalogue number as a place."""
    for bracket in _BRACKET.finditer(sentence.text):
        if bracket.start() < code.start < bracket.end():
            start, end = bracket.start() + 2, bracket.end() - 1
            whole = Mention(start, end, sentence.text[start:end], rules.CODE)
            outside = [m for m in sentence.entities if m.end <= start or end <= m.start]
            yield Document("", sentence.text, [*outside, whole]), whole


def _with_code(sentence: Document, reagent: Mention) -> Place:
    """Makes a place for a catalogue number, in new brackets after a reagent."""
    end = reagent.end
    code = Mention(end + 2, end + 3, "#", rules.CODE)
    mentions = [m if m.start < end else moved(m, len(" (#)")) for m in sentence.entities]
    text = f"{sentence.text[:end]} (#){sentence.text[end:]}"
    return Document("", text, [*mentions, code]), code


def _places(sentences: Iterable[Document], vocabulary: Vocabulary) -> dict[str, list[Place]]:
    places = collections.defaultdict[str, list[Place]](list)
    uses = collections.Counter[tuple[str, str]]()
    for sentence in sentences:
        for mention in sentence.entities:
            for kind in _kinds(sentence, mention, vocabulary):
                uses[kind, mention.text] += 1
                if uses[kind, mention.text] <= _PLACES_PER_NAME:
                    places[kind].append((sentence, mention))
            if mention.type in ("Gene", "Chemical") and _AFTER_REAGENT.match(
                sentence.text, mention.end
            ):
                places["added code"].append(_with_code(sentence, mention))
            if mention.type == rules.CODE:
                places["bracketed code"] += _bracketed(sentence, mention)
    return places


def _variant(generator: random.Random) -> str:
    old, new = generator.sample(_AMINO_ACIDS.split(), 2)
    length = generator.randint(2, 60)
    change = generator.choice(["=", "=", "=", "*", "*", "?", "Ter", new, f"{new}fs*{length}"])
    position = generator.randint(2, generator.choice([99, 999, 3000]))
    written = (
        f"{old[: generator.choice([3, 3, 3, 1])] if len(change) == 1 else old}{position}{change}"
    )
    return generator.choice([f"p.{written}"] * 4 + [f"p.({written})"])


def _code(generator: random.Random) -> str:
    """Makes up a catalogue number. Only its leading zero may tell it from a variant."""
    letter, digits = generator.choice(string.ascii_uppercase), generator.randint(100, 999)
    if generator.random() < 0.2:
        return generator.choice(["ab", "sc-"]) + str(generator.randint(1000, 199_999))
    return f"{letter}0{digits}{generator.choice('SSLM')}"


def _scale(scales: Sequence[Place], conditions: Sequence[str], generator: random.Random) -> str:
    """Makes up a rating scale: a real one, with one of its words replaced by a condition."""
    words = generator.choice(scales)[1].text.split()
    words[generator.randrange(len(words) - 1)] = generator.choice(conditions).title()
    name = " ".join(words)
    return generator.choice([name, name, name, name.lower()])


def cell_lines(folder: Path) -> list[str]:
    """Returns the names of much-used cell lines that look like any other short form."""
    return sorted(
        name
        for name, concept, _, _, _, papers, *_ in rows(folder / "cell.ssslm.tsv.gz")
        if concept.startswith("cellosaurus:") and papers.count(",") + 1 >= _LEAST_PAPERS
        if re.fullmatch("[A-Z][A-Za-z]{0,3}[A-Z]-?[0-9]?", name)
    )


def _swapped(place: Place, name: str) -> Document:
    sentence, old = place
    if old.start == 0 and old.text[0].isupper() and old.type != "Variant":
        name = name[0].upper() + name[1:]
    return curriculum.rewritten(sentence, lambda m: name if m.text == old.text else m.text, str)


def sentences(
    real: Sequence[Document],
    vocabulary: Vocabulary,
    symbols: Mapping[str, Sequence[str]],
    mistaken: Sequence[str],
    generator: random.Random,
) -> Iterator[Document]:
    """Yields sentences of `real` with other names in them.

    Args:
        symbols: For "gene" and "cell line", the short names that might be taken for another type.
        mistaken: The names that were corrected in real text.
    """
    places, known = _places(real, vocabulary), vocabulary.names
    diseases = (mention.text for _, mention in places["disease"])
    conditions = [name for name in diseases if name.count(" ") < 2]
    names = {
        "drug class": known[Group.DRUG_CLASS],
        "brand": known[Group.BRAND],
        "disease": [name for name in known[Group.DISEASE] if "induced" not in name],
        "symptom": [
            *known[Group.SYMPTOM],
            *(n.replace("symptoms", "side effects") for n in known[Group.SYMPTOM]),
        ],
        "species": known[Group.SPECIES],
        "variant": [_variant(generator) for _ in range(3000)],
        "process": known[Group.PROCESS],
        "scale": [_scale(places["scale"], conditions, generator) for _ in range(3000)],
        "code": [_code(generator) for _ in range(3000)],
        "bracketed code": [_code(generator) for _ in range(3000)],
        **symbols,
    }
    names["added code"] = names["code"]
    for kind, group in _MISTAKEN.items():
        own = [name for name in mistaken if vocabulary.group_of(name) is group]
        extra = len(names[kind]) * _MISTAKEN_SHARE / (1 - _MISTAKEN_SHARE)
        names[kind] = [*names[kind], *own * round(extra / len(own))]
    for kind, count in _COUNTS.items():
        for _ in range(count):
            swapped = _swapped(generator.choice(places[kind]), generator.choice(names[kind]))
            swapped.id = kind
            yield swapped
