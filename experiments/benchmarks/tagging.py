"""Times this tagger and its peers from file to file on the same abstracts, and draws the result."""

import dataclasses
import json
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from absl import flags

from experiments import corpora, download, running
from experiments.benchmarks import interfaces
from experiments.benchmarks.measuring import (
    HOME,
    OUTPUT,
    abstracts,
    measure,
    tag_command,
    write_words,
)
from gram_cnn import formats, scoring
from gram_cnn.process import runtime

PEERS = flags.DEFINE_string("peers", None, "The Python that has spaCy and PyTorch.", required=True)
WORDS = flags.DEFINE_integer("words", 8_000_000, "Words to tag, if the text has that many.")

_HERE = Path(__file__).parent
_SPACY = HOME / "spacy"
_LONGEST_NCBI_SENTENCE = 177  # In the authors' tokens.


@dataclasses.dataclass
class _Result:
    rate: float
    start_up: float
    f1: float | None = None
    f1_source: str = ""


def _spacy(*arguments: object) -> list[str]:
    return list(map(str, [PEERS.value, _HERE / "spacy_peer.py", *arguments]))


def _spacy_f1() -> float:
    """Trains spaCy on NCBI disease unless that is done, and scores it with our scorer."""
    ncbi = corpora.CORPORA["ncbi"]
    if not _SPACY.exists():
        for name, file in (("train", ncbi.train), ("dev", ncbi.dev)):
            formats.write(ncbi.read(file), HOME / f"{name}.jsonl", "jsonl")
        subprocess.check_call(_spacy("train", _SPACY, HOME / "train.jsonl", HOME / "dev.jsonl"))
    gold = [dataclasses.replace(d, id=str(n)) for n, d in enumerate(ncbi.read(ncbi.test), 1)]
    lines, _ = write_words("test.txt", (document.text for document in gold), sys.maxsize)
    subprocess.check_call(_spacy("tag", _SPACY, lines, OUTPUT, 1))
    return 100 * scoring.score(gold, formats.read(OUTPUT)).f1


def _compare(texts: list[str]) -> dict[str, _Result]:
    sentence, _ = write_words("sentence.txt", ["Mutations in ATP7B cause Wilson disease."], 1)
    released = [sys.executable, "-m", "experiments.benchmarks.released"]
    # The slow systems get a sample. Their start-up is left out, as a whole run would dilute it.
    systems: dict[str, tuple[int | None, Callable[[Path], Sequence[object]]]] = {
        "biomedical": (None, tag_command),
        "biomedical, --link=standard": (None, lambda f: tag_command(f, "--link=standard")),
        "disease": (None, lambda f: tag_command(f, "--model=disease")),
        "spaCy": (2_000_000, lambda f: _spacy("tag", _SPACY, f, OUTPUT, runtime.cores())),
        "Released design": (40_000, lambda f: [*released, f, OUTPUT, _LONGEST_NCBI_SENTENCE]),
        "BERT-base": (8_000, lambda f: [PEERS.value, _HERE / "bert_peer.py", f, OUTPUT]),
    }
    results = {}
    for name, (sample, command) in systems.items():
        print(f"Timing {name}", file=sys.stderr)
        start_up = min(measure(*command(sentence)).seconds for _ in range(2))
        lines, words = write_words("abstracts.txt", texts, sample or WORDS.value)
        seconds = measure(*command(lines)).seconds
        if sample:
            seconds -= start_up
        results[name] = _Result(words / seconds, start_up)
    return results


