"""Usage: gram-cnn tag FILE... [--model=NAME,DIR] [--output=F] [--link=standard,VOCABULARY]

Finds mentions in files, folders or standard input (-). Writes JSON Lines, or highlighted text
when the output is a terminal.
"""

import functools
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

from absl import flags

from gram_cnn.commands import link_flags, model_flags, output_flags
from gram_cnn.core.document import Document
from gram_cnn.jobs import workers

if TYPE_CHECKING:
    from gram_cnn.linking.linker import Linker
    from gram_cnn.tagging.tagger import Tagger

WORKERS = flags.DEFINE_integer(
    "workers",
    None,
    "How many processes share a large input. By default on Linux, one for each core.",
    lower_bound=1,
)


def _tag_and_link(
    tagger: "Tagger", linker: "Linker", documents: Iterable[Document]
) -> Iterable[Document]:
    return linker.link(tagger.tag(documents))


def load_transform() -> workers.Transform:
    """Loads what the flags ask for, without yet running TensorFlow."""
    tagger = model_flags.load_tagger(lazy=True)
    linker = link_flags.load_linker(tagger.types)
    return functools.partial(_tag_and_link, tagger, linker) if linker else tagger.tag


def main(arguments: list[str]) -> int:
    """Tags the inputs."""
    from gram_cnn.models import model_folder

    # A manifest holds the checksums of its model's other files.
    manifests = [model_folder.locate(name) / model_folder.MANIFEST for name in model_flags.names()]
    watched = output_flags.OUTPUT.value == "-" and sys.stdout.isatty()
    return output_flags.run(
        arguments,
        load_transform=load_transform,
        workers=WORKERS.value or workers.default_count(),
        default_format="terminal" if watched else "jsonl",
        depends_on=[*manifests, *link_flags.files()],
    )
