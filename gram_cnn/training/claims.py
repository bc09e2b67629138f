"""Keeps a run from replacing a model, another run or its own inputs."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from gram_cnn.core.errors import GramCnnError, option
from gram_cnn.files import locks
from gram_cnn.jobs.guard import protect
from gram_cnn.models import model_folder
from gram_cnn.training import checkpoint


def require_room(folder: Path, overwrite: bool) -> None:
    """Refuses a folder in which training would replace a model, unless that is asked for."""
    if folder.exists() and not folder.is_dir():
        raise GramCnnError(f"{folder} is a file; expected a folder.")
    taken = [name for name in model_folder.FILES if (folder / name).exists()]
    if taken and not overwrite and not (folder / checkpoint.NAME).exists():
        raise GramCnnError(
            f"{folder} already holds a model ({taken[0]}). Choose another folder, "
            f"or give {option('overwrite', True)} to replace it."
        )


def spare(folder: Path, inputs: Iterable[object]) -> None:
    """Refuses a folder that is a corpus, or in which training would replace an input file."""
    paths = [Path(each) for each in inputs if isinstance(each, str | os.PathLike)]
    if any(path.is_dir() and path.resolve() == folder.resolve() for path in paths):
        raise GramCnnError(f"{folder} is a corpus. Choose another {option('model_dir')}.")
    files = [path for path in paths if path.is_file()]
    for name in (*model_folder.FILES, "metrics.jsonl"):
        protect(folder / name, files, setting="model_dir", models=False)


@contextlib.contextmanager
def claimed(folder: Path, overwrite: bool) -> Iterator[None]:
    """Keeps other runs out of `folder`. One that was made for nothing is removed again."""
    made = not folder.exists()
    try:
        with locks.refusing(folder / ".training.lock", f"Another run is training in {folder}."):
            require_room(folder, overwrite)
            yield
    finally:
        if made:
            with contextlib.suppress(OSError):
                folder.rmdir()
