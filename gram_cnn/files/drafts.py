"""The hidden folders in which outputs are built, and the removal of those that kills left.

A draft folder is named after its output and its machine, and its writer holds a lock beside it.
"""

import contextlib
import errno
import hashlib
import os
import platform
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from gram_cnn.core.errors import GramCnnError
from gram_cnn.files import locks

_NAME = re.compile(r"\.partial-(?P<output>[a-z0-9_]{8})(-(?P<machine>[a-f0-9]{8}))?")
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_CROWD = 1000
# Folders of so many entries are swept once, or filling one would take quadratic time.
_crowded: set[Path] = set()


def _digest(name: str) -> str:
    return hashlib.sha256(os.fsencode(name)).hexdigest()[:8]


def _lock_file(draft_folder: Path) -> Path:
    return draft_folder.with_name(f"{draft_folder.name}.lock")


def is_hidden(path: str) -> bool:
    """Whether a path is that of a draft or of its lock."""
    return _NAME.search(path) is not None


def sweep(folder: Path, output: str = "") -> None:
    """Removes the drafts in `folder` whose writers have died.

    On some shared file systems a lock is seen only by its own machine. So another machine's draft
    goes only if it is of `output`, which the caller is about to write.
    """
    if folder in _crowded:
        return
    try:
        names = os.listdir(folder)
    except OSError:
        return
    if len(names) > _CROWD:
        _crowded.add(folder)
    for match in filter(None, map(_NAME.fullmatch, names)):
        ours = match["machine"] in (None, _digest(platform.node()))
        if ours or match["output"] == _digest(output):
            with (
                contextlib.suppress(locks.Busy, OSError),
                locks.refusing(_lock_file(folder / match[0]), "") as locked,
            ):
                if locked:
                    shutil.rmtree(folder / match[0])


@contextlib.contextmanager
def draft_folder(folder: Path, output: str = "") -> Iterator[Path]:
    """Yields an empty hidden folder within `folder`. A second writer of one output is refused.

    Args:
        output: The name in `folder` that is being written. Empty for the folder's own contents.
    """
    folder = Path(os.path.realpath(folder))
    hidden = folder / f".partial-{_digest(output)}-{_digest(platform.node())}"
    busy = f"another run is writing {folder / output}. Wait for it, or write elsewhere."
    if folder.is_file():
        raise GramCnnError(f"{folder} is a file; expected a folder.")
    sweep(folder, output)
    try:
        # Another process's sweep may hold the lock for a moment.
        with locks.refusing(_lock_file(hidden), busy, patience=1):
            shutil.rmtree(hidden, ignore_errors=True)
            hidden.mkdir()
            try:
                yield hidden
            finally:
                shutil.rmtree(hidden, ignore_errors=True)
    except OSError as error:
        # Name the user's file: a full disk names none, and other faults name the draft.
        unnamed = error.filename is None and error.errno in _NO_ROOM
        if unnamed or str(error.filename).startswith(str(hidden)):
            error.filename = str(folder / output)
        raise
