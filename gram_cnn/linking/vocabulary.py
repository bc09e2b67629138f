"""Reads a vocabulary: a table of ids and names, an OBO file, or MEDIC."""

import csv
import gzip
import itertools
import os
import re
import zlib
from collections.abc import Iterable, Iterator

from gram_cnn.errors import InputError
from gram_cnn.linking.concept import Concept

Lines = Iterable[tuple[int, str]]

_HEAD_LINES = 200  # How far into a file its format and its header are looked for.
_MEDIC_ROW = re.compile(r"([^\s|,;]+(?:\|[^\s|]+)*)\|\|([^|\s].*)")
_OBO_START = re.compile(r"\[Term\]|format-version:")
_OBO_QUOTED = re.compile(r'"((?:\\.|[^"\\])*+)"\s*(\w*)')
_OBO_TRAILER = re.compile(r"\s(?:!.*|\{\w+=[^{}]*\}\s*(?:!.*)?)$")
_OBO_ESCAPE = re.compile(r"\\(.)")

# Each column's headings, in lower case and without signs. An earlier pattern is preferred.
_SUBJECT = "(concept|disease|gene|chemical|drug|entity|term|class|mesh|hgnc|descriptor)?"
_HEADINGS = {
    "id": (f"{_SUBJECT}(id|identifier|code|ui)|cui|curie|accession", "(?!alt|other|parent).+id"),
    "name": (f"(preferred|pref|approved|canonical)?{_SUBJECT}(name|label|term|symbol)s?|str|text",),
    "synonyms": (".*(synonym|alias).*|(alt|alternative|alternate|other)(name|label|term)s?",),
    "other_ids": (f"(alt|alternative|alternate|other){_SUBJECT}ids?",),
    "type": ("(entity|mention)?type",),
}
_LIST_SEPARATOR = re.compile(r";(?![^(;]{0,40}\))")  # Not the semicolon of "t(9;22)".
_QUOTED_CELL = re.compile(r'"((?:[^"]|"")*+)"')


def read_vocabulary(path: str | os.PathLike[str]) -> list[Concept]:
    """Reads a UTF-8 file, gzipped or not, in the format that its first lines show."""
    name = os.fspath(path)
    opener = gzip.open if name.lower().endswith(".gz") else open
    try:
        with opener(name, "rt", encoding="utf-8-sig") as file:
            concepts = list(_read(name, enumerate(file, 1)))
    except UnicodeDecodeError:
        raise InputError(name, None, "the vocabulary is not UTF-8. Save it as UTF-8.") from None
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(name, None, f"the gzip file is damaged or cut short: {error}") from None
    if not concepts:
        raise InputError(name, None, "the vocabulary holds no concept.")
    return concepts


def _read(path: str, lines: Iterator[tuple[int, str]]) -> Iterator[Concept]:
    head = list(itertools.islice(lines, _HEAD_LINES))
    rows = [line.strip() for _, line in head if line.strip()]
    everything = itertools.chain(head, lines)
    if any(map(_OBO_START.match, rows)):
        return _read_obo(path, everything)
    if 2 * sum(bool(_MEDIC_ROW.match(row)) for row in rows) > len(rows):
        return _read_medic(path, everything)
    return _read_table(path, everything, rows)


def _listed(cell: str) -> list[str]:
    return [name for part in cell.split("|") if (name := part.strip())]


def _read_medic(path: str, lines: Lines) -> Iterator[Concept]:
    for number, line in lines:
        if row := _MEDIC_ROW.match(line.strip()):
            # An OMIM number may come first, but a concept that MeSH has goes by its MeSH id.
            first, *others = sorted(_listed(row[1]), key=str.isdigit)
            name, *synonyms = _listed(row[2])
            yield Concept(first, name, tuple(synonyms), tuple(others), "Disease")
        elif line.strip() and not line.startswith("#"):
            raise InputError(path, number, "expected a MEDIC row, ID|other IDs||name|synonyms.")


def _obo_text(value: str) -> str:
    return _OBO_ESCAPE.sub(lambda escape: " " if escape[1] in "nWt" else escape[1], value).strip()


def _read_obo(path: str, lines: Lines) -> Iterator[Concept]:
    term: dict[str, list[str]] | None = None
    start = 0
    for number, line in itertools.chain(lines, [(0, "[End]")]):
        tag, _, value = line.strip().partition(":")
        if tag.startswith("["):
            if term is not None and "id" not in term:
                raise InputError(path, start, "this [Term] has no id.")
            # A term without a name is only a reference to another ontology.
            if term and "name" in term and term.get("is_obsolete") != ["true"]:
                synonyms, others = tuple(term.get("synonym", ())), tuple(term.get("alt_id", ()))
                yield Concept(term["id"][0], term["name"][0], synonyms, others)
            term, start = ({} if tag.startswith("[Term]") else None), number
        elif term is not None and tag in ("id", "name", "alt_id", "is_obsolete"):
            term.setdefault(tag, []).append(_obo_text(_OBO_TRAILER.sub("", value)))
        elif term is not None and tag in ("synonym", "exact_synonym", "related_synonym"):
            if not (quoted := _OBO_QUOTED.match(value.strip())):
                raise InputError(path, number, "a synonym must be in double quotes.")
            if quoted[2] != "BROAD":  # A broader name means some other concept.
                term.setdefault("synonym", []).append(_obo_text(quoted[1]))


