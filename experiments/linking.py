"""Measures linking on BioRED and on the NCBI disease corpus, for gold mentions and raw text.

python -m experiments.linking [--model=M] [--parts=gold,medic,text]
"""

import dataclasses
from collections.abc import Iterator, Sequence

from absl import flags

import gram_cnn
from experiments import corpora, download, running
from gram_cnn import formats, linking, scoring
from gram_cnn.core import concept_ids
from gram_cnn.core.document import Document, Mention
from gram_cnn.linking.linker import Linker
from gram_cnn.scoring.calibration import expected_calibration_error
from gram_cnn.scoring.concepts import score_concepts, without_concepts
from gram_cnn.text.types import only_types

_PARTS = flags.DEFINE_list("parts", ["gold", "medic", "text"], "What to measure.")
_MODEL = flags.DEFINE_list("model", ["biomedical"], "The models that find mentions in raw text.")

_TYPES = ("Disease", "Chemical", "Gene", "Species", "CellLine")


def _read(corpus: str, name: str) -> list[Document]:
    return list(formats.read(download.fetch(corpus, corpora.data_folder()) / name))


def _group(gold: Mention, linker: Linker) -> str | None:
    """Names the row of a gold mention whose concepts are all in the tables."""
    known = [linker.aliases(part) for part in concept_ids.split(gold.concept_id)]
    if not known or not all(known) or gold.type == "Variant":
        return None
    if gold.type == "Gene":
        human = all(any(alias.startswith("HGNC:") for alias in ids) for ids in known)
        return "Human gene" if human else "Other gene"
    in_omim = gold.type == "Disease" and any(map(str.isdigit, concept_ids.split(gold.concept_id)))
    return None if in_omim else gold.type


def _on_gold(linker: Linker, gold: list[Document]) -> Iterator[Sequence[object]]:
    groups: dict[str, list[tuple[float | None, bool]]] = {}
    for document, linked in zip(gold, linker.link(map(without_concepts, gold)), strict=True):
        for truth, guess in zip(document.entities, linked.entities, strict=True):
            if group := _group(truth, linker):
                right = concept_ids.matches(guess.concept_id, truth.concept_id, linker.aliases)
                groups.setdefault(group, []).append((guess.concept_score, right))
    for group, outcomes in sorted(groups.items()):
        made = [(score, right) for score, right in outcomes if score is not None]
        right_ones = sum(right for _, right in made)
        shares = (right_ones, len(made) - right_ones, len(outcomes) - len(made))
        percents = [f"{100 * share / len(outcomes):.1f}" for share in shares]
        yield [group, len(outcomes), *percents, f"{expected_calibration_error(made):.3f}"]


def _with_medic() -> Iterator[Sequence[object]]:
    medic = download.fetch("medic", corpora.data_folder()) / "medic_06Jul2012.txt"
    parts = ("train", "develop", "test")
    train, develop, test = (_read("ncbi-disease", f"NCBI{part}set_corpus.txt") for part in parts)
    for label, annotated, threshold in [
        ("Training and development mentions", train + develop, None),
        ("The same, with a threshold of 0", train + develop, 0.0),
        ("None", None, None),
    ]:
        linker = linking.load(medic, annotated=annotated, threshold=threshold)
        scores = scoring.score(test, linker.link(map(without_concepts, test)))
        result = score_concepts(scores, linker.aliases)
        wrong = sum(bool(mistake.predicted[0].concept_id) for mistake in result.mistakes)
        shares = (result.accuracy, wrong / result.mentions, result.strict_accuracy)
        yield [label, result.mentions, *(f"{100 * share:.1f}" for share in shares)]


def _identified(document: Document) -> Document:
    """Keeps the mentions that have a concept."""
    mentions = [mention for mention in document.entities if concept_ids.split(mention.concept_id)]
    return dataclasses.replace(document, entities=mentions)


def _from_text(linker: Linker, gold: list[Document]) -> Iterator[Sequence[object]]:
    tagger = gram_cnn.load(*_MODEL.value)
    linked = list(map(_identified, linker.link(tagger.tag(gold))))
    for name in (name for name in _TYPES if name in tagger.types):
        truth = only_types(map(_identified, gold), [name])
        scores = scoring.score(truth, only_types(linked, [name]))
        both = score_concepts(scores, linker.aliases).end_to_end
        yield [name, *(f"{100 * share:.1f}" for share in (both.precision, both.recall, both.f1))]


def main(_: list[str]) -> None:
    """Prints a table for each part."""
    linker = linking.load(linking.STANDARD)
    gold = _read("biored", "BioRED_Test.PubTator")
    if "gold" in _PARTS.value:
        header = ["BioRED, gold", "Mentions", "Right", "Wrong", "None", "Calibration error"]
        running.print_table(header, _on_gold(linker, gold))
    if "medic" in _PARTS.value:
        header = ["NCBI disease: synonyms added", "Mentions", "Right", "Wrong", "Right in full"]
        running.print_table(header, _with_medic())
    if "text" in _PARTS.value:
        running.print_table(["BioRED, raw text", "P", "R", "F1"], _from_text(linker, gold))


if __name__ == "__main__":
    running.start(main)
