"""Tags many files on Apache Beam. Every other flag, such as --runner, goes to Beam."""

import argparse
import importlib.util
import sys

from gram_cnn.errors import GramCnnError
from gram_cnn.formats import READABLE


def main() -> int | str:
    """Returns the exit status, or the message to fail with."""
    # Beam reads its own flags with argparse, so these go the same way.
    parser = argparse.ArgumentParser(
        "python -m gram_cnn.beam", description=__doc__, allow_abbrev=False
    )
    add = parser.add_argument
    add("--input", required=True, metavar="GLOB", help="The files to tag. Quote the pattern.")
    add("--output", required=True, metavar="PREFIX", help="The start of each output file's path.")
    add("--model", required=True, help="Bundled names or model folders, apart by commas.")
    add("--min_confidence", type=float, default=0.0, help="Leave out less probable mentions.")
    add("--input_format", choices=READABLE, help="By default each file's name and start decide.")
    add("--encoding", default="utf-8", help="The input's encoding.")
    settings, beam_flags = parser.parse_known_args()
    if not 0 <= settings.min_confidence <= 1:
        parser.error("--min_confidence must be from 0 to 1.")
    if beam_flags and not beam_flags[0].startswith("-"):
        parser.error(f"unexpected {beam_flags[0]}. Put the pattern of --input in quotes.")
    try:
        "".encode(settings.encoding)
    except LookupError:
        parser.error(f"there is no text encoding {settings.encoding!r}.")
    if importlib.util.find_spec("apache_beam") is None:
        return "gram-cnn: this needs Apache Beam. Install it with: pip install 'gram-cnn[beam]'"

    from gram_cnn.beam import pipeline

    try:
        return pipeline.run(settings, beam_flags)
    except GramCnnError as error:
        return f"gram-cnn: {error}"


if __name__ == "__main__":
    sys.exit(main())
