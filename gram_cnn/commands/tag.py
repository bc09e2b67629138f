"""Usage: gram-cnn tag FILE... [--model=NAME,DIR] [--output=F] [--link=standard,VOCABULARY]

Finds mentions in files, folders or standard input (-). Writes JSON Lines, or highlighted text
when the output is a terminal.
"""

import functools
import sys
from collections.abc import Iterator

from gram_cnn.commands import link_flags, model_flags, output_flags
from gram_cnn.core.document import Document


def main(arguments: list[str]) -> int:
    """Tags the inputs."""
    from gram_cnn.models import model_folder

    manifests = [model_folder.locate(name) / model_folder.MANIFEST for name in model_flags.names()]
    load_tagger = functools.cache(model_flags.load_tagger)
    load_linker = functools.cache(lambda: link_flags.load_linker(load_tagger().types))

    def transform(documents: Iterator[Document]) -> Iterator[Document]:
        linker, tagged = load_linker(), load_tagger().tag(documents)
        return linker.link(tagged) if linker else tagged

    watched = output_flags.OUTPUT.value == "-" and sys.stdout.isatty()
    return output_flags.run(
        arguments,
        transform=transform,
        default_format="terminal" if watched else "jsonl",
        # A manifest holds the checksums of its model's other files.
        depends_on=[*manifests, *link_flags.files()],
    )
