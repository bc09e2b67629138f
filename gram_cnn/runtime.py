"""Settings that TensorFlow reads only as it starts."""

import contextlib
import gc
import os
import sys

_MAX_THREADS = 8  # Beyond this, the one thread that reads and writes cannot keep up.
_only_tagging = False


def cores() -> int:
    """Returns how many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def tagging_threads() -> int:
    """Returns how many batches to tag at once."""
    return min(cores(), _MAX_THREADS)


def only_tagging() -> None:
    """Says that this process uses TensorFlow for nothing else, so that it may be tuned to tag."""
    global _only_tagging
    _only_tagging = True
    # A core for each batch is faster than all cores for each operation.
    os.environ.setdefault("TF_NUM_INTRAOP_THREADS", "1")
    os.environ.setdefault("TF_NUM_INTEROP_THREADS", str(tagging_threads()))


def start_tensorflow() -> None:
    """Imports TensorFlow, quietly and with its fast matrix products. The environment overrides."""
    if "tensorflow" in sys.modules:
        return
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")  # Off by default on AMD processors.
    os.environ.setdefault("KERAS_BACKEND", "tensorflow")
    with contextlib.ExitStack() as after:
        # The import makes a million objects and no garbage, so looking for some only wastes time.
        if gc.isenabled():
            gc.disable()
            after.callback(gc.enable)
        if _only_tagging:
            after.callback(gc.freeze)
            # Keras spends a second importing these if it can, to plot images and read sound.
            for name in {"matplotlib", "scipy"} - sys.modules.keys():
                sys.modules[name] = None  # type: ignore[assignment]
                after.callback(sys.modules.pop, name)
        if os.environ["TF_CPP_MIN_LOG_LEVEL"] == "3":  # Its first notices ignore the log level.
            standard_error = os.dup(2)
            after.callback(os.close, standard_error)
            after.callback(os.dup2, standard_error, 2)
            os.dup2(after.enter_context(open(os.devnull, "wb")).fileno(), 2)
        import tensorflow  # noqa: F401
