"""Shows how the time and memory of `gram-cnn summarize` grow with the number of documents.

Usage: python -m experiments.benchmarks.summarizing TAGGED_FILE [--documents=10000,1000000]

The documents of the file are repeated up to each size. In every copy a third of the concepts are
made new, so that concepts and pairs keep growing in number, and faster than they do in real text.
"""

import dataclasses
import itertools
import zlib
from collections.abc import Iterator

from absl import flags

from experiments import running
from experiments.benchmarks.measuring import HOME, measure
from gram_cnn import Document, GramCnnError, Mention, formats

DOCUMENTS = flags.DEFINE_list("documents", ["10000", "1000000"], "The sizes to run.")


def _copies(documents: list[Document]) -> Iterator[Document]:
    def renamed(mention: Mention, copy: int) -> Mention:
        name = mention.concept_id or mention.text
        if zlib.crc32(name.encode()) % 3:
            return mention
        return dataclasses.replace(mention, concept_id=f"COPY{copy}:{zlib.crc32(name.encode())}")

    for copy in itertools.count():
        for d in documents:
            mentions = [renamed(mention, copy) for mention in d.entities]
            # With no citation, a copy is not merged as a repeat.
            yield Document(f"{d.id}-{copy}", d.text, mentions, d.passages)


def main(paths: list[str]) -> None:
    documents = [document for path in paths for document in formats.read(path)]
    if not documents:
        raise GramCnnError("Name a tagged file, such as BioRED_TrainDev.PubTator.")
    rows, tagged = [], HOME / "to-summarize.jsonl"
    for size in map(int, DOCUMENTS.value):
        formats.write(itertools.islice(_copies(documents), size), tagged)
        for name, *more in (["review.html"], ["pairs.csv", "--pairs"]):
            output = HOME / name
            cost = measure(*running.GRAM_CNN, "summarize", tagged, f"--output={output}", *more)
            sizes = (cost.megabytes, output.stat().st_size / 1e6)
            rows.append([f"{size:,}", name, f"{cost.seconds:.1f}", *(f"{s:,.0f}" for s in sizes)])
    tagged.unlink()
    running.print_table(["Documents", "Output", "Seconds", "Peak MB", "Output MB"], rows)


if __name__ == "__main__":
    running.start(main)
