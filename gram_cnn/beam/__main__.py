"""Tags many files on Apache Beam. Every other flag, such as --runner, goes to Beam."""

import argparse
import importlib.util
import sys

from gram_cnn.core.errors import GramCnnError, speak_of_flags


def main() -> int | str:
    """Returns the exit status, or the message to fail with."""
    # Imported here, as Beam may pickle this module's globals.
    from absl import flags

    from gram_cnn.commands import input_flags, link_flags, model_flags

    shared = [flags.FLAGS.module_help(module) for module in (model_flags, link_flags, input_flags)]
    parser = argparse.ArgumentParser(
        "python -m gram_cnn.beam",
        description=__doc__,
        epilog="\n".join(text.strip().partition("\n")[2] for text in shared).replace("%", "%%"),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("--input", required=True, metavar="GLOB", help="The files to tag. Quote the pattern.")
    add("--output", required=True, metavar="PREFIX", help="The start of each output file's path.")
    paths, rest = parser.parse_known_args()
    if importlib.util.find_spec("apache_beam") is None:
        return "gram-cnn: this needs Apache Beam. Install it with: pip install 'gram-cnn[beam]'"
    try:
        beam_flags = flags.FLAGS(["beam", *rest], known_only=True)[1:]
        if beam_flags and not beam_flags[0].startswith("-"):
            parser.error(f"unexpected {beam_flags[0]}. Put the pattern of --input in quotes.")

        from gram_cnn.beam import pipeline

        return pipeline.run(paths.input, paths.output, beam_flags)
    except flags.Error as error:
        parser.error(str(error))
    except (GramCnnError, OSError) as error:
        return f"gram-cnn: {error}"
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    speak_of_flags()
    sys.exit(main())
