"""The flags of every command that can link mentions to concepts."""

import gc
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from absl import flags

from gram_cnn import linking

if TYPE_CHECKING:
    from gram_cnn.linking.linker import Linker

LINK = flags.DEFINE_multi_string(
    "link",
    None,
    "Give mentions concept ids. `standard` gives those of MeSH, NCBI Gene, NCBI Taxonomy and "
    "Cellosaurus. Or name a table of ids and names, an OBO file, MEDIC or a gene_info file of "
    "NCBI's; Gene=genes.csv keeps one to a type. Several may be listed, with commas.",
)
TERMS = flags.DEFINE_multi_string(
    "terms",
    None,
    "A table of term, type and id. Each term is always a mention of that type, or never a mention "
    "if its type is -. It works with or without --link.",
)
ORGANISM = flags.DEFINE_string(
    "organism",
    None,
    "Whose genes they are, as a name such as mouse or a taxon id. By default each document "
    "decides.",
)
THRESHOLD = flags.DEFINE_float(
    "link_threshold",
    None,
    "Give no concept less probable than this. By default a concept is given if it is likely, and "
    "no rival ties with it.",
    0.0,
    1.0,
)
SYNONYMS = flags.DEFINE_list(
    "link_synonyms", None, "Annotated corpora whose mentions become synonyms of their concepts."
)
TYPES = flags.DEFINE_list(
    "link_types",
    None,
    "Link only mentions of these types. By default all are linked, but never to a concept that is "
    "plainly of another kind, such as a gene to a disease.",
)
ALL = (LINK, TERMS, ORGANISM, THRESHOLD, SYNONYMS, TYPES)


def settings() -> linking.Settings:
    """Returns the settings that the flags describe, without reading any file."""
    if not all(LINK.value or ()):
        raise flags.Error("--link needs `standard` or the path of a vocabulary.")
    if not all(TERMS.value or ()):
        raise flags.Error("--terms needs the path of a table.")
    return linking.Settings.of(
        LINK.value,
        terms=TERMS.value,
        organism=ORGANISM.value,
        threshold=THRESHOLD.value,
        synonyms=SYNONYMS.value,
        types=TYPES.value,
    )


def files() -> list[Path]:
    """Returns the user's files and folders that the linker is built from."""
    return settings().files()


def load_linker(types: list[str] | None = None) -> "Linker | None":
    """Builds the linker that the flags describe, if they ask for one.

    Args:
        types: The mention types that can occur, to catch a misspelling or an unsuitable vocabulary.
    """
    chosen = settings()
    if not chosen:
        return None
    linker = chosen.load(types)
    gc.set_threshold(50_000)  # The linker's caches grow for long, and hold no cycles to collect.
    unlinked = [name for name in chosen.types or types or () if not linker.covers(name)]
    if chosen.vocabularies and unlinked:
        print(f"No vocabulary is for the types {', '.join(unlinked)}.", file=sys.stderr)
    return linker
