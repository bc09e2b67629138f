"""The ready pipeline: files in, JSON Lines and a list of bad records out."""

import argparse
import glob
import json
import os
import sys

import apache_beam as beam
from apache_beam.io.filesystem import BeamIOError
from apache_beam.options.pipeline_options import PipelineOptions, StandardOptions

from gram_cnn import model_folder
from gram_cnn.beam import storage
from gram_cnn.beam.transforms import METRICS, ReadDocuments, Tag, WriteDocuments
from gram_cnn.errors import GramCnnError

# Beam's own default downloads a program. This runner is all Python.
_LOCAL_RUNNER = "apache_beam.runners.portability.fn_api_runner.FnApiRunner"


def _check_paths(pattern: str, prefix: str) -> None:
    try:
        inputs = storage.matching(pattern)
        earlier = storage.matching(f"{glob.escape(prefix)}-*.jsonl")
    except (BeamIOError, ValueError) as error:
        raise GramCnnError(f"cannot list the files: {error}") from None
    if not inputs or os.path.isdir(pattern):
        raise GramCnnError(f"no file matches {pattern}. Give a pattern such as 'DIR/*.xml.gz'.")
    if earlier:
        raise GramCnnError(f"{earlier[0]} exists. Remove the earlier output, or change --output.")


def _check_local_run(models: list[str], options: PipelineOptions) -> None:
    """Checks what only a cluster could know more about: its folders, and its runner's flags."""
    for model in models:
        if not storage.is_remote(model):
            model_folder.load(model)
    given = options.get_all_options(drop_default=True, retain_unknown_options=True)
    if unknown := given.keys() - PipelineOptions([]).get_all_options().keys():
        raise GramCnnError(f"there is no flag --{min(unknown)}.")


def run(settings: argparse.Namespace, beam_flags: list[str]) -> int:
    """Runs the pipeline to its end, and returns the exit status: 1 if any record was bad."""
    options = PipelineOptions(beam_flags)
    models = settings.model.split(",")
    _check_paths(settings.input, settings.output)
    if not options.view_as(StandardOptions).runner:
        _check_local_run(models, options)
        options.view_as(StandardOptions).runner = _LOCAL_RUNNER

    pipeline = beam.Pipeline(options=options)
    documents, errors = pipeline | ReadDocuments(
        settings.input, settings.input_format, settings.encoding
    )
    tagged = documents | Tag(*models, min_confidence=settings.min_confidence)
    _ = tagged | WriteDocuments(settings.output)
    error_file = f"{settings.output}-errors.json"
    _ = errors | beam.Map(json.dumps) | beam.io.WriteToText(error_file, shard_name_template="")
    result = pipeline.run()
    result.wait_until_finish()

    counts = dict.fromkeys(["documents", "mentions", "errors", "model_loads"], 0)
    for counter in result.metrics().query(beam.metrics.MetricsFilter().with_namespace(METRICS))[
        "counters"
    ]:
        counts[counter.key.metric.name] += counter.result or 0
    print(", ".join(f"{name}: {count:,}" for name, count in counts.items()), file=sys.stderr)
    if counts["errors"]:
        print(f"gram-cnn: some records could not be read; see {error_file}.", file=sys.stderr)
    return 1 if counts["errors"] else 0
