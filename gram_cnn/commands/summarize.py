"""Usage: gram-cnn summarize FILE... [--output=concepts.xlsx | concepts.csv | review.html]

Counts the mentions and documents of each concept in tagged files, or of each name that has no id.
A paper that several searches found counts once. Writes tables, or one page with the concepts, their
pairs and their sentences.
"""

import gc
import sys
from typing import Any

from absl import flags
from tqdm import tqdm

from gram_cnn.commands import input_flags, type_flags
from gram_cnn.summary import results

OUTPUT = flags.DEFINE_string(
    "output", "-", "A .xlsx, .csv, .tsv or .html file. By default TSV is printed."
)
OUTPUT_FORMAT = flags.DEFINE_enum(
    "output_format", None, results.FORMATS, "By default the extension of --output decides."
)
PAIRS = flags.DEFINE_bool(
    "pairs", False, "In CSV or TSV, list the pairs that share a sentence. Other formats have both."
)
BETWEEN = flags.DEFINE_list(
    "between", None, "Count only the pairs of these two types, such as Chemical,Disease."
)
MIN_CONFIDENCE = flags.DEFINE_float(
    "min_confidence", 0.0, "Leave out mentions less probable than this.", 0.0, 1.0
)
MIN_DOCUMENTS = flags.DEFINE_integer(
    "min_documents", 1, "Leave out concepts and pairs that are in fewer documents.", 1
)


def main(arguments: list[str]) -> None:
    """Summarizes the inputs."""
    if not arguments and sys.stdin.isatty():
        raise flags.Error(
            "name what `gram-cnn tag` wrote: files, folders, or - for standard input."
        )
    # A batch of mentions is many objects and no cycle. Looking for some would add a tenth.
    gc.set_threshold(1_000_000)
    shared = (type_flags.KEEP_TYPES, input_flags.INPUT_FORMAT)
    settings = (OUTPUT, OUTPUT_FORMAT, PAIRS, BETWEEN, MIN_CONFIDENCE, MIN_DOCUMENTS, *shared)
    keywords: dict[str, Any] = {flag.name: flag.value for flag in settings} | input_flags.keywords()
    hidden = not sys.stderr.isatty() or (OUTPUT.value == "-" and sys.stdout.isatty())
    with tqdm(unit=" documents", unit_scale=True, delay=1, leave=False, disable=hidden) as bar:
        summary = results.summarize(arguments or ["-"], on_document=bar.update, **keywords)
    for note in summary.notes:
        print(f"gram-cnn: {note}", file=sys.stderr)