def _draw(results: dict[str, _Result], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((7, 3.6), layout="constrained")
    axes = figure.subplots()
    for name, result in results.items():
        if result.f1:
            colour = "#c2410c" if name == "disease" else "#334155"
            face = "white" if result.f1_source else colour
            axes.plot(result.rate, result.f1, "o", color=colour, markerfacecolor=face, markersize=9)
            label = f"{name}\n{result.f1_source}".replace("disease", "gram-cnn").strip()
            place = {"xytext": (0, -10), "textcoords": "offset points", "ha": "center", "va": "top"}
            axes.annotate(label, (result.rate, result.f1), color=colour, **place)  # type: ignore[arg-type]
    axes.set(xscale="log", ylabel="F1 on NCBI disease")
    axes.set_xlabel(f"Words a second on {runtime.cores()} cores, file to file")
    axes.margins(0.18)
    axes.grid(alpha=0.3)
    figure.savefig(path, dpi=110)


def _print_interfaces(texts: list[str]) -> None:
    shutil.rmtree(HOME / "saved_model", ignore_errors=True)
    running.gram_cnn("export", f"--output={HOME / 'saved_model'}")
    lines, _ = write_words("abstracts.txt", texts, 1_000_000)
    script = [sys.executable, "-m", interfaces.__name__, str(lines), str(HOME / "saved_model")]
    ours = json.loads(subprocess.check_output(script))
    few, _ = write_words("few.txt", texts[: interfaces.ONE_AT_A_TIME], sys.maxsize)
    theirs = float(subprocess.check_output(_spacy("latency", _SPACY, few)))
    test = corpora.CORPORA["ncbi"].path(corpora.CORPORA["ncbi"].test)
    commands: dict[str, list[object]] = {
        "`import tensorflow`": [sys.executable, "-c", "import tensorflow"],
        "`--help`": [*running.GRAM_CNN, "train", "--help"],
        "`convert`, 100 abstracts": [*running.GRAM_CNN, "convert", test, "--output_format=bioc"],
        "`evaluate`, two files": [
            *running.GRAM_CNN,
            "evaluate",
            "--gold",
            test,
            "--predicted",
            test,
        ],
    }
    rows = [
        ["Loaded tagger in Python", f"{ours['python']:,.0f} words/s"],
        ["SavedModel, given tokens", f"{ours['tokens']:,.0f} words/s"],
        ["SavedModel, given text", f"{ours['text']:,.0f} words/s"],
        [
            "One abstract: median, slowest",
            f"{1e3 * ours['median']:.1f}, {1e3 * ours['slowest']:.1f} ms",
        ],
        ["One abstract, spaCy: median", f"{1e3 * theirs:.1f} ms"],
        *([name, f"{measure(*command).seconds:.2f} s"] for name, command in commands.items()),
    ]
    running.print_table(["Interface", "Measured"], rows)


def main(paths: list[str]) -> None:
    download.fetch_nltk(corpora.data_folder())
    lines, words = write_words("abstracts.txt", abstracts(paths), WORDS.value)
    texts = lines.read_text("utf-8").split("\n")[:-1]
    ncbi, spacy_f1 = corpora.CORPORA["ncbi"], _spacy_f1()
    results = _compare(texts)
    results["disease"].f1 = 100 * running.evaluate("disease", *ncbi.test_flags())["f1"]
    results["spaCy"].f1 = spacy_f1
    for name, f1, source in (
        ("Released design", 87.26, "the paper's F1"),
        ("BERT-base", 89.71, "BioBERT's published F1"),
    ):
        results[name].f1, results[name].f1_source = f1, source
    print(f"{words:,} words in {len(texts):,} abstracts, on {runtime.cores()} cores.")
    running.print_table(
        ["System", "Words/s", "Against spaCy", "Start-up, s", "NCBI F1"],
        (
            [
                name,
                f"{r.rate:,.0f}",
                f"{r.rate / results['spaCy'].rate:.2f}×",
                f"{r.start_up:.1f}",
                "timed only" if r.f1_source else f"{r.f1:.2f}" if r.f1 else "",
            ]
            for name, r in results.items()
        ),
    )
    _draw(results, HOME / "speed.png")
    _print_interfaces(texts)
    print(f"\nF1 against speed is drawn in {HOME / 'speed.png'}.")


if __name__ == "__main__":
    running.start(main)
