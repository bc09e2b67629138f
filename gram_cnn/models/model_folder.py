"""A model on disk: JSON and HDF5, with nothing that runs when it is loaded.

`model.json` holds the settings, the entity types and the SHA-256 of each other file. It is
written last, so a folder that has it is whole.
"""

import dataclasses
import json
import os
import weakref
from pathlib import Path
from typing import Any

import numpy as np

from gram_cnn import __version__
from gram_cnn.core.errors import GramCnnError, InputError
from gram_cnn.files import atomic, hdf5
from gram_cnn.files.checksums import checksum
from gram_cnn.models.config import NetworkConfig, TextConfig
from gram_cnn.text.tagset import TagSet
from gram_cnn.vectors import store, word_classes
from gram_cnn.vectors.word_classes import WordClasses

FORMAT_VERSION = 3
MANIFEST = "model.json"
FILES = (MANIFEST, "weights.h5", "vectors.h5", "word_classes.h5", "lexicon.json")
BUNDLED = store.BUNDLED.parent
DEFAULT = "biomedical"

_LARGE = 1 << 20  # A table of more weights than this is stored as float16.
# The names that weights had before format 3, and have now.
_RENAMED = {
    "unknown": "word_vector.unknown",
    "hashed": "hashed_words.embeddings",
    "pos": "pos_embedding.embeddings",
    "marks": "lexicon_marks.embeddings",
} | {
    old + weight: new + weight
    for old, new in [
        ("transform.", "highway."),
        ("gate.", "highway.gate_"),
        ("word.", "projection."),
        ("encoder.", "gram_conv."),
    ]
    for weight in ("kernel", "bias")
}
# Models with the same vectors or word classes share them in memory.
_loaded: "weakref.WeakValueDictionary[str, Any]" = weakref.WeakValueDictionary()


@dataclasses.dataclass(kw_only=True)
class Model:
    """Everything that tagging needs.

    Attributes:
        depths: 1 if mentions never overlap, 2 if they may hold others, and so on.
        encoder: The Keras config of a user's layer in GramConv's place.
        lexicon: Terms, each as tokens joined by spaces.
        calibration: Slope and intercept applied to the log-odds of each mention.
        confidence_floor: Mentions of a lower confidence are dropped.
        repair_brackets: Whether to mend mentions with an unbalanced bracket.
        whole_tokens: Whether to drop mentions that cut a token of a column file.
        agreement: Whether all uses of a word in a document vote on what it is.
        training: A record of how the model was trained. Nothing depends on it.
    """

    text: TextConfig
    network: NetworkConfig
    types: list[str]
    depths: int = 1
    encoder: dict[str, Any] | None = None
    pos_tags: list[str] = dataclasses.field(default_factory=list)
    calibration: tuple[float, float] = (1.0, 0.0)
    confidence_floor: float = 0.0
    repair_brackets: bool = False
    whole_tokens: bool = False
    agreement: bool = False
    training: dict[str, Any] = dataclasses.field(default_factory=dict)
    lexicon: list[str] = dataclasses.field(default_factory=list)
    vectors: store.Vectors | None = None
    word_classes: WordClasses | None = None
    weights: dict[str, np.ndarray] = dataclasses.field(default_factory=dict)

    @property
    def tagset(self) -> TagSet:
        """The tags that the network scores."""
        return TagSet(tuple(self.types), self.network.scheme)


_PLAIN_FIELDS = (
    "types",
    "depths",
    "encoder",
    "pos_tags",
    "calibration",
    "confidence_floor",
    "repair_brackets",
    "whole_tokens",
    "agreement",
    "training",
)


def save(model: Model, folder: Path) -> None:
    """Writes the model's files into `folder`. Those there stay until all the new ones are whole."""
    with atomic.updating(folder, last=MANIFEST) as draft:
        _write(model, draft)


