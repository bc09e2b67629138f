"""Times the commands from a search to a review page, here and in the last release, in turns."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from absl import flags

from experiments import corpora, download, running
from experiments.benchmarks import baseline, cores, doors
from experiments.benchmarks.measuring import (
    HOME,
    OUTPUT,
    abstracts,
    measure,
    tag_command,
    temporary_bytes,
    write_words,
)

WORDS = flags.DEFINE_integer("words", 8_000_000, "Words to tag, if the text has that many.")
LINK = flags.DEFINE_string("doors_link", "", "A vocabulary to link to, in timing spaCy and Beam.")

# The last one's result is summarised.
_TAGGINGS: list[list[str]] = [[], ["--model=disease"], ["--link=standard"]]


def _seconds(programs: dict[str, Sequence[object]], lines: Path) -> dict[str, list[float]]:
    """Returns each command's time in each program."""
    seconds: dict[str, list[float]] = {}
    for options in _TAGGINGS:
        name = " ".join(["tag", *options])
        seconds[name] = []
        for label, program in programs.items():
            seconds[name].append(measure(*tag_command(lines, *options, program=program)).seconds)
            shutil.move(OUTPUT, HOME / f"{label}.jsonl")
    seconds["summarize"] = [
        measure(
            *program, "summarize", HOME / f"{label}.jsonl", f"--output={HOME / label}.html"
        ).seconds
        for label, program in programs.items()
    ]
    return seconds


def main(paths: list[str]) -> None:
    if corpora.data_folder():  # That release would download its vocabularies.
        vocabularies = download.fetch("vocabularies", corpora.data_folder())
        os.environ["GRAM_CNN_DATA"] = str(vocabularies.parent)
    programs: dict[str, Sequence[object]] = {"then": baseline.command(), "now": running.GRAM_CNN}
    sentence, _ = write_words("sentence.txt", ["Mutations in ATP7B cause Wilson disease."], 1)
    # And it compiles them on first use, which is no part of what is timed.
    measure(*tag_command(sentence, "--link=standard", program=programs["then"]))

    lines, words = write_words("abstracts.txt", abstracts(paths), WORDS.value)
    small = _seconds(programs, sentence)
    rows = []
    for name, (then, now) in _seconds(programs, lines).items():
        times = [f"{then:.1f}", f"{now:.1f}", f"{then / now:.2f}×", f"{words / now:,.0f}"]
        rows.append([f"`{name}`", *times, ", ".join(f"{s:.1f}" for s in small[name])])
    header = [f"{baseline.COMMIT}, s", "Now, s", "Speed", "Words/s", "One sentence: then, now"]
    running.print_table([f"{words:,} words", *header], rows)

    tagged = HOME / "now.jsonl"
    room = temporary_bytes(*running.GRAM_CNN, "summarize", tagged, "--output_format=html")
    print(f"\nsummarize's temporary files take {room / tagged.stat().st_size:.0%} of its input.")
    share = cores.serial_share(tag_command(lines, "--link=standard"))
    print(f"With ids, the serial share is {share:.1%}, which keeps {1 / share:.0f} cores busy.")
    for name, ratio in doors.against_the_command(lines, LINK.value).items():
        print(f"Through {name}, tagging runs at {ratio:.2f} times the command's speed.")


if __name__ == "__main__":
    running.start(main)
