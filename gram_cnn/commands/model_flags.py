"""The flags of every command that runs a model."""

from typing import TYPE_CHECKING

from absl import flags

import gram_cnn
from gram_cnn import runtime

if TYPE_CHECKING:
    from gram_cnn.tagging.tagger import Tagger

MODEL = flags.DEFINE_list(
    "model", None, "Model folders or bundled names: disease, gene, chemical, jnlpba."
)
MIN_CONFIDENCE = flags.DEFINE_float(
    "min_confidence", 0.0, "Leave out mentions less probable than this.", 0.0, 1.0
)


def names() -> list[str]:
    """Returns the models that the flags name."""
    if not MODEL.value:
        raise flags.Error("--model is required: a bundled name, such as disease, or a folder.")
    return MODEL.value


def load_tagger() -> "Tagger":
    """Loads the models that the flags name."""
    runtime.only_tagging()
    return gram_cnn.load(*names(), min_confidence=MIN_CONFIDENCE.value)
