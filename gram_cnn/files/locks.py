"""Locks between processes. The system frees one when its holder dies, however that happens."""

import contextlib
import errno
from collections.abc import Iterator
from pathlib import Path

from gram_cnn.core.errors import GramCnnError

_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP)


class Busy(GramCnnError):
    """Another process or thread holds the lock."""


@contextlib.contextmanager
def refusing(path: Path, busy: str, patience: float = 0) -> Iterator[bool]:
    """Holds the lock file `path`, or raises `Busy` with the message `busy` if another does.

    Yields False on a file system that has no locks, where the work goes on without one.

    Args:
        patience: Seconds to wait first. A negative number waits for ever.
    """
    import filelock

    # filelock would take a folder in which no file can be made for a lock that is held.
    path.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.suppress(FileExistsError, PermissionError):
        path.touch(exist_ok=False)
    # filelock's own substitute for missing locks would outlive a killed holder.
    lock = filelock.FileLock(path, thread_local=False, fallback_to_soft=False)
    try:
        lock.acquire(timeout=patience)
    except filelock.Timeout:
        raise Busy(busy) from None
    except OSError as error:
        if error.errno not in _NO_LOCKS:
            raise
    try:
        yield lock.is_locked
    finally:
        # Removed while held: filelock starts again when it wins a file that has gone. Windows
        # refuses, and there filelock removes the file itself.
        with contextlib.suppress(OSError):
            path.unlink()
        lock.release()


def waiting(path: Path) -> contextlib.AbstractContextManager[bool]:
    """Holds the lock file `path`, after waiting for as long as another does."""
    return refusing(path, "", patience=-1)
