"""Runs the real command line, as every experiment does."""

import json
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from absl import app

from gram_cnn import GramCnnError, model_folder

RUNS = Path("runs")
GRAM_CNN = (sys.executable, "-m", "gram_cnn")


def gram_cnn(*arguments: object) -> str:
    """Runs a subcommand and returns its output."""
    return subprocess.check_output([*GRAM_CNN, *map(str, arguments)], text=True)


def train(folder: Path, *flags: object) -> Path:
    """Trains or resumes a model, unless the same flags have already finished one in `folder`."""
    record, wanted = folder / "train.flags", "".join(f"{flag}\n" for flag in flags)
    if not (folder / model_folder.MANIFEST).exists():
        folder.mkdir(parents=True, exist_ok=True)
        record.write_text(wanted, "utf-8")
        gram_cnn("train", f"--model_dir={folder}", *flags)
    elif not record.exists() or record.read_text("utf-8") != wanted:
        raise GramCnnError(f"{folder} holds a model trained with other flags. Move or delete it.")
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
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode)  # The command has said what was wrong.
