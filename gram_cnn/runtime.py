"""Settings that TensorFlow reads only as it starts."""

import contextlib
import gc
import os
import sys


def cores() -> int:
    """Returns how many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def start_tensorflow() -> None:
    """Imports TensorFlow, quietly and with its fast matrix products. The environment overrides."""
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")  # Off by default on AMD processors.
    os.environ.setdefault("KERAS_BACKEND", "tensorflow")
    if "tensorflow" in sys.modules:
        return
    with contextlib.ExitStack() as restore:
        # The import makes a million objects and no garbage, so looking for some only wastes time.
        if gc.isenabled():
            gc.disable()
            restore.callback(gc.enable)
        if os.environ["TF_CPP_MIN_LOG_LEVEL"] == "3":  # Its first notices ignore the log level.
            standard_error = os.dup(2)
            restore.callback(os.close, standard_error)
            restore.callback(os.dup2, standard_error, 2)
            os.dup2(restore.enter_context(open(os.devnull, "wb")).fileno(), 2)
        import tensorflow  # noqa: F401
