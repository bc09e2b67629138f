"""Inputs for the benchmarks, and the time and memory of a whole command."""

import contextlib
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import psutil

from experiments import corpora, running, unlabelled

HOME = running.RUNS / "benchmark"
OUTPUT = HOME / "tagged.jsonl"


class Measurement(NamedTuple):
    """Wall time, and the peak resident memory of the command's largest process."""

    seconds: float
    megabytes: float


def measure(*command: object) -> Measurement:
    """Runs a command, start-up included."""
    OUTPUT.unlink(missing_ok=True)  # Replacing an earlier result is not part of the job.
    start = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return Measurement(time.perf_counter() - start, usage.ru_maxrss / 1024)


def measure_all_processes(*command: object) -> Measurement:
    """Like `measure`, with the memory of the command's workers too. Watching it takes some time.

    A page that several processes share counts once (Linux's PSS).
    """
    OUTPUT.unlink(missing_ok=True)
    start = time.perf_counter()
    process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        with contextlib.suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_full_info().pss for member in family))
        time.sleep(0.5)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return Measurement(time.perf_counter() - start, peak / 2**20)


def temporary_bytes(*command: object) -> int:
    """Runs a command, and returns by how much it filled the disk of temporary files at most."""
    before = peak = shutil.disk_usage(tempfile.gettempdir()).used
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, shutil.disk_usage(tempfile.gettempdir()).used)
            time.sleep(0.1)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return peak - before


def tag_command(
    path: Path, *flags: str, program: Sequence[object] = running.GRAM_CNN
) -> list[object]:
    """Returns the command that tags a file with a document a line."""
    return [*program, "tag", path, "--input_format=lines", f"--output={OUTPUT}", *flags]


def abstracts(paths: Sequence[str]) -> Iterator[str]:
    """Yields texts of an abstract's length, each once.

    They come from `paths`, or else from a folder text/ in --data, or else from the corpora.
    """
    data = corpora.data_folder()
    if files := paths or (sorted(map(str, data.glob("text/*"))) if data else []):
        texts: Iterable[str] = unlabelled.lines(files)
    else:
        annotated = (corpora.CORPORA[name] for name in ("ncbi", "bc5cdr", "jnlpba"))
        documents = (d for c in annotated for d in c.read(c.train, c.dev, c.test))
        texts = (" ".join(document.text.split()) for document in documents)
    seen = set()
    for text in texts:
        if 50 <= text.count(" ") < 600 and hash(text) not in seen:
            seen.add(hash(text))
            yield text


def write_words(name: str, texts: Iterable[str], words: int, end: str = "\n") -> tuple[Path, int]:
    """Writes texts until there are about `words` words, and returns the file and their number."""
    HOME.mkdir(parents=True, exist_ok=True)
    count = 0
    with (HOME / name).open("w", encoding="utf-8") as file:
        for text in texts:
            file.write(text + end)
            count += text.count(" ") + 1
            if count >= words:
                break
    return HOME / name, count
