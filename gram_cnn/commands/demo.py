"""Usage: gram-cnn demo

Takes a small made-up search to a review page with standard ids, in the folder gram-cnn-demo.
"""

import sys
from pathlib import Path

from absl import flags

import gram_cnn
from gram_cnn import formats, linking
from gram_cnn.process import runtime

SEARCH = Path(gram_cnn.__file__).parent / "bundled" / "example-search.ris"
FOLDER = Path("gram-cnn-demo")
_SHOWN = 2  # Abstracts.


def main(arguments: list[str]) -> None:
    """Runs the demonstration."""
    if arguments:
        raise flags.Error(f"demo takes no file. To tag your own: gram-cnn tag {arguments[0]}")
    runtime.only_tagging()
    tagged = gram_cnn.load().tag(formats.read(SEARCH))
    documents = list(linking.load("standard").link(tagged))
    formats.write(documents[:_SHOWN], "-", "terminal")

    page = FOLDER / "review.html"
    FOLDER.mkdir(exist_ok=True)
    gram_cnn.summarize(documents).write(page)
    print(
        f"The review of all {len(documents)} made-up abstracts: {page.resolve().as_uri()}\n\n"
        "For a search of your own:\n"
        "  gram-cnn tag search.ris --link=standard --output=mentions.jsonl\n"
        "  gram-cnn summarize mentions.jsonl --output=review.html",
        file=sys.stderr,
    )
