"""The hidden folders in which outputs are built.

A draft folder is named after its output, so the next writer of that output removes one that a
killed run left.
"""

import contextlib
import errno
import hashlib
import os
import re
import shutil
import uuid
from collections.abc import Iterator
from pathlib import Path

from gram_cnn.core.errors import GramCnnError
from gram_cnn.files import locks

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def is_hidden(path: str) -> bool:
    """Whether a path is that of a draft or of its lock."""
    return re.search(r"\.partial-[0-9a-f]{8}", path) is not None


@contextlib.contextmanager
def draft_folder(folder: Path, output: str = "") -> Iterator[Path]:
    """Yields an empty hidden folder within `folder`. A second writer of one output is refused.

    Args:
        output: The name in `folder` that is being written. Empty for the folder's own contents.
    """
    folder = Path(os.path.realpath(folder))
    if folder.is_file():
        raise GramCnnError(f"{folder} is a file; expected a folder.")
    hidden = folder / f".partial-{hashlib.sha256(os.fsencode(output)).hexdigest()[:8]}"
    busy = f"another run is writing {folder / output}. Wait for it, or write elsewhere."
    try:
        with locks.refusing(hidden.with_name(f"{hidden.name}.lock"), busy):
            shutil.rmtree(hidden, ignore_errors=True)
            # Where two machines cannot see each other's locks, they still share no draft.
            own = hidden / uuid.uuid4().hex[:8]
            own.mkdir(parents=True)
            try:
                yield own
            finally:
                shutil.rmtree(hidden, ignore_errors=True)
    except OSError as error:
        # Name the user's file: a full disk names none, and other faults name the draft.
        unnamed = error.filename is None and error.errno in _NO_ROOM
        if unnamed or str(error.filename).startswith(str(hidden)):
            error.filename = str(folder / output)
        raise
