"""Usage: gram-cnn demo

Tags three made-up abstracts with the default model, and shows the mentions.
"""

import sys
from pathlib import Path

import gram_cnn
from gram_cnn import formats
from gram_cnn.process import runtime

EXAMPLES = Path(gram_cnn.__file__).parent / "bundled" / "examples.jsonl"


def main(_: list[str]) -> None:
    """Runs the demonstration."""
    runtime.only_tagging()
    tagger = gram_cnn.load()
    formats.write(tagger.tag(formats.read(EXAMPLES)), "-", "terminal")
    print("To tag your own text: gram-cnn tag FILE", file=sys.stderr)
