"""The flags of every command that runs a model."""

from typing import TYPE_CHECKING

from absl import flags

from gram_cnn.process import runtime

if TYPE_CHECKING:
    from gram_cnn.tagging.tagger import Tagger

MODEL = flags.DEFINE_list(
    "model",
    None,
    "Model folders or bundled names: biomedical (the default), disease, gene, chemical, jnlpba.",
)
MIN_CONFIDENCE = flags.DEFINE_float(
    "min_confidence", 0.0, "Leave out mentions less probable than this.", 0.0, 1.0
)


def names() -> list[str]:
    """Returns the models that the flags name."""
    from gram_cnn.models import model_folder

    if MODEL.value == []:  # Most likely an unset shell variable.
        raise flags.Error("--model is empty; expected a bundled name or a folder.")
    return MODEL.value or [model_folder.DEFAULT]


def load_tagger(*, lazy: bool = False) -> "Tagger":
    """Loads the models that the flags name. A `lazy` tagger may be forked until its first text."""
    runtime.only_tagging()
    from gram_cnn.tagging.tagger import Tagger

    return Tagger(names(), min_confidence=MIN_CONFIDENCE.value, lazy=lazy)
