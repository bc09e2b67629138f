"""GRAM-CNN: finds genes, diseases and chemicals in biomedical text.

>>> import gram_cnn
>>> tagger = gram_cnn.load("disease")
>>> [m.text for d in tagger.tag(["He has Wilson disease."]) for m in d.entities]
['Wilson disease']
"""

import os
from typing import TYPE_CHECKING

from gram_cnn.document import Document, Mention
from gram_cnn.errors import GramCnnError

if TYPE_CHECKING:
    from gram_cnn.tagging.tagger import Tagger

__all__ = ["Document", "GramCnnError", "Mention", "load"]
__version__ = "0.1.0"


def load(*models: str | os.PathLike[str], min_confidence: float = 0.0) -> "Tagger":
    """Loads one or more models, each a bundled name or a model folder, as one tagger.

    Args:
        min_confidence: Mentions less probable than this are left out.
    """
    from gram_cnn.tagging.tagger import Tagger

    return Tagger(models, min_confidence=min_confidence)
