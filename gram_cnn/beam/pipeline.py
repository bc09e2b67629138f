"""The ready pipeline, as the flags describe it: files in, JSON Lines and bad records out.

A task tags some files into a draft, and then writes a receipt that names the draft. So a task may
fail or run twice, and the pipeline needs no side inputs or counters, which Dask's runner lacks.
"""

import collections
import contextlib
import dataclasses
import glob
import itertools
import json
import os
import sys
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import apache_beam as beam
from absl import flags
from apache_beam.io.filesystem import BeamIOError
from apache_beam.io.filesystems import FileSystems
from apache_beam.options.pipeline_options import PipelineOptions, StandardOptions

from gram_cnn import linking
from gram_cnn.beam import storage
from gram_cnn.commands import input_flags, link_flags, model_flags
from gram_cnn.core.errors import GramCnnError
from gram_cnn.files import drafts
from gram_cnn.formats.texts import jsonl
from gram_cnn.jobs.guard import protect
from gram_cnn.models import model_folder
from gram_cnn.process import runtime

# Beam's own default downloads a program. This runner is all Python.
_LOCAL_RUNNER = "apache_beam.runners.portability.fn_api_runner.FnApiRunner"
_DASK_RUNNER = "apache_beam.runners.dask.dask_runner.DaskRunner"
_ERRORS = "-errors.json"
_TASK_BYTES = 250_000  # Smaller files share a task.


@dataclasses.dataclass
class _Work:
    """What every task does. Drafts and receipts go into `folder`."""

    folder: str
    one_of_many: bool
    reading: tuple[str | None, dict[str, Any]]
    tagging: tuple[tuple[str, ...], float]
    link_settings: linking.Settings

    def receipt(self, number: int) -> str:
        return FileSystems.join(self.folder, f"{number}.json")

    def do(self, number: int, paths: list[str]) -> None:
        with storage.loading:
            runtime.only_tagging()
            tagger = storage.tagger(*self.tagging)
            linker = storage.linker(self.link_settings) if self.link_settings else None
        errors: list[dict] = []
        files = (storage.read(path, self.one_of_many, errors, *self.reading) for path in paths)
        tagged = tagger.tag(itertools.chain.from_iterable(files))
        draft, counts = FileSystems.join(self.folder, uuid.uuid4().hex), collections.Counter[str]()
        with FileSystems.create(draft) as file:
            for document in linker.link(tagged) if linker else tagged:
                file.write(jsonl.line(document).encode())
                counts.update(documents=1, mentions=len(document.entities))
        with FileSystems.create(self.receipt(number)) as file:
            file.write(json.dumps({"draft": draft, "counts": counts, "errors": errors}).encode())


def _anchored(path: str) -> str:
    """A path that means the same in a worker's working folder."""
    return path if storage.is_remote(path) else os.path.join(os.getcwd(), path)


def _refuse_earlier_output(prefix: str) -> None:
    if earlier := storage.matching(f"{glob.escape(prefix)}-*.jsonl"):
        raise GramCnnError(f"{min(earlier)} exists. Remove the earlier output, or change --output.")


def _inputs(pattern: str, prefix: str) -> dict[str, int]:
    """Returns the input files and their sizes, if the output would harm none."""
    try:
        _refuse_earlier_output(prefix)
        inputs = storage.matching(pattern)
    except (BeamIOError, ValueError) as error:
        raise GramCnnError(f"cannot list the files: {error}") from None
    if not inputs or os.path.isdir(pattern):
        raise GramCnnError(f"no file matches {pattern}. Give a pattern such as 'DIR/*.xml.gz'.")
    if prefix + _ERRORS in inputs:
        raise GramCnnError(f"{prefix}{_ERRORS} is an input. Choose another --output.")
    protect(prefix + _ERRORS, [*inputs, *link_flags.files()])
    return inputs


