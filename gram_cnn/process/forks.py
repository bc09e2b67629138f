"""TensorFlow's threads do not survive a fork: a child that used it would wait for ever."""

import os

from gram_cnn.core.errors import GramCnnError

_user: int | None = None


def require_usable() -> None:
    """Notes that this process runs a model, or refuses if it was forked from one that had."""
    global _user
    _user = _user or os.getpid()
    if _user != os.getpid():
        raise GramCnnError(
            "This process was forked after a model was loaded, and TensorFlow cannot run in it. "
            'Start workers with multiprocessing.get_context("spawn"), or load the model only in '
            "the workers."
        )
