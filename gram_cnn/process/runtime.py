"""How many cores there are, and the settings that TensorFlow reads only as it starts."""

import contextlib
import ctypes
import gc
import math
import os
import platform
import sys
from collections.abc import Iterator
from pathlib import Path

_MAX_THREADS = 8  # Beyond this, the one thread that reads and writes cannot keep up.
_CGROUPS, _OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # From glibc's malloc.h.
_MALLOC = {_M_TRIM_THRESHOLD: 512 << 20, _M_MMAP_THRESHOLD: 256 << 20, _M_ARENA_MAX: 1}
_command = _only_tagging = False


def _limits(version_2: str, *version_1: str) -> Iterator[list[int]]:
    """Yields the numbers in these files of this process's control groups, and of those above."""
    with contextlib.suppress(OSError):
        for line in _OWN_CGROUPS.read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            names = version_1 if controllers else [version_2]
            own = Path(group.lstrip("/"))
            for folder in (_CGROUPS / controllers / part for part in (own, *own.parents)):
                with contextlib.suppress(OSError, ValueError):  # No such file, or "max".
                    yield [int(n) for name in names for n in (folder / name).read_text().split()]


def _visible_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def cores() -> int:
    """Returns how many cores this process may use, within any container's quota."""
    limits = _limits("cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
    quotas = (math.ceil(quota / period) for quota, period in limits if quota > 0)
    return min([_visible_cores(), *quotas])


def memory() -> int:
    """Returns how many bytes this process may use, within any container's limit. Needs POSIX."""
    physical = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return min([physical, *(limit for (limit,) in _limits("memory.max", "memory.limit_in_bytes"))])


def tagging_threads() -> int:
    """Returns how many batches to tag at once."""
    return min(cores(), _MAX_THREADS)


def as_command() -> None:
    """Says that this process is ours, so that TensorFlow's start may be made quiet and quick.

    That takes edits to standard error and `sys.modules`, which a library must leave alone.
    """
    global _command
    _command = True


def only_tagging() -> None:
    """Says that this process uses TensorFlow for nothing else, so that it may be tuned to tag."""
    global _only_tagging
    _only_tagging = True
    # A core for each batch is faster than all cores for each operation.
    os.environ.setdefault("TF_NUM_INTRAOP_THREADS", "1")
    # Spare threads run the reader's small graphs, which would otherwise wait for a whole batch.
    os.environ.setdefault("TF_NUM_INTEROP_THREADS", str(2 * tagging_threads() + 4))
    # A batch takes the interpreter's lock dozens of times, and would wait 5 ms for it each time.
    sys.setswitchinterval(0.0005)
    if platform.libc_ver()[0] == "glibc":
        # Keep freed arrays, rather than have the kernel map and clear them again for each batch.
        for setting, value in _MALLOC.items():
            ctypes.CDLL(None).mallopt(setting, value)


def prepare_to_fork() -> None:
    """Keeps forked processes from copying memory that they could share."""
    gc.freeze()  # Looking for garbage writes to every object.
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def start_tensorflow() -> None:
    """Imports TensorFlow, with few logs and its fast matrix products. The environment overrides."""
    # Otherwise it takes nearly all memory of every GPU. This is read when a GPU is first used.
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
    if "tensorflow" in sys.modules:
        return
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")  # Off by default on AMD processors.
    os.environ.setdefault("KERAS_BACKEND", "tensorflow")
    if (allowed := cores()) < _visible_cores():  # It would start a thread for each of the host's.
        os.environ.setdefault("TF_NUM_INTRAOP_THREADS", str(allowed))
        os.environ.setdefault("TF_NUM_INTEROP_THREADS", str(allowed))
    with contextlib.ExitStack() as after:
        # The import makes a million objects and no garbage, so looking for some only wastes time.
        if gc.isenabled():
            gc.disable()
            after.callback(gc.enable)
        if _command and _only_tagging:
            after.callback(gc.freeze)
            # Keras spends a second importing these if it can, to plot images and read tables.
            for name in {"matplotlib", "pandas", "scipy"} - sys.modules.keys():
                sys.modules[name] = None  # type: ignore[assignment]
                after.callback(sys.modules.pop, name)
        if _command and os.environ["TF_CPP_MIN_LOG_LEVEL"] == "3":  # Its first notices ignore that.
            standard_error = os.dup(2)
            after.callback(os.close, standard_error)
            after.callback(os.dup2, standard_error, 2)
            os.dup2(after.enter_context(open(os.devnull, "wb")).fileno(), 2)
        import tensorflow  # noqa: F401
