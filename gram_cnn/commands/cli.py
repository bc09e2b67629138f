"""The `gram-cnn` command: picks a subcommand, parses its flags and reports its errors."""

import importlib
import os
import sys
from types import ModuleType

from absl import flags

from gram_cnn import __version__
from gram_cnn.core.errors import GramCnnError, UsageError, speak_of_flags
from gram_cnn.process import runtime

COMMANDS = {
    "demo": "Take a small example search to a review page.",
    "tag": "Find mentions in text.",
    "summarize": "Count the concepts of tagged files, in a table or a page.",
    "train": "Train a model on annotated files.",
    "evaluate": "Score predictions or a model against gold mentions.",
    "convert": "Rewrite files in another format.",
    "export": "Write a model as a TensorFlow SavedModel.",
    "vectors": "Train or import word vectors.",
    "serve": "Tag over HTTP.",
}
_HELP = {"-h", "-help", "--help", "--helpfull", "--helpshort"}


def _overview() -> str:
    rows = "".join(f"  {name:<11}{summary}\n" for name, summary in COMMANDS.items())
    return f"Usage: gram-cnn COMMAND [FLAGS]\n\n{rows}\n`gram-cnn COMMAND --help` lists its flags."


def _command_help(command: ModuleType) -> str:
    modules = sorted(flags.FLAGS.flags_by_module_dict(), key=lambda name: name != command.__name__)
    ours = [name for name in modules if name.startswith("gram_cnn")]
    listings = [flags.FLAGS.module_help(name).strip().partition("\n")[2] for name in ours]
    return "\n".join([command.__doc__ or "", *listings, "  --flagfile: Read flags from a file."])


def _run(arguments: list[str]) -> int:
    name = arguments[0] if arguments else "--help"
    if name == "--version":
        print(__version__)
        return 0
    if name in _HELP or name == "help":
        print(_overview())
        return 0
    if name not in COMMANDS:
        raise flags.Error(f"there is no command {name!r}.\n\n{_overview()}")
    command = importlib.import_module(f"gram_cnn.commands.{name}")
    if _HELP.intersection(arguments):
        print(_command_help(command))
        return 0
    return command.main(flags.FLAGS(arguments)[1:]) or 0


def _message(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename is not None:
        return f"{error.filename}: {error.strerror}"
    return str(error)


def main() -> None:
    """Runs the command line. Exits with 1 for bad input and 2 for bad flags."""
    speak_of_flags()
    runtime.as_command()
    try:
        status = _run(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Keep Python from flushing again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 141
    except (flags.Error, GramCnnError, OSError) as error:
        print(f"gram-cnn: {_message(error)}", file=sys.stderr)
        status = 2 if isinstance(error, flags.Error | UsageError) else 1
    except KeyboardInterrupt:
        status = 130
    sys.exit(status)
