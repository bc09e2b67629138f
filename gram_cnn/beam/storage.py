"""Gives local paths to files and model folders that live on any of Beam's file systems."""

import contextlib
import posixpath
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from apache_beam.io.filesystem import CompressionTypes
from apache_beam.io.filesystems import FileSystems

from gram_cnn.files import drafts
from gram_cnn.formats.machinery import companions


def is_remote(path: str) -> bool:
    """Whether a path holds a scheme, such as gs://."""
    return "://" in path


def matching(*patterns: str) -> list[str]:
    """Returns the files that match any of the glob patterns."""
    results = FileSystems.match(list(patterns))
    paths = {file.path for result in results for file in result.metadata_list}
    return sorted(path for path in paths if not drafts.is_hidden(path))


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
def local_file(path: str) -> Iterator[Path]:
    """Yields the file, or a copy with the same name beside the text that it annotates."""
    if not is_remote(path):
        yield Path(path)
        return
    parent, name = posixpath.split(path)
    beside = matching(*(f"{parent}/{pattern}" for pattern in companions.patterns(Path(name))))
    with _copies([path, *beside]) as folder:
        yield folder / name


@contextlib.contextmanager
def local_vocabularies(names: Iterable[str]) -> Iterator[list[str]]:
    """Yields the names with each remote path in them, as in Gene=gs://a/b.csv, made local."""
    with contextlib.ExitStack() as stack:

        def copy(remote: re.Match[str]) -> str:
            return str(stack.enter_context(local_file(remote[0])))

        yield [re.sub(r"\w+://[^,]+", copy, name) for name in names]


@contextlib.contextmanager
def local_model(model: str) -> Iterator[str]:
    """Yields a bundled name or a local folder as it is, or a copy of a remote folder."""
    if not is_remote(model):
        yield model
        return
    parent = model.rstrip("/")
    with _copies(matching(f"{parent}/*.json", f"{parent}/*.h5")) as folder:
        yield str(folder)
