"""Usage: python -m experiments.nested [--data=DIR] [--seeds=1,2]

Trains on GENIA's nested terms with plain `gram-cnn train`, and scores the last 200 abstracts.
"""

import dataclasses
import statistics
import tarfile
import time
from pathlib import Path
from xml.etree import ElementTree

from absl import flags

import gram_cnn
from experiments import corpora, download, running
from gram_cnn import Document, Mention, formats
from gram_cnn.models import model_folder
from gram_cnn.process import runtime

SEEDS = flags.DEFINE_list("seeds", ["1", "2"], "A run for each.")

_FOLDER = running.RUNS / "nested"
_TYPES = ("DNA", "RNA", "protein", "cell_line", "cell_type")
_SPLIT = {"train": slice(0, 1620), "dev": slice(1620, 1800), "test": slice(1800, 2000)}


def _append(element: ElementTree.Element, document: Document) -> None:
    """Adds an element's text to the document, with the terms in it."""
    start = len(document.text)
    document.text += element.text or ""
    for child in element:
        _append(child, document)
        document.text += child.tail or ""
    for name in _TYPES:
        if element.get("sem", "").startswith(f"G#{name}"):
            text = document.text[start:]
            document.entities.append(Mention(start, start + len(text), text, name))


def read_genia() -> list[Document]:
    """Returns the 2,000 abstracts as running text, so that the tagger must find the sentences."""
    path = download.fetch("genia", corpora.data_folder()) / "GENIAcorpus3.02.tgz"
    with tarfile.open(path) as archive:
        xml = archive.extractfile("GENIA_term_3.02/GENIAcorpus3.02.xml")
        articles = ElementTree.parse(xml).iter("article")  # type: ignore[arg-type]
    documents = []
    for article in articles:
        document = Document(article.findtext(".//bibliomisc", "").removeprefix("MEDLINE:"), "")
        for sentence in article.iter("sentence"):
            document.text += " " if document.text else ""
            _append(sentence, document)
        document.entities.sort(key=lambda mention: (mention.start, -mention.end))
        documents.append(document)
    return documents


def _flattened(folder: Path) -> Path:
    """Saves the model without its inner depths: a flat model of the same shape."""
    model = model_folder.load(folder)
    for name in ("scores.kernel", "scores.bias"):
        model.weights[name] = model.weights[name][..., : len(model.tagset.names)]
    model_folder.save(dataclasses.replace(model, depths=1), _FOLDER / "flat")
    return _FOLDER / "flat"


def _relative_speed(folder: Path, texts: list[str]) -> float:
    """Compares the processor time that the model and its flat form take, in alternate rounds."""
    runtime.only_tagging()
    nested, flat = gram_cnn.load(folder), gram_cnn.load(_flattened(folder))
    seconds: dict[object, list[float]] = {nested: [], flat: []}
    for tagger in [nested, flat] * 4:
        start = time.process_time()
        list(tagger.tag(texts))
        seconds[tagger].append(time.process_time() - start)
    return statistics.median(seconds[flat]) / statistics.median(seconds[nested])


def main(_: list[str]) -> None:
    """Prints a row for each seed, their mean, and the speed of tagging."""
    documents = read_genia()
    files = {name: _FOLDER / f"{name}.jsonl" for name in _SPLIT}
    _FOLDER.mkdir(parents=True, exist_ok=True)
    for name, part in _SPLIT.items():
        formats.write(documents[part], files[name], "jsonl")
    data, rows = [f"--train={files['train']}", f"--dev={files['dev']}"], {}
    for seed in SEEDS.value:
        folder = running.train(_FOLDER / f"seed-{seed}", *data, f"--seed={seed}")
        result = running.evaluate(folder, f"--gold={files['test']}")
        rows[seed] = [result[name] for name in ("precision", "recall", "f1")]
        rows[seed] += [result["outer"]["f1"], result["inner"]["recall"]]
    rows["Mean"] = [statistics.mean(column) for column in zip(*rows.values(), strict=True)]
    running.print_table(
        ["Seed", "P", "R", "F1", "Outer F1", "Inner recall"],
        ([name, *(f"{100 * score:.2f}" for score in scores)] for name, scores in rows.items()),
    )
    speed = _relative_speed(folder, [document.text for document in documents])
    print(f"\nTagging runs at {speed:.2f} times the speed of a flat model of the same shape.")


if __name__ == "__main__":
    running.start(main)
