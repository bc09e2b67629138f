"""Shows how the time and memory of `tag --link=standard` grow with its input's size and shape."""

import itertools
import re
from collections.abc import Iterator

from absl import flags

from experiments import running
from experiments.benchmarks.measuring import (
    abstracts,
    measure_all_processes,
    tag_command,
    write_words,
)

LARGEST = flags.DEFINE_integer("largest", 40_000_000, "Words in the largest run.")


def _new_words() -> Iterator[str]:
    for start in itertools.count(0, 20):
        yield " ".join(f"W{number:x}" for number in range(start, start + 20)) + "."


def main(paths: list[str]) -> None:
    def paragraphs() -> Iterator[str]:
        while True:  # Where the text runs out, it begins again.
            yield from abstracts(paths)

    def one_sentence() -> Iterator[str]:
        return (re.sub("[.?!]", ",", line) for line in paragraphs())

    cases = [
        ("A paragraph a line", paragraphs, "\n", [1_000_000, LARGEST.value]),
        ("One document", paragraphs, " ", [3_000_000]),
        ("One sentence", one_sentence, " ", [3_000_000]),
        ("No word twice", _new_words, "\n", [3_000_000]),
    ]
    rows = []
    for name, texts, end, sizes in cases:
        for size in sizes:
            path, words = write_words("scaling.txt", texts(), size, end)
            seconds, megabytes = measure_all_processes(*tag_command(path, "--link=standard"))
            rows.append([name, f"{words:,}", f"{seconds:.1f}", f"{megabytes:,.0f}"])
    running.print_table(["Input", "Words", "Seconds", "Peak MB"], rows)


if __name__ == "__main__":
    running.start(main)
