"""The last release, unpacked from git, to compare with. As a script, times an epoch in both."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from experiments import running
from experiments.benchmarks.measuring import HOME, measure
from experiments.recipe import collection
from gram_cnn import GramCnnError, formats

COMMIT = "e58f88c"


def command() -> list[object]:
    """Returns what stands for `gram-cnn` in that release."""
    if not (folder := HOME / COMMIT).exists():
        HOME.mkdir(parents=True, exist_ok=True)
        archive = folder.with_suffix(".zip")
        subprocess.check_call(["git", "archive", f"--output={archive}", COMMIT, "gram_cnn"])
        shutil.unpack_archive(archive, folder)
    start = "import sys; sys.path.insert(0, sys.argv.pop(1)); import gram_cnn.cli as c; c.main()"
    return [sys.executable, "-c", start, folder]


def _epoch(program: list[object], corpus: Path) -> tuple[float, float, float]:
    """Returns the seconds in the epoch and in the whole command, and the development F1."""
    folder = HOME / "epoch"
    shutil.rmtree(folder, ignore_errors=True)
    whole = measure(*program, "train", f"--train={corpus}", f"--model_dir={folder}", "--epochs=1")
    checks = list(map(json.loads, (folder / "metrics.jsonl").read_bytes().splitlines()))
    return sum(check["seconds"] for check in checks), whole.seconds, 100 * checks[-1]["f1"]


def main(_: list[str]) -> None:
    try:
        sources = (collection.TRAINING[name] for name in ("pubtator3", "chemdisgene"))
        documents = [document for source in sources for document in source.read()]
    except GramCnnError as error:
        print(f"Training is not timed. {error}", file=sys.stderr)
        return
    formats.write(documents, HOME / "six-types.jsonl", "jsonl")
    programs: dict[str, list[object]] = {COMMIT: command(), "Now": [*running.GRAM_CNN]}
    results = {name: _epoch(each, HOME / "six-types.jsonl") for name, each in programs.items()}
    print(f"{sum(document.text.count(' ') + 1 for document in documents):,} words, six types.")
    running.print_table(
        ["Default recipe", "Epoch, s", "Command, s", "Development F1", "Times as fast"],
        (
            [name, *(f"{value:.1f}" for value in row), f"{results[COMMIT][0] / row[0]:.2f}"]
            for name, row in results.items()
        ),
    )


if __name__ == "__main__":
    running.start(main)
