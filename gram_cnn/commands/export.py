"""Usage: gram-cnn export [--model=MODEL] --output=DIR

Writes a model as a SavedModel, which needs only TensorFlow to run.
"""

import sys
import warnings

from absl import flags

import gram_cnn

MODEL = flags.DEFINE_string("model", None, "A model folder or a bundled name; biomedical if none.")
OUTPUT = flags.DEFINE_string("output", None, "The folder to create.")


def main(arguments: list[str]) -> None:
    """Exports."""
    if arguments:
        raise flags.Error("export takes --model=MODEL and --output=DIR, and nothing else.")
    with warnings.catch_warnings(record=True) as notes:
        gram_cnn.export(MODEL.value, OUTPUT.value)
    for note in notes:
        print(f"gram-cnn: {note.message}", file=sys.stderr)
