"""Reads a user's vocabulary: a table of ids and names, an OBO file, or MEDIC."""

import itertools
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from gram_cnn.core.errors import InputError
from gram_cnn.files import compression, plain_text
from gram_cnn.files.delimited import SAMPLE_LINES
from gram_cnn.linking.concept import Concept, Source
from gram_cnn.linking.table import listed, read_table

MOST_BYTES = 400_000_000  # Unpacked.

_MEDIC_ROW = re.compile(r"([^\s|,;]+(?:\|[^\s|]+)*)\|\|([^|\s].*)")
_OBO_START = re.compile(r"\[Term\]|format-version:")
_OBO_QUOTED = re.compile(r'"((?:\\.|[^"\\])*+)"\s*(\w*)')
# Qualifiers in braces, such as {source="x"} or {oboInOwl:source="x"}, and a comment.
_OBO_TRAILER = re.compile(r'\s(?:!.*|\{[^\s{}=]+=(?:"(?:\\.|[^"\\])*+"|[^{}"])*+\}\s*(?:!.*)?)$')
_OBO_ESCAPE = re.compile(r"\\(.)")
_TYPE_AS_NAME = re.compile(r"(disease|gene|protein|drug|chemical|specie|cell.?line|variant)s?")


def read_vocabulary(path: str | os.PathLike[str]) -> tuple[list[Concept], str]:
    """Reads a UTF-8 file, compressed or not, in the format that its first lines show.

    Returns:
        The concepts, and for a table a phrase that says which columns were read.
    """
    name = os.fspath(path)
    if os.path.isfile(name):  # Too large a file is refused before its rows fill the memory.
        with compression.opened(name, MOST_BYTES) as stream:
            while stream.read(1 << 20):
                pass
    concepts, note = _read(name, plain_text.lines(name, max_bytes=MOST_BYTES))
    if not concepts:
        raise InputError(name, None, "the vocabulary holds no concept.")
    # Whoever calls a file genes.csv has said what is in it.
    if stem := _TYPE_AS_NAME.fullmatch(Path(name).name.lower().partition(".")[0]):
        for concept in concepts:
            if not concept.kind():
                concept.type = stem[1] + "s"
    return concepts, note


def _read(path: str, lines: Iterator[str]) -> tuple[list[Concept], str]:
    head = list(itertools.islice(lines, SAMPLE_LINES))
    rows = [line.strip() for line in head if line.strip()]
    everything = itertools.chain(head, lines)
    if any(map(_OBO_START.match, rows)):
        return list(_read_obo(path, everything)), ""
    if 2 * sum(bool(_MEDIC_ROW.match(row)) for row in rows) > len(rows):
        return list(_read_medic(path, everything)), ""
    return read_table(path, everything)


def _read_medic(path: str, lines: Iterable[str]) -> Iterator[Concept]:
    for number, line in enumerate(lines, 1):
        if row := _MEDIC_ROW.match(line.strip()):
            # An OMIM number may come first, but a concept that MeSH has goes by its MeSH id.
            first, *others = sorted(listed(row[1]), key=str.isdigit)
            name, *synonyms = listed(row[2])
            yield Concept(first, name, tuple(synonyms), tuple(others), "Disease")
        elif line.strip() and not line.startswith("#"):
            raise InputError(path, number, "expected a MEDIC row, ID|other IDs||name|synonyms.")


def _obo_text(value: str) -> str:
    text = _OBO_ESCAPE.sub(lambda escape: " " if escape[1] in "nWt" else escape[1], value)
    return " ".join(text.split())


def _read_obo(path: str, lines: Iterable[str]) -> Iterator[Concept]:
    term: dict[str, list[str]] | None = None
    start = 0
    for number, line in enumerate(itertools.chain(lines, ["[End]"]), 1):
        tag, _, value = line.strip().partition(":")
        if tag.startswith("["):
            if term is not None and "id" not in term:
                raise InputError(path, start, "this [Term] has no id.")
            # A term without a name is only a reference to another ontology.
            if term and "name" in term and term.get("is_obsolete") != ["true"]:
                synonyms, others = tuple(term.get("synonym", ())), tuple(term.get("alt_id", ()))
                looser = {Source.RELATED: term.get("related", [])}
                yield Concept(term["id"][0], term["name"][0], synonyms, others, looser=looser)
            term, start = ({} if tag.startswith("[Term]") else None), number
        elif term is not None and tag in ("id", "name", "alt_id", "is_obsolete"):
            term.setdefault(tag, []).append(_obo_text(_OBO_TRAILER.sub("", value)))
        elif term is not None and tag in ("synonym", "exact_synonym", "related_synonym"):
            if not (quoted := _OBO_QUOTED.match(value.strip())):
                raise InputError(path, number, "a synonym must be in double quotes.")
            if quoted[2] != "BROAD":  # A broader name means some other concept.
                exact = quoted[2] == "EXACT" or tag == "exact_synonym"
                term.setdefault("synonym" if exact else "related", []).append(_obo_text(quoted[1]))
