"""Reads documents, and loads taggers and linkers, from any of Beam's file systems."""

import contextlib
import functools
import os
import posixpath
import shutil
import tempfile
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import apache_beam as beam
from apache_beam.io.filesystem import CompressionTypes
from apache_beam.io.filesystems import FileSystems

import gram_cnn
from gram_cnn import linking
from gram_cnn.core.document import Document
from gram_cnn.core.errors import InputError
from gram_cnn.files import drafts
from gram_cnn.formats.machinery import companions
from gram_cnn.formats.machinery.source import Options
from gram_cnn.formats.reading import InputFile, read_file

if TYPE_CHECKING:
    from gram_cnn.linking.linker import Linker
    from gram_cnn.tagging.tagger import Tagger

loading = threading.Lock()
"""Held around `tagger` and `linker`, so that a worker's threads share one of each."""


def count(name: str, amount: int = 1) -> None:
    """Adds to one of our counters."""
    beam.metrics.Metrics.counter("gram_cnn", name).inc(amount)


def is_remote(path: str) -> bool:
    """Whether a path holds a scheme, such as gs://."""
    return "://" in path


def matching(*patterns: str) -> dict[str, int]:
    """Returns the files that match any of the glob patterns, in order, with their sizes."""
    files = (file for result in FileSystems.match(list(patterns)) for file in result.metadata_list)
    return dict(sorted((f.path, f.size_in_bytes) for f in files if not drafts.is_hidden(f.path)))


@contextlib.contextmanager
def _copies(paths: Iterable[str]) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        for path in paths:
            with (
                FileSystems.open(path, compression_type=CompressionTypes.UNCOMPRESSED) as remote,
                Path(folder, posixpath.basename(path)).open("wb") as local,
            ):
                shutil.copyfileobj(remote, local)
        yield Path(folder)


@contextlib.contextmanager
def _local_file(path: str) -> Iterator[Path]:
    """Yields the file, or a copy with the same name beside the text that it annotates."""
    if not is_remote(path):
        yield Path(path)
        return
    parent, name = posixpath.split(path)
    beside = matching(*(f"{parent}/{pattern}" for pattern in companions.patterns(Path(name))))
    with _copies([path, *beside]) as folder:
        yield folder / name


def read(
    path: str, one_of_many: bool, errors: list[dict], format: str | None, reading: dict[str, Any]
) -> Iterator[Document]:
    """Yields a file's documents, and adds its faults to `errors`.

    A fault of the storage is raised, so that the runner tries the file again.
    """
    with _local_file(path) as local:

        def record(error: InputError) -> None:
            # The fault may lie in a companion, or in a member of an archive.
            name = error.path.removeprefix(f"{local.parent}{os.sep}")
            place = path.removesuffix(local.name) + name
            errors.append({"path": place, "line": error.line, "problem": error.problem})
            count("errors")

        options = Options(on_error=record, annotations=False, **reading)
        try:
            yield from read_file(InputFile(local, Path(local.name)), format, options, one_of_many)
        except InputError as error:
            record(error)


def local_model(model: str, copies: contextlib.ExitStack) -> str | Path:
    """Returns a bundled name or a local folder as it is, or a copy of a remote folder."""
    if not is_remote(model):
        return model
    files = matching(posixpath.join(model, "*.json"), posixpath.join(model, "*.h5"))
    return copies.enter_context(_copies(files))


@functools.lru_cache(maxsize=8)
def tagger(models: tuple[str, ...], min_confidence: float) -> "Tagger":
    """Loads bundled models or model folders, once in each process."""
    count("model_loads")
    with contextlib.ExitStack() as copies:
        local = [local_model(model, copies) for model in dict.fromkeys(models)]
        return gram_cnn.load(*local, min_confidence=min_confidence)


@functools.lru_cache(maxsize=8)
def linker(settings: linking.Settings, types: tuple[str, ...] | None = None) -> "Linker":
    """Builds a linker, once in each process. `types` are the mention types that can occur."""
    with contextlib.ExitStack() as copies:
        return settings.with_paths(lambda path: copies.enter_context(_local_file(path))).load(types)
