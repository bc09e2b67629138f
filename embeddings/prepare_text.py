"""Prints the text that the bundled vectors are trained on.

python -m embeddings.prepare_text TEXT... [--data=DIR] > text.txt
"""

import itertools
import random
import sys

from experiments import corpora, running, unlabelled


def main(paths: list[str]) -> None:
    training = (
        " ".join(document.text.split())
        for corpus in corpora.CORPORA.values()
        for document in corpus.read(corpus.train, corpus.dev)
    )
    held_out = unlabelled.HeldOut.benchmarks()
    texts = set(itertools.chain(unlabelled.lines(paths), training))
    kept = sorted(text for text in texts if text not in held_out)
    random.Random(0).shuffle(kept)
    sys.stdout.buffer.writelines(f"{text}\n".encode() for text in kept)
    print(f"Kept {len(kept):,} of {len(texts):,} distinct lines.", file=sys.stderr)


if __name__ == "__main__":
    running.start(main)
