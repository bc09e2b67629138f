"""Runs the real command line, as every experiment does."""

import hashlib
import json
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from absl import app

from gram_cnn import GramCnnError
from gram_cnn.files.checksums import checksum
from gram_cnn.models import model_folder
from gram_cnn.vectors import store, word_classes

RUNS = Path("runs")
GRAM_CNN = (sys.executable, "-m", "gram_cnn")


def gram_cnn(*arguments: object) -> str:
    """Runs a subcommand and returns its output."""
    with subprocess.Popen(
        [*GRAM_CNN, *map(str, arguments)], stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            output, _ = process.communicate()
        except KeyboardInterrupt:
            process.wait()  # It has had the Ctrl-C too, and is saving its checkpoint.
            raise
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return output


def keyed(path: Path, *inputs: object) -> Path:
    """Adds to a name a digest of the inputs. A file or a model counts by what it holds.

    An input may be a flag, whose value then may name such files.
    """

    def content(value: str) -> str:
        files = Path(value), Path(value, model_folder.MANIFEST)
        return next((checksum(file) for file in files if os.path.isfile(file)), value)

    parts = (
        [str(each)] if isinstance(each, Path) else re.split("[=,]", str(each)) for each in inputs
    )
    digest = hashlib.sha256(json.dumps([list(map(content, each)) for each in parts]).encode())
    return path.with_name(f"{path.name}-{digest.hexdigest()[:8]}")


def train(name: Path, *flags: object) -> Path:
    """Trains or resumes a model, unless the same inputs have finished one. Returns its folder."""
    presets = sorted(model_folder.BUNDLED.with_name("presets").iterdir())
    folder = keyed(name, *flags, *presets, store.BUNDLED, word_classes.BUNDLED)
    if not (folder / model_folder.MANIFEST).exists():
        gram_cnn("train", f"--model_dir={folder}", *flags)
    return folder


def evaluate(model: object, *flags: str) -> dict[str, Any]:
    """Returns the results of `gram-cnn evaluate`."""
    return json.loads(gram_cnn("evaluate", f"--model={model}", "--json", *flags))


def percentages(results: dict[str, Any]) -> list[str]:
    """Returns precision, recall, F1 and F1's 95% interval."""
    low, high = results["f1_interval"]
    scores = [f"{100 * results[name]:.2f}" for name in ("precision", "recall", "f1")]
    return [*scores, f"{100 * low:.1f}–{100 * high:.1f}"]


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints a Markdown table."""
    cells = [list(map(str, row)) for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    print()
    for row in cells:
        print("| " + " | ".join(map(str.ljust, row, widths)) + " |", flush=True)


def start(main: Callable[[list[str]], None]) -> None:
    """Calls `main` with the arguments that are not flags, and reports errors plainly."""
    try:
        app.run(lambda arguments: main(arguments[1:]))
    except (GramCnnError, OSError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode)  # The command has said what was wrong.
