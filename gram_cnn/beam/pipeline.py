"""The ready pipeline, as the flags describe it: files in, JSON Lines and bad records out."""

import contextlib
import glob
import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path

import apache_beam as beam
from absl import flags
from apache_beam.io.filesystem import BeamIOError
from apache_beam.options.pipeline_options import PipelineOptions, StandardOptions

from gram_cnn.beam import storage
from gram_cnn.beam.transforms import METRICS, Link, ReadDocuments, Tag, WriteDocuments
from gram_cnn.commands import input_flags, link_flags, model_flags
from gram_cnn.core.errors import GramCnnError
from gram_cnn.files import drafts
from gram_cnn.jobs.guard import protect
from gram_cnn.models import model_folder

# Beam's own default downloads a program. This runner is all Python.
_LOCAL_RUNNER = "apache_beam.runners.portability.fn_api_runner.FnApiRunner"
_ERRORS = "-errors.json"


def _matching(pattern: str) -> list[str]:
    try:
        return storage.matching(pattern)
    except (BeamIOError, ValueError) as error:
        raise GramCnnError(f"cannot list the files: {error}") from None


def _check_input(pattern: str, prefix: str) -> None:
    try:
        "".encode(input_flags.ENCODING.value)
    except LookupError:
        raise flags.Error(f"there is no text encoding {input_flags.ENCODING.value!r}.") from None
    if not (inputs := _matching(pattern)) or os.path.isdir(pattern):
        raise GramCnnError(f"no file matches {pattern}. Give a pattern such as 'DIR/*.xml.gz'.")
    if prefix + _ERRORS in inputs:
        raise GramCnnError(f"{prefix}{_ERRORS} is an input. Choose another --output.")
    protect(prefix + _ERRORS, [*inputs, *link_flags.files()])


def _refuse_earlier_output(prefix: str) -> None:
    if earlier := _matching(f"{glob.escape(prefix)}-*.jsonl"):
        raise GramCnnError(f"{earlier[0]} exists. Remove the earlier output, or change --output.")


def _check_local_run(options: PipelineOptions) -> None:
    """Checks what only a cluster could know more about: its files, and its runner's flags."""
    given = options.get_all_options(drop_default=True, retain_unknown_options=True)
    if unknown := given.keys() - PipelineOptions([]).get_all_options().keys():
        raise GramCnnError(f"there is no flag --{min(unknown)}.")
    names = model_flags.names()
    local = [model_folder.load(name) for name in names if not storage.is_remote(name)]
    types = [name for model in local for name in model.types] if len(local) == len(names) else None
    vocabularies = [*(link_flags.LINK.value or ()), *(link_flags.SYNONYMS.value or ())]
    if not any(map(storage.is_remote, vocabularies)):
        link_flags.load_linker(types)


@contextlib.contextmanager
def _drafting(prefix: str) -> Iterator[str]:
    """Yields a hidden prefix. Its files take their places when all are whole."""
    parent, start = os.path.split(prefix)
    with drafts.draft_folder(Path(parent), f"{start}-*") as hidden:
        _refuse_earlier_output(prefix)  # Again, now that no other run can come between.
        yield os.path.join(hidden, start)
        for file in hidden.iterdir():
            file.replace(Path(parent, file.name))


def _tag(pattern: str, prefix: str, options: PipelineOptions) -> dict[str, int]:
    """Runs the pipeline to its end, and returns its counters."""
    pipeline = beam.Pipeline(options=options)
    documents, errors = pipeline | ReadDocuments(
        pattern, input_flags.INPUT_FORMAT.value, **input_flags.keywords()
    )
    documents |= Tag(*model_flags.names(), min_confidence=model_flags.MIN_CONFIDENCE.value)
    if link_flags.LINK.value:
        documents |= Link(
            *link_flags.LINK.value,
            synonyms=link_flags.SYNONYMS.value or (),
            threshold=link_flags.THRESHOLD.value,
            types=link_flags.TYPES.value,
        )
    _ = documents | WriteDocuments(prefix)
    write_errors = beam.io.WriteToText(prefix + _ERRORS, shard_name_template="")
    _ = errors | beam.Map(json.dumps) | write_errors
    result = pipeline.run()
    result.wait_until_finish()
    counts = dict.fromkeys(["documents", "mentions", "errors", "model_loads"], 0)
    ours = beam.metrics.MetricsFilter().with_namespace(METRICS)
    for counter in result.metrics().query(ours)["counters"]:
        counts[counter.key.metric.name] += counter.result or 0
    return counts


def run(pattern: str, prefix: str, beam_flags: list[str]) -> int:
    """Checks and runs the job, and returns the exit status: 1 if any record was bad."""
    options = PipelineOptions(beam_flags)
    _refuse_earlier_output(prefix)
    _check_input(pattern, prefix)
    if local := not options.view_as(StandardOptions).runner:
        _check_local_run(options)
        options.view_as(StandardOptions).runner = _LOCAL_RUNNER
    elif not link_flags.LINK.value:
        link_flags.load_linker()  # Refuses the flags that need --link.
    hide = local and not storage.is_remote(prefix)
    with _drafting(prefix) if hide else contextlib.nullcontext(prefix) as written:
        counts = _tag(pattern, written, options)
    print(", ".join(f"{name}: {count:,}" for name, count in counts.items()), file=sys.stderr)
    if counts["errors"]:
        print(f"gram-cnn: some records could not be read; see {prefix}{_ERRORS}.", file=sys.stderr)
    return 1 if counts["errors"] else 0
