"""The flags of the commands that turn input files into output files, and the run they share."""

import contextlib
import re
import sys
from collections.abc import Iterator, Sequence
from typing import Any

from absl import flags

from gram_cnn import formats
from gram_cnn.commands import input_flags
from gram_cnn.jobs.runner import Job

OUTPUT = flags.DEFINE_string(
    "output",
    "-",
    "A file, or a folder (end it with /) that gets a result for each input file. "
    "A rerun into a folder skips what is done.",
)
OUTPUT_FORMAT = flags.DEFINE_enum(
    "output_format", None, formats.WRITABLE, "By default the extension of --output decides."
)
SHARD = flags.DEFINE_string(
    "shard", "1/1", "I/N takes every Nth input file from the Ith, for N processes side by side."
)


def _shard() -> tuple[int, int]:
    if not (match := re.fullmatch(r"(\d{1,9})/(\d{1,9})", SHARD.value)):
        raise flags.Error(f"--shard={SHARD.value}: expected I/N, such as 1/4.")
    return int(match[1]), int(match[2])


def _settings() -> str:
    """The flags that were changed from their defaults and may bear on a result."""
    changed = {
        flag.name: flag.value
        for module, defined in flags.FLAGS.flags_by_module_dict().items()
        for flag in defined
        if module.startswith("gram_cnn")
        and flag.value != flag.default
        and flag.name not in ("output", "output_format", "shard", "workers")
    }
    return repr(sorted(changed.items()))


def _say(message: object) -> None:
    print(f"gram-cnn: {message}", file=sys.stderr)


@contextlib.contextmanager
def _progress(job: Job) -> Iterator[None]:
    """Shows a bar on a terminal, unless the results themselves are appearing there."""
    if not sys.stderr.isatty() or (job.output == "-" and sys.stdout.isatty()):
        yield
        return
    from tqdm import tqdm

    with tqdm(unit=" documents", unit_scale=True, delay=1, leave=False) as bar:

        def advance(file: int, files: int) -> None:
            if files > 1:
                bar.set_description_str(f"file {file + 1} of {files}", refresh=False)
            bar.update()

        job.on_document = advance
        job.on_fault = lambda error: bar.write(f"gram-cnn: {error}", file=sys.stderr)
        yield


def run(inputs: Sequence[str], **fields: Any) -> int:
    """Runs a job as the flags say, and returns the exit status.

    Args:
        inputs: Files, folders or "-". None at all means standard input, unless it is a terminal.
        fields: Those of the `Job` that no flag of this module or of input_flags sets.
    """
    if not inputs and sys.stdin.isatty():
        raise flags.Error("name the input: files, folders, or - for standard input.")
    job = Job(
        output=OUTPUT.value,
        output_format=OUTPUT_FORMAT.value,
        input_format=input_flags.INPUT_FORMAT.value,
        reading=input_flags.keywords(),
        shard=_shard(),
        settings=_settings(),
        on_fault=_say,
        **fields,
    )
    with _progress(job):
        job.run(inputs or ["-"])
    for line in job.report.lines():
        _say(line)
    if job.faults:
        _say(f"faults above, each of which left out a record, a file or a result: {job.faults:,}")
    return 1 if job.faults else 0