def _tasks(sizes: dict[str, int]) -> list[list[str]]:
    tasks: list[list[str]] = []
    filled = _TASK_BYTES
    for path, size in sizes.items():
        if filled >= _TASK_BYTES:
            tasks.append([])
            filled = 0
        tasks[-1].append(_anchored(path))
        filled += size
    return tasks


def _options(beam_flags: list[str]) -> PipelineOptions:
    options = PipelineOptions(beam_flags)
    runner = options.view_as(StandardOptions).runner
    if runner in ("DaskRunner", _DASK_RUNNER):
        return PipelineOptions([*beam_flags, f"--runner={_DASK_RUNNER}", "--dask_partition_size=1"])
    if runner:
        return options
    # Without a cluster, which may have flags and files of its own, all can be checked at once.
    given = options.get_all_options(drop_default=True, retain_unknown_options=True)
    if unknown := given.keys() - PipelineOptions([]).get_all_options().keys():
        raise GramCnnError(f"there is no flag --{min(unknown)}.")
    with contextlib.ExitStack() as copies:
        models = [model_folder.load(storage.local_model(m, copies)) for m in model_flags.names()]
    if settings := link_flags.settings():
        storage.linker(settings, tuple(name for model in models for name in model.types))
    return PipelineOptions([*beam_flags, f"--runner={_LOCAL_RUNNER}"])


@contextlib.contextmanager
def _draft_folder(prefix: str) -> Iterator[str]:
    parent, start = os.path.split(prefix)
    if storage.is_remote(prefix):
        folder = f"{parent}/.partial-{uuid.uuid4().hex[:8]}/"
        yield folder
        FileSystems.delete([folder])
    else:
        with drafts.draft_folder(Path(parent), f"{start}-*") as hidden:
            _refuse_earlier_output(prefix)  # Again, now that no other run can come between.
            yield str(hidden)


def _publish(receipts: list[dict], prefix: str) -> int:
    """Gives the drafts their names, writes the errors, and returns the exit status."""
    errors = [error for receipt in receipts for error in receipt["errors"]]
    with FileSystems.create(prefix + _ERRORS) as file:
        file.write("".join(json.dumps(error) + "\n" for error in errors).encode())
    names = [f"{prefix}-{n:05}-of-{len(receipts):05}.jsonl" for n in range(len(receipts))]
    FileSystems.rename([receipt["draft"] for receipt in receipts], names)
    for name in ("documents", "mentions"):
        total = sum(receipt["counts"].get(name, 0) for receipt in receipts)
        print(f"{name}: {total:,}, ", end="", file=sys.stderr)
    print(f"errors: {len(errors):,}", file=sys.stderr)
    if errors:
        print(f"gram-cnn: some records could not be read; see {prefix}{_ERRORS}.", file=sys.stderr)
    return 1 if errors else 0


def run(pattern: str, prefix: str, beam_flags: list[str]) -> int:
    """Checks and runs the job, and returns the exit status: 1 if any record was bad."""
    try:
        "".encode(input_flags.ENCODING.value)
    except LookupError:
        raise flags.Error(f"there is no text encoding {input_flags.ENCODING.value!r}.") from None
    inputs, options = _inputs(pattern, prefix), _options(beam_flags)
    tasks, bundled = _tasks(inputs), model_folder.bundled_names()
    models = tuple(name if name in bundled else _anchored(name) for name in model_flags.names())
    with _draft_folder(prefix) as folder:
        work = _Work(
            folder=folder,
            one_of_many=len(inputs) > 1,
            reading=(input_flags.INPUT_FORMAT.value, input_flags.keywords()),
            tagging=(models, model_flags.MIN_CONFIDENCE.value),
            link_settings=link_flags.settings().with_paths(_anchored),
        )
        with beam.Pipeline(options=options) as pipeline:
            _ = pipeline | beam.Create(list(enumerate(tasks))) | beam.MapTuple(work.do)
        receipts = []
        for number in range(len(tasks)):
            with FileSystems.open(work.receipt(number)) as file:
                receipts.append(json.load(file))
        return _publish(receipts, _anchored(prefix))
