"""Puts a trained model in the package."""

import shutil
import tempfile
from pathlib import Path

from gram_cnn.models import model_folder


def install(folder: Path, name: str) -> None:
    """Copies a model into the package, less the files that all the bundled models share."""
    with tempfile.TemporaryDirectory() as scratch:
        model_folder.save(model_folder.load(folder), Path(scratch))
        (model_folder.BUNDLED / name).mkdir(exist_ok=True)
        for file in ("weights.h5", model_folder.MANIFEST):
            shutil.copy(Path(scratch, file), model_folder.BUNDLED / name)
        for file in ("vectors.h5", "word_classes.h5"):
            shutil.copy(Path(scratch, file), model_folder.BUNDLED)
