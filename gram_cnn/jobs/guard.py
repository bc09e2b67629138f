"""Refuses an output that would destroy something that the run reads, or a model."""

import contextlib
import os
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path

from gram_cnn.core.errors import GramCnnError, InputError, option
from gram_cnn.formats.machinery.companions import with_companions
from gram_cnn.formats.machinery.report import Report
from gram_cnn.formats.reading import list_files

_MANIFEST = "model.json"
_TRAINING_RECORDS = ("checkpoint.h5", "metrics.jsonl", "learning-curve.png")
_BUNDLED = Path(__file__).resolve().parent.parent / "bundled"


def identity(path: str | os.PathLike[str], dash: int = 0) -> tuple[int, int] | None:
    """What two names of one regular file have in common. "-" stands for the descriptor `dash`."""
    with contextlib.suppress(OSError, ValueError):
        status = os.stat(dash if os.fspath(path) == "-" else path)
        if stat.S_ISREG(status.st_mode) and status.st_ino:
            return status.st_dev, status.st_ino
    return None


def is_new_redirection(path: Path) -> bool:
    """Whether this is an empty file that the shell has pointed standard output at."""
    redirected = identity("-", dash=1)
    return redirected is not None and identity(path) == redirected and not path.stat().st_size


def files_read(inputs: Iterable[str | os.PathLike[str]]) -> Iterator[Path]:
    """The files that these files and folders stand for, with their companions."""
    for path in inputs:
        with contextlib.suppress(InputError):  # Whoever reads it will say what is wrong.
            for file in list_files(Path(path), None, Report()):
                yield from with_companions(file.path)


def _is_of_a_model(path: Path) -> bool:
    if path.is_relative_to(_BUNDLED):
        return True
    if not ((path.parent / _MANIFEST).is_file() and (path.parent / "weights.h5").is_file()):
        return False
    from gram_cnn.models import model_folder

    return path.name.lower() in (*model_folder.FILES, *_TRAINING_RECORDS)


def protect(
    output: str | os.PathLike[str],
    inputs: Iterable[str | os.PathLike[str]] = (),
    *,
    setting: str = "output",
    models: bool = True,
) -> None:
    """Raises if writing `output` would change an input or a model. Call it before any work.

    Args:
        output: A path, or "-" for standard output, which the shell may have pointed at a file.
        inputs: All that is read, under any name: files, folders, and "-" for standard input.
        setting: The setting that names the output, for the message.
        models: Whether the files of every model count, even of one that this run does not use.
    """
    piped = os.fspath(output) == "-"
    name = "standard output" if piped else os.fspath(output)
    advice = f"Choose another {option(setting)}."
    places = (Path(os.path.abspath(output)), Path(os.path.realpath(output)))
    if models and not piped and any(map(_is_of_a_model, places)):
        raise GramCnnError(f"{name} is a file of a model. {advice}")
    if (written := identity(output, dash=1)) and written in map(identity, files_read(inputs)):
        raise GramCnnError(f"{name} is an input. {advice}")
