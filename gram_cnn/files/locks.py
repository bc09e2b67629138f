"""Locks between processes. The system frees one when its holder dies, however that happens."""

import contextlib
import errno
from collections.abc import Iterator
from pathlib import Path

from gram_cnn.core.errors import GramCnnError

_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP)


@contextlib.contextmanager
def refusing(path: Path, busy: str) -> Iterator[None]:
    """Holds the lock file `path`, or raises an error with the message `busy` if another does.

    On a file system that has no locks, the work goes on without one.
    """
    import filelock

    # filelock would take a folder in which no file can be made for a lock that is held.
    path.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.suppress(FileExistsError, PermissionError):
        path.touch(exist_ok=False)
    # filelock's own substitute for missing locks would outlive a killed holder.
    lock = filelock.FileLock(path, thread_local=False, fallback_to_soft=False)
    try:
        lock.acquire(timeout=0)
    except filelock.Timeout:
        raise GramCnnError(busy) from None
    except OSError as error:
        if error.errno not in _NO_LOCKS:
            raise
    try:
        yield
    finally:
        # Removed while held: filelock starts again when it wins a file that has gone. Windows
        # refuses, and there filelock removes the file itself.
        with contextlib.suppress(OSError):
            path.unlink()
        lock.release()