def _write(model: Model, folder: Path) -> None:
    files = ["weights.h5"]
    with hdf5.writing(folder / "weights.h5", "weights", FORMAT_VERSION) as file:
        for name, values in model.weights.items():
            file[name] = values.astype(np.float16) if values.size > _LARGE else values
    if model.vectors:
        files.append("vectors.h5")
        store.write(folder / "vectors.h5", [model.vectors])
    if model.word_classes:
        files.append("word_classes.h5")
        word_classes.write(folder / "word_classes.h5", model.word_classes)
    if model.lexicon:
        files.append("lexicon.json")
        write_json(folder / "lexicon.json", model.lexicon)
    manifest = {
        "format_version": FORMAT_VERSION,
        "saved_by": f"gram-cnn {__version__}",
        "text": dataclasses.asdict(model.text),
        "network": dataclasses.asdict(model.network),
        **{name: getattr(model, name) for name in _PLAIN_FIELDS},
        "files": {name: checksum(folder / name) for name in files},
    }
    write_json(folder / MANIFEST, manifest)


def write_json(path: Path, value: Any) -> None:
    """Writes a JSON file whole or not at all."""
    with atomic.replacing(path) as draft:
        draft.write_text(json.dumps(value, indent=1) + "\n", "utf-8")


def bundled_names() -> list[str]:
    """Returns the names of the models in the package."""
    return sorted(manifest.parent.name for manifest in BUNDLED.glob(f"*/{MANIFEST}"))


def locate(model: str | os.PathLike[str]) -> Path:
    """Finds a model. A bare bundled name always means the bundled model: `./gene` is a folder."""
    folder = BUNDLED / model if model in bundled_names() else Path(model)
    if not (folder / MANIFEST).is_file():
        raise GramCnnError(
            f"There is no model at {os.fspath(model)!r}: expected a folder with {MANIFEST}, "
            f"or one of {', '.join(bundled_names())}."
        )
    return folder


def _verified(folder: Path, name: str, expected: str) -> Path:
    path = folder / name
    if not path.exists() and (BUNDLED / name).exists() and checksum(BUNDLED / name) == expected:
        return BUNDLED / name  # The bundled models share their vectors and word classes.
    if checksum(path) != expected:
        raise InputError(str(path), None, f"damaged, or not the file that {MANIFEST} describes.")
    return path


def _upgraded(manifest: dict[str, Any]) -> dict[str, Any]:
    """Says what a model of an earlier format did, in the fields that came later."""
    if manifest["format_version"] < 2:
        manifest["text"]["layout"] = False
        manifest["network"]["word_classes"] = False
        manifest["agreement"] = False
        del manifest["network"]["crf_boundaries"]  # Without them, their weights are zeros.
    if manifest["format_version"] < 3:
        manifest.update(depths=1, encoder=None)
    return manifest


def _from_manifest(manifest: dict[str, Any], folder: Path) -> Model:
    if manifest["format_version"] > FORMAT_VERSION:
        raise InputError(str(folder), None, "saved by a newer gram-cnn. Upgrade to read it.")
    manifest = _upgraded(manifest)
    model = Model(
        text=TextConfig(**manifest["text"]),
        network=NetworkConfig(**manifest["network"]),
        **{name: manifest[name] for name in _PLAIN_FIELDS},
    )
    files = manifest["files"]
    weights = _verified(folder, "weights.h5", files["weights.h5"])
    with hdf5.reading(weights, "weights", FORMAT_VERSION) as file:
        for name, values in file.items():
            model.weights[_RENAMED.get(name, name)] = np.array(values, np.float32)
    for name, read in (("vectors", store.read), ("word_classes", word_classes.read)):
        if digest := files.get(f"{name}.h5"):
            path = _verified(folder, f"{name}.h5", digest)
            table = _loaded[digest] = _loaded.get(digest) or read(path)
            setattr(model, name, table)
    if digest := files.get("lexicon.json"):
        model.lexicon = json.loads(_verified(folder, "lexicon.json", digest).read_bytes())
    return model


def load(model: str | os.PathLike[str]) -> Model:
    """Reads a model folder or a bundled model."""
    folder = locate(model)
    try:
        return _from_manifest(json.loads((folder / MANIFEST).read_bytes()), folder)
    except (ValueError, KeyError, TypeError) as error:
        problem = f"not a valid model description ({type(error).__name__}: {error})."
        raise InputError(str(folder / MANIFEST), None, problem) from None
