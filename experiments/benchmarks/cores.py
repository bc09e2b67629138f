"""Measures how many cores `gram-cnn tag` can keep busy.

The parent process reads and writes, and its workers do the rest. So the parent's share of the CPU
time is the serial share, and its inverse is the number of cores at which the parent is always
busy. Start-up is taken out by measuring between two moments in mid-job. Needs Linux.
"""

import contextlib
import subprocess
import sys
import time
from collections.abc import Sequence
from typing import NamedTuple

import psutil

_INTERVAL = 0.5  # Seconds.


class Sample(NamedTuple):
    """The CPU seconds so far of a command and of its workers."""

    parent: float
    workers: float


def _sample(parent: psutil.Process) -> Sample:
    processes = [parent, *parent.children(recursive=True)]
    seconds = [times.user + times.system for times in (p.cpu_times() for p in processes)]
    return Sample(seconds[0], sum(seconds[1:]))


def _watch(command: Sequence[object]) -> list[Sample]:
    """Runs a command, and samples it until it ends."""
    process, samples = psutil.Popen(list(map(str, command))), []
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):  # A process has just ended.
            samples.append(_sample(process))
        time.sleep(_INTERVAL)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return samples


def serial_share(command: Sequence[object]) -> float:
    """The parent's share of the CPU time, from a fifth of the workers' time to nine tenths."""
    samples = _watch(command)
    total = max(sample.workers for sample in samples)
    first, last = (next(s for s in samples if s.workers >= part * total) for part in (0.2, 0.9))
    parent, workers = last.parent - first.parent, last.workers - first.workers
    if not workers:
        sys.exit("The input is too small to measure, or there was only one process.")
    return parent / (parent + workers)
