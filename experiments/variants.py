"""Measures the linking of variants: their change on BioRED, and their gene on SETH.

python -m experiments.variants [--split=development] [--misses] [--data=FOLDER]

The variants are the corpora's own. The genes are those that the default model finds.
"""

import dataclasses
import json
from collections.abc import Iterator, Sequence

from absl import flags

import gram_cnn
from experiments import running
from experiments.vocabularies import sources
from gram_cnn import Document, Mention, formats, linking
from gram_cnn.core import concept_ids
from gram_cnn.linking.linker import Linker
from gram_cnn.linking.variants.notation import normal_form

_SPLIT = flags.DEFINE_enum("split", "test", ["development", "test"], "What to score.")
_MISSES = flags.DEFINE_bool("misses", False, "Print each variant that is not right.")

_BIORED = {"development": "BioRED_TrainDev.PubTator", "test": "BioRED_Test.PubTator"}
_SETH = {"development": "SETH-train.json", "test": "SETH-test.json"}

Row = Sequence[object]


def _linked(gold: list[Document], linker: Linker) -> Iterator[Document]:
    """Yields each document with its own variants and the model's other mentions, all linked."""
    for truth, tagged in zip(gold, gram_cnn.load().tag(gold), strict=True):
        given = [Mention(m.start, m.end, m.text, m.type) for m in _variants(truth)]
        tagged.entities = [m for m in tagged.entities if m.type != "Variant"] + given
        yield from linker.link([tagged])


def _variants(document: Document) -> list[Mention]:
    return [mention for mention in document.entities if mention.type == "Variant"]


def _share(label: str, outcomes: Sequence[bool]) -> Row:
    return label, len(outcomes), f"{100 * sum(outcomes) / len(outcomes):.1f}"


def _states_change(tmvar_id: str) -> bool:
    """Whether an id has a position and a change, as an allele or `32-bp deletion` has not."""
    _level, operation, *cells = [*tmvar_id.split("|"), "", "", ""]
    position = cells[1] if operation in ("SUB", "FS") else cells[0]
    return operation in ("SUB", "FS", "DEL", "INS", "DUP", "INDEL") and bool(position)


def changes(linker: Linker) -> Iterator[Row]:
    """Scores the variants to which BioRED gives a change. For an rs number it states none."""
    gold = list(formats.read(sources.path(f"biored/{_BIORED[_SPLIT.value]}")))
    given, stated = [], []
    for truth, linked in zip(gold, _linked(gold, linker), strict=True):
        for wanted, found in zip(_variants(truth), _variants(linked), strict=True):
            if not _states_change(wanted.concept_id or ""):
                continue
            guess = found.concept_id or f"HGVS::{normal_form(found.text)}"
            stated.append(is_right := concept_ids.matches(guess, wanted.concept_id))
            given += [is_right] if found.concept_id else []
            if _MISSES.value and not is_right:
                print(wanted.text, wanted.concept_id, guess, sep="\t")
    yield _share("BioRED: right change, of all that have one", stated)
    yield _share("BioRED: right change, of those that get an id", given)


def _seth() -> Iterator[Document]:
    """Yields abstracts with the variants that SETH relates to a gene, which is in `metadata`."""
    path = sources.path(f"variants/{_SETH[_SPLIT.value]}")
    for record in (each["document"] for each in json.loads(path.read_bytes())["documents"]):
        mentions = {
            m["ID"]: Mention(m["begin"], m["end"], m["text"], m["type"], metadata={})
            for m in record["entities"]
        }
        for relation in record["relations"]:
            gene, variant = sorted(
                (mentions[relation["arg1"]], mentions[relation["arg2"]]),
                key=lambda mention: mention.type != "Gene",
            )
            if gene.type == "Gene" and variant.type == "SNP":
                variant.metadata = {"gene": gene}
        variants = [m for m in mentions.values() if m.type == "SNP"]
        if any(variant.metadata for variant in variants):
            retyped = [dataclasses.replace(variant, type="Variant") for variant in variants]
            yield Document(record["ID"], record["text"], retyped)


def _symbols(gene: Mention, linked: Document, linker: Linker) -> set[str]:
    """SETH gives a gene no id, so its symbol is its own text or what that text is linked to."""
    same = [m for m in linked.entities if m.start < gene.end and gene.start < m.end]
    same += next(linker.link([Document(linked.id, linked.text, [gene])])).entities
    names = [gene.text, *(m.concept_name for m in same if m.type == "Gene" and m.concept_name)]
    return {name.partition(" (")[0].upper() for name in names}


def genes(linker: Linker) -> Iterator[Row]:
    """Scores the gene in the id of each variant that SETH relates to one."""
    gold, right, wrong = list(_seth()), [], []
    for truth, linked in zip(gold, _linked(gold, linker), strict=True):
        for wanted, found in zip(truth.entities, _variants(linked), strict=True):
            if not wanted.metadata:
                continue
            symbol = found.concept_id.split(":")[1].upper() if found.concept_id else None
            right.append(symbol in _symbols(wanted.metadata["gene"], linked, linker))
            wrong.append(bool(symbol) and not right[-1])
            if _MISSES.value and not right[-1]:
                around = truth.text[max(found.start - 70, 0) : found.end + 40]
                print(found.text, wanted.metadata["gene"].text, found.concept_id, around, sep="\t")
    yield _share("SETH: right gene", right)
    yield _share("SETH: wrong gene", wrong)


def main(_: list[str]) -> None:
    linker = linking.load("standard")
    running.print_table(["", "Mentions", "%"], [*changes(linker), *genes(linker)])


if __name__ == "__main__":
    running.start(main)
