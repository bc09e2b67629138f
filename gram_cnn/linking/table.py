"""Reads a table of ids and names, with or without a header."""

import collections
import csv
import itertools
import re
from collections.abc import Iterable, Iterator

from gram_cnn.core.errors import InputError
from gram_cnn.linking.concept import Concept, kind_of

Lines = Iterable[tuple[int, str]]
Row = tuple[int, list[str]]
Roles = dict[str, list[int]]  # The columns that hold the id, the names, and so on.

HEAD_LINES = 200  # How far into a file its format and its header are looked for.

# Each column's headings, in lower case and without signs. An earlier pattern is preferred.
_THING = "concept|disease|gene|protein|chemical|compound|drug|species|taxon|cellline|entity|term"
_SUBJECT = f"({_THING}|class|mesh|hgnc|descriptor)?"
_OTHER = "(alt|alternative|alternate|other)"
_HEADINGS = {
    "id": (
        f"{_SUBJECT}(id|identifier|code|ui)|cui|curie|accession",
        r"(?!alt|other|parent|chapter|category).+(id|code)|rxcui|icd\d*(cm)?|mesh|hgnc|entrez|cas",
    ),
    "name": (f"(preferred|pref|approved|canonical)?{_SUBJECT}(name|label|term|symbol)s?|str|text",),
    "description": (f"{_THING}|diagnosis|condition|title|(long|short)?desc(ription)?",),
    "synonyms": (f".*(synonym|alias).*|({_OTHER}|brand|trade|common|generic)(name|label|term)s?",),
    "related": ("(prev|previous|former|old)(symbol|name)s?",),
    "other_ids": (f"{_OTHER}{_SUBJECT}ids?",),
    "type": ("(entity|mention)?type",),
    "status": ("status",),
}
_TYPE_OF_SCHEME = {"hgnc": "gene", "entrez": "gene", "rxcui": "drug", "icd": "disease"}
_WITHDRAWN = re.compile("withdrawn|obsolete", re.IGNORECASE)
_LIST_SEPARATOR = re.compile(r";(?![^(;]{0,40}\))")  # Not the semicolon of "t(9;22)".
_LIST_COMMA = re.compile(r"(?<!\d),|,(?!\d)")  # Not the comma of "1,25-dihydroxy".
_QUOTED_CELL = re.compile(r'"((?:[^"]|"")*+)"')
_DIGIT = re.compile(r"\d")


def listed(cell: str) -> list[str]:
    """Returns the names that `|` separates."""
    return [name for part in cell.split("|") if (name := part.strip())]


def read_table(path: str, lines: Lines, sample: list[str]) -> tuple[list[Concept], str]:
    """Returns the concepts, and a phrase that says which columns were read.

    Args:
        sample: The first lines that are not empty.
    """
    rows = (row for row in _cells(path, lines, _separator(sample)) if any(row[1]))
    head = list(itertools.islice(rows, HEAD_LINES))
    for place, (_, header) in enumerate(head):
        if roles := _columns(header):
            body = [row for row in itertools.chain(head[place + 1 :], rows) if row[1][0][:1] != "#"]
            for number, cells in body:
                if any(cells[len(header) :]):
                    raise InputError(
                        path, number, f"this row has {len(cells)} cells and the header has "
                        f"{len(header)}. Put a name that holds the separator in double quotes.",
                    )  # fmt: skip
            labels = [f'"{cell.lstrip("# ")}"' for cell in header]
            break
    else:
        body = [row for row in itertools.chain(head, rows) if row[1][0][:1] != "#"]
        _require_no_header(path, body[:HEAD_LINES])
        header, roles = [], _positions(body)
        labels = [f"column {n + 1}" for n in range(max((len(r) for _, r in body), default=0))]
    concepts = _concepts(path, body, roles, list(map(_heading, header)))
    return concepts, _describe(roles, labels) if concepts else ""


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


def _heading(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell.lower())


def _roles(cells: list[str]) -> Roles:
    headings = list(map(_heading, cells))
    return {
        role: list({i: 0 for p in patterns for i, h in enumerate(headings) if re.fullmatch(p, h)})
        for role, patterns in _HEADINGS.items()
    }


def _columns(cells: list[str]) -> Roles | None:
    """Returns the columns that fill each role, if this row is a header."""
    roles = _roles(cells)
    if len(cells) < 2 or (_DIGIT.search(cells[0]) and 0 not in roles["id"]):
        return None
    described = roles.pop("description")
    roles["id"] = roles["id"][:1]
    roles["name"] = roles["name"] or described[:1] or roles["synonyms"][:1]
    return roles if roles["id"] and roles["name"] else None


def _separator(rows: list[str]) -> str:
    for row in rows:
        for separator in "\t,;|":
            if _columns(row.split(separator)):
                return separator
    # With no header, it is whatever most often ends the id.
    ends = [end[0] for row in rows if (end := re.search("\t", row) or re.search("[,;|]", row))]
    return max("\t,;|", key=ends.count)


