"""Usage: gram-cnn evaluate --gold=F [--predicted=F | --model=M] [FLAGS]

Scores a model, or a file of predictions, against gold mentions, on character offsets. With --link
it scores their concepts too. With --link alone, it links the gold mentions and scores only that.
"""

import gc
import sys

import orjson
from absl import flags

from gram_cnn import formats
from gram_cnn.commands import input_flags, link_flags, model_flags, type_flags
from gram_cnn.jobs.evaluation import Evaluator
from gram_cnn.jobs.guard import protect
from gram_cnn.process import runtime
from gram_cnn.scoring import SCORERS

GOLD = flags.DEFINE_string("gold", None, "File or folder of gold mentions.")
JSON = flags.DEFINE_bool("json", False, "Print one JSON object instead of tables.")
_KEYWORDS = (
    flags.DEFINE_string("predicted", None, "File or folder of predicted mentions."),
    flags.DEFINE_enum(
        "predicted_format", None, formats.READABLE, "Overrides --input_format for predictions."
    ),
    flags.DEFINE_string("baseline", None, "Another system's predictions, to compare with."),
    flags.DEFINE_enum(
        "scorer", None, SCORERS, "The rule. By default exact, or bc2gm with --alternatives."
    ),
    flags.DEFINE_string("alternatives", None, "BioCreative II's ALTGENE.eval."),
    flags.DEFINE_bool("ignore_types", False, "Compare spans only."),
    flags.DEFINE_bool("skip_bad_records", False, "Leave out records that cannot be read."),
    flags.DEFINE_string("report", None, "Also write an HTML page that shows every error."),
    flags.DEFINE_integer("examples", 2, "Examples to print of each kind of error.", 0),
    flags.DEFINE_integer("seed", 0, "Seed of the intervals and the comparison.", 0),
    input_flags.INPUT_FORMAT,
    *link_flags.ALL,
    model_flags.MIN_CONFIDENCE,
    type_flags.KEEP_TYPES,
)


def main(arguments: list[str]) -> None:
    """Scores, and prints the results."""
    if arguments or not GOLD.value:
        raise flags.Error("name the files with flags: --gold=F, and --predicted=F or --model=M.")
    if empty := [flag.name for flag in _KEYWORDS if flag.value in ("", [""])]:
        raise flags.Error(f"--{empty[0]} is empty.")
    keywords = input_flags.keywords()
    keywords.update((flag.name, flag.value) for flag in _KEYWORDS if flag.present)
    model = model_flags.names() if model_flags.MODEL.present else None
    evaluator = Evaluator(gold=GOLD.value, model=model, **keywords)
    protect("-", evaluator.inputs())
    runtime.only_tagging()
    # The documents live to the end, so looking through them for cycles only takes time.
    gc.set_threshold(1_000_000)
    result = evaluator.run()
    for note in result.notes:
        print(note, file=sys.stderr)
    if JSON.value:
        sys.stdout.buffer.write(orjson.dumps(result.summary, option=orjson.OPT_APPEND_NEWLINE))
    else:
        sys.stdout.buffer.write(str(result).encode())
