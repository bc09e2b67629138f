"""GRAM-CNN: finds genes, diseases, chemicals and more in biomedical text.

>>> import gram_cnn
>>> tagger = gram_cnn.load("disease")
>>> [m.text for d in tagger.tag(["He has Wilson disease."]) for m in d.entities]
['Wilson disease']
"""

import importlib
from typing import TYPE_CHECKING

from gram_cnn.api import evaluate, export, load, to_frame, train
from gram_cnn.core.document import Document, Mention
from gram_cnn.core.errors import GramCnnError

__all__ = [
    "Document",
    "GramCnnError",
    "Mention",
    "evaluate",
    "export",
    "formats",
    "linking",
    "load",
    "summarize",
    "to_frame",
    "train",
]
__version__ = "0.3.0"

if TYPE_CHECKING:
    from gram_cnn import formats, linking
    from gram_cnn.summary import summarize
else:

    def __getattr__(name: str) -> object:
        """Imports a package when it is first used, which keeps `import gram_cnn` quick."""
        if name == "summarize":
            return importlib.import_module(f"{__name__}.summary").summarize
        if name not in ("formats", "linking", "scoring"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return importlib.import_module(f"{__name__}.{name}")