def _require_no_header(path: str, rows: list[Row]) -> None:
    """Refuses a table that begins with unknown headings, or with names in place of ids."""
    if not rows or len(rows[0][1]) < 2:
        return
    number, first = rows[0]
    numbered = [
        2 * sum(bool(_DIGIT.search("".join(cells[i : i + 1]))) for _, cells in rows) >= len(rows)
        for i in (0, 1)
    ]
    unlike_the_rest = any(
        mostly and not _DIGIT.search(cell) for mostly, cell in zip(numbered, first, strict=False)
    )
    has_no_id = not _DIGIT.search(first[0])
    if has_no_id and (unlike_the_rest or any(_roles(first).values())):
        raise InputError(
            path, number, "cannot tell the id and the name among the columns "
            f"{', '.join(filter(None, first))}. "
            "Head them `id` and `name`, and any synonyms `synonyms`.",
        )  # fmt: skip
    codes = sum(bool(re.fullmatch(r"\S*\d{3,}", "".join(cells[1:2]))) for _, cells in rows)
    if 3 * sum(" " in cells[0] for _, cells in rows) > len(rows) or (
        not numbered[0] and codes == len(rows)
    ):
        raise InputError(
            path, number, "expected an id first, then a name. For columns in another order, add a "
            "header row with `id` and `name`.",
        )  # fmt: skip


def _positions(rows: list[Row]) -> Roles:
    """Takes an id, a name and then synonyms, but not a column that groups the rows."""
    owners: dict[int, dict[str, set[str]]] = collections.defaultdict(dict)
    for _, cells in rows[: 50 * HEAD_LINES]:
        for column, cell in enumerate(cells[2:], 2):
            if cell:
                owners[column].setdefault(cell, set()).add(cells[0])
    grouping = set()
    for column, values in owners.items():
        sizes = list(map(len, values.values()))
        if 2 * sum(size for size in sizes if size > 1) > sum(sizes) > 2:
            grouping.add(column)
    width = max((len(cells) for _, cells in rows), default=0)
    return {"id": [0], "name": [1], "more": [i for i in range(2, width) if i not in grouping]}


def _concepts(path: str, rows: list[Row], roles: Roles, headings: list[str]) -> list[Concept]:
    stated = {
        kind_of(_TYPE_OF_SCHEME.get(re.sub(r"\d.*|id$|code$", "", heading), heading))
        for heading in (headings[i] for i in roles["id"] + roles["name"] if headings)
    } - {None}
    table_type = stated.pop() if len(stated) == 1 else None
    with_commas = {
        column: table_type == "gene" or "symbol" in headings[column]
        for column in roles.get("synonyms", []) + roles.get("related", [])
        if (headings[column].endswith("s") or "symbol" in headings[column])
        and not any(
            re.search("[|;]", "".join(cells[column : column + 1])) for _, cells in rows[:999]
        )
    }
    concepts: dict[str, Concept] = {}
    for number, cells in rows:
        values = _values(cells, roles, with_commas)
        if any(map(_WITHDRAWN.search, values["status"])):
            continue
        concept_id, *more_ids = values["id"] or [""]
        names = values["name"] + values["more"] + values["synonyms"]
        if not concept_id or not (names or concept_id in concepts):
            raise InputError(path, number, "expected an id and a name, apart by a tab or a comma.")
        if concept_id not in concepts:
            concept = concepts[concept_id] = Concept(concept_id, names.pop(0))
            concept.type = "".join(values["type"][:1])
            concept.type = concept.type if concept.kind() else table_type or concept.type
        concept = concepts[concept_id]
        concept.synonyms += tuple(names)
        concept.other_ids += (*more_ids, *values["other_ids"])
        if values["related"]:
            concept.looser.setdefault("related", []).extend(values["related"])
    return list(concepts.values())


def _values(cells: list[str], roles: Roles, with_commas: dict[int, bool]) -> dict[str, list[str]]:
    """Returns a row's items for each role.

    Args:
        with_commas: The columns whose lists may be written with commas, and whether they surely
            are. If not, a cell may as well be one name, such as "Anemia, Sickle Cell".
    """
    values: dict[str, list[str]] = collections.defaultdict(list)
    for role, columns in roles.items():
        for column in columns:
            cell = cells[column] if column < len(cells) else ""
            if "," in cell and column in with_commas:
                quoted = cell.startswith('"') and _QUOTED_CELL.findall(cell)
                parts = quoted or listed(_LIST_COMMA.sub("|", cell))
                if with_commas[column]:
                    values[role] += parts
                    continue
                if not all(part.lower() in "|".join(values["name"]).lower() for part in parts):
                    values["related"] += parts
            elif role in ("synonyms", "related", "other_ids") and "|" not in cell:
                cell = _LIST_SEPARATOR.sub("|", cell)
            values[role] += listed(cell)
    return values


def _describe(roles: Roles, labels: list[str]) -> str:
    read = {
        "ids": roles["id"] + roles.get("other_ids", []),
        "names": roles["name"][:1],
        "synonyms": [
            *roles["name"][1:],
            *(i for role in ("more", "synonyms", "related") for i in roles.get(role, ())),
        ],
        "types": roles.get("type", [])[:1],
        "withdrawn entries": roles.get("status", []),
    }
    phrases = [
        f"{what} from {', '.join(labels[i] for i in columns)}"
        for what, columns in read.items()
        if columns
    ]
    used = set(itertools.chain(*read.values()))
    if unread := [label for i, label in enumerate(labels) if i not in used]:
        phrases.append(f"not read: {', '.join(unread)}")
    return "; " + "; ".join(phrases)