def _cells(path: str, lines: Lines, separator: str) -> Iterator[tuple[int, list[str]]]:
    if separator == "\t":  # Few writers of TSV escape quotes, so only a whole cell can be quoted.
        for number, line in lines:
            cells = [cell.strip() for cell in line.split("\t")]
            if '"' in line:
                quoted = map(_QUOTED_CELL.fullmatch, cells)
                cells = [
                    inside[1].replace('""', '"').strip() if inside else cell
                    for inside, cell in zip(quoted, cells, strict=True)
                ]
            yield number, cells
        return
    # A comment may hold an odd quote; CTD's header is a comment, and holds none.
    plain = (line.replace('"', "") if line[0] == "#" else line.strip() + "\n" for _, line in lines)
    reader = csv.reader(plain, delimiter=separator, skipinitialspace=True, strict=True)
    number = 1
    try:
        for row in reader:
            yield number, [cell.strip() for cell in row]
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(path, number, f"this row is not valid CSV: {error}.") from None


def _columns(cells: list[str]) -> dict[str, list[int]] | None:
    """Returns the columns that fill each role, if this row is a header."""
    if len(cells) < 2 or re.search(r"\d", cells[0]):
        return None
    headings = [re.sub(r"[\W_]", "", cell.lower()) for cell in cells]
    roles = {
        role: [
            i for p in patterns for i, heading in enumerate(headings) if re.fullmatch(p, heading)
        ]
        for role, patterns in _HEADINGS.items()
    }
    roles["name"] = roles["name"] or roles["synonyms"]
    return roles if roles["id"] and roles["name"] else None


def _separator(rows: list[str]) -> str:
    for row in rows:
        for separator in "\t,;|":
            if _columns(row.split(separator)):
                return separator
    # With no header, it is whatever most often ends the id.
    ends = [end[0] for row in rows if (end := re.search("\t", row) or re.search("[,;|]", row))]
    return max("\t,;|", key=ends.count)


def _read_table(path: str, lines: Lines, sample: list[str]) -> Iterator[Concept]:
    rows = (row for row in _cells(path, lines, _separator(sample)) if any(row[1]))
    head = list(itertools.islice(rows, _HEAD_LINES))
    for place, (_, header) in enumerate(head):
        if roles := _columns(header):
            head, width = head[place + 1 :], len(header)
            break
    else:
        roles = None
        named = [(number, row) for number, row in head if not row[0].startswith("#")]
        if 3 * sum(" " in row[0] for _, row in named) > len(named):
            raise InputError(
                path, named[0][0], "expected an id first, then a name. For columns in another "
                "order, add a header row with `id` and `name`.",
            )  # fmt: skip

    others: list[str]
    entries: dict[str, tuple[list[str], list[str], str]] = {}
    for number, cells in itertools.chain(head, rows):
        if cells[0].startswith("#"):
            continue
        if roles is None:
            concept_id, names, others, type_name = cells[0], _listed("|".join(cells[1:])), [], ""
        elif any(cells[width:]):
            raise InputError(
                path, number, f"this row has {len(cells)} cells and the header has {width}. "
                "Put a name that holds the separator in double quotes.",
            )  # fmt: skip
        else:
            concept_id, names, others, type_name = _by_header(cells + [""] * width, roles)
        if not concept_id or not (names or concept_id in entries):
            raise InputError(path, number, "expected an id and a name, apart by a tab or a comma.")
        entry = entries.setdefault(concept_id, ([], [], type_name))
        entry[0].extend(names)
        entry[1].extend(others)
    for concept_id in list(entries):
        names, others, type_name = entries.pop(concept_id)
        yield Concept(concept_id, names[0], tuple(names[1:]), tuple(others), type_name)


def _by_header(
    cells: list[str], roles: dict[str, list[int]]
) -> tuple[str, list[str], list[str], str]:
    def lists(role: str) -> list[str]:
        texts = (cells[column] for column in roles[role])
        barred = (text if "|" in text else _LIST_SEPARATOR.sub("|", text) for text in texts)
        return _listed("|".join(barred))

    names = _listed("|".join(cells[column] for column in roles["name"])) + lists("synonyms")
    type_name = cells[roles["type"][0]] if roles["type"] else ""
    return cells[roles["id"][0]], names, lists("other_ids"), type_name
