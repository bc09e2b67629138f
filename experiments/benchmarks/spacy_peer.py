"""spaCy's NER, the architecture of scispaCy. Runs in the peers' own environment.

train MODEL TRAIN.jsonl DEV.jsonl | tag MODEL LINES OUTPUT.jsonl PROCESSES | latency MODEL LINES
"""

import json
import random
import statistics
import sys
import time
from pathlib import Path

import spacy
from spacy.training import Example

_EPOCHS = 12


def train(model: str, *files: str) -> None:
    """Keeps the epoch with the best development F1."""
    spacy.util.fix_random_seed(1)
    nlp = spacy.blank("en")
    nlp.add_pipe("ner")

    def example(record: dict) -> Example:
        gold = nlp.make_doc(record["text"])
        spans = [gold.char_span(e["start"], e["end"], e["type"]) for e in record["entities"]]
        gold.ents = spacy.util.filter_spans(filter(None, spans))
        return Example(nlp.make_doc(record["text"]), gold)

    examples, dev = (
        [example(json.loads(line)) for line in Path(file).read_bytes().splitlines()]
        for file in files
    )
    optimizer = nlp.initialize(lambda: examples)
    best = -1.0, b""
    for epoch in range(1, _EPOCHS + 1):
        random.shuffle(examples)
        for batch in spacy.util.minibatch(examples, 4):
            nlp.update(batch, drop=0.1, sgd=optimizer)
        score = nlp.evaluate(dev)["ents_f"]
        print(f"spaCy, epoch {epoch}: development F1 {100 * score:.2f}", file=sys.stderr)
        best = max(best, (score, nlp.to_bytes()))
    nlp.from_bytes(best[1]).to_disk(model)


def tag(model: str, lines: str, output: str, processes: str) -> None:
    """Tags from file to file."""
    nlp = spacy.load(model)
    with open(lines, encoding="utf-8") as source, open(output, "w", encoding="utf-8") as target:
        texts = (line.rstrip("\n") for line in source)
        for number, doc in enumerate(nlp.pipe(texts, n_process=int(processes), batch_size=64), 1):
            entities = [
                {"start": e.start_char, "end": e.end_char, "text": e.text, "type": e.label_}
                for e in doc.ents
            ]
            print(json.dumps({"id": number, "text": doc.text, "entities": entities}), file=target)


def latency(model: str, lines: str) -> None:
    """Prints the median seconds for one text through a loaded pipeline."""
    nlp, seconds = spacy.load(model), []
    for text in Path(lines).read_text("utf-8").splitlines():
        start = time.perf_counter()
        nlp(text)
        seconds.append(time.perf_counter() - start)
    print(statistics.median(seconds))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
