"""Reads a table of ids and names, with or without a header."""

import collections
import itertools
import re
from collections.abc import Iterable

from gram_cnn.core import concept_ids
from gram_cnn.core.errors import InputError
from gram_cnn.files import delimited
from gram_cnn.files.delimited import SAMPLE_LINES, Row
from gram_cnn.linking.concept import Concept, Source, kind_of
from gram_cnn.linking.link import NO_CONCEPT

Roles = dict[str, list[int]]  # The columns that hold the id, the names, and so on.

MOST_ROWS = 2_000_000

# Each role's headings, in lower case and without signs. An earlier pattern is preferred.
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
_LIST_SEMICOLON = re.compile(r";(?![^(;]{0,40}\))")  # Not the semicolon of "t(9;22)".
_LIST_COMMA = re.compile(r"(?<!\d),|,(?!\d)")  # Not the comma of "1,25-dihydroxy".
_QUOTED = re.compile(r'"([^"]*)"')
_DIGIT = re.compile(r"\d")


def listed(cell: str) -> list[str]:
    """Returns the names that `|` separates."""
    return [name for part in cell.split("|") if (name := " ".join(part.split()))]


def read_table(path: str, lines: Iterable[str]) -> tuple[list[Concept], str]:
    """Returns the concepts, and a phrase that says which columns were read."""
    # A comment may hold an odd quote. Comments are kept for now, as CTD's header is one.
    lines = (line.replace('"', "") if line.startswith("#") else line for line in lines)
    sample = list(itertools.islice(lines, SAMPLE_LINES))
    separator = delimited.separator_of(sample, _roles_in_header)
    all_rows = delimited.rows(itertools.chain(sample, lines), separator, path)
    rows = list(itertools.islice(all_rows, MOST_ROWS + 1))
    if len(rows) > MOST_ROWS:
        raise InputError(path, None, f"a vocabulary may have at most {MOST_ROWS:,} rows.")

    header: list[str] = []
    for place, (_, cells) in enumerate(rows[:SAMPLE_LINES]):
        if _roles_in_header(cells):
            header, rows = cells, rows[place + 1 :]
            break
    rows = [(number, cells) for number, cells in rows if not cells[0].startswith("#")]
    if not rows:
        return [], ""
    if header:
        _require_no_wider(path, rows, header)
        roles, labels = _roles_in_header(header), [f'"{cell.lstrip("# ")}"' for cell in header]
    else:
        _require_ids_first(path, rows[:SAMPLE_LINES])
        labels = [f"column {n + 1}" for n in range(max(len(cells) for _, cells in rows))]
        roles = _roles_by_position(rows, len(labels))
    return _concepts(path, rows, roles, list(map(_heading, header))), _describe(roles, labels)


def _heading(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell.lower())


def _roles(cells: list[str]) -> Roles:
    headings = list(enumerate(map(_heading, cells)))
    roles = {}
    for role, patterns in _HEADINGS.items():
        columns = [i for each in patterns for i, heading in headings if re.fullmatch(each, heading)]
        roles[role] = list(dict.fromkeys(columns))
    return roles


def _roles_in_header(cells: list[str]) -> Roles:
    """Returns the columns that fill each role, or nothing if this row is no header."""
    roles = _roles(cells)
    if len(cells) < 2 or (_DIGIT.search(cells[0]) and 0 not in roles["id"]):
        return {}
    described = roles.pop("description")
    roles["id"] = roles["id"][:1]
    roles["name"] = roles["name"] or described[:1] or roles["synonyms"][:1]
    return roles if roles["id"] and roles["name"] else {}


def _roles_by_position(rows: list[Row], width: int) -> Roles:
    """Takes an id, a name and then synonyms, but not a column that groups the rows."""
    more = []
    for column in range(2, width):
        pairs = {(cells[0], _cell(cells, column)) for _, cells in rows[: 50 * SAMPLE_LINES]}
        owners = collections.Counter(value for _, value in pairs if value)
        shared = sum(count for count in owners.values() if count > 1)
        is_grouping = 2 * shared > owners.total() > 2
        if not is_grouping:
            more.append(column)
    return {"id": [0], "name": [1, *more]}


def _cell(cells: list[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""


def _require_no_wider(path: str, rows: list[Row], header: list[str]) -> None:
    for number, cells in rows:
        if any(cells[len(header) :]):
            problem = f"this row has {len(cells)} cells and the header has {len(header)}."
            advice = "Put a name that holds the separator in double quotes."
            raise InputError(path, number, f"{problem} {advice}")


def _require_ids_first(path: str, rows: list[Row]) -> None:
    """Refuses a table that begins with unknown headings, or with names in place of ids."""
    rows = [(number, cells) for number, cells in rows if cells[0] != NO_CONCEPT]
    if not rows or len(rows[0][1]) < 2:
        return
    number, first = rows[0]

    def is_numbered(column: int) -> bool:
        return 2 * sum(bool(_DIGIT.search(_cell(cells, column))) for _, cells in rows) >= len(rows)

    unlike_the_rest = any(is_numbered(i) and not _DIGIT.search(first[i]) for i in (0, 1))
    if not _DIGIT.search(first[0]) and (unlike_the_rest or any(_roles(first).values())):
        problem = f"cannot tell the id and the name among the columns {', '.join(first)}."
        advice = "Head them `id` and `name`, and any synonyms `synonyms`."
        raise InputError(path, number, f"{problem} {advice}")
    phrases_first = 3 * sum(" " in cells[0] for _, cells in rows) > len(rows)
    codes_second = all(re.fullmatch(r"\S*\d{3,}", _cell(cells, 1)) for _, cells in rows)
    if phrases_first or (codes_second and not is_numbered(0)):
        advice = "For columns in another order, add a header row with `id` and `name`."
        raise InputError(path, number, f"expected an id first, then a name. {advice}")


def _stated_kind(roles: Roles, headings: list[str]) -> str | None:
    """Returns the kind that the headings of the ids and names state, as `gene_id` or `rxcui` do."""
    stems = [re.sub(r"\d.*|id$|code$", "", _cell(headings, i)) for i in roles["id"] + roles["name"]]
    kinds = {kind_of(_TYPE_OF_SCHEME.get(stem, stem)) for stem in stems} - {None}
    return kinds.pop() if len(kinds) == 1 else None


def _comma_lists(
    rows: list[Row], roles: Roles, headings: list[str], kind: str | None
) -> dict[int, bool]:
    """Returns the columns whose lists may be written with commas, and whether they surely are."""
    columns = {}
    for column in roles.get("synonyms", []) + roles.get("related", []):
        of_symbols = "symbol" in headings[column]
        has_other_lists = any(re.search("[|;]", _cell(cells, column)) for _, cells in rows[:1000])
        if (of_symbols or headings[column].endswith("s")) and not has_other_lists:
            columns[column] = of_symbols or kind == "gene"
    return columns


def _concepts(path: str, rows: list[Row], roles: Roles, headings: list[str]) -> list[Concept]:
    stated_kind = _stated_kind(roles, headings)
    comma_lists = _comma_lists(rows, roles, headings, stated_kind)
    concepts: dict[str | int, Concept] = {}
    for number, cells in rows:
        values = _values(cells, roles, comma_lists)
        if any(map(_WITHDRAWN.search, values["status"])):
            continue
        concept_id, *more_ids = values["id"] or [""]
        names = values["name"] + values["synonyms"]
        if not concept_id or not (names or concept_id in concepts):
            raise InputError(path, number, "expected an id and a name, apart by a tab or a comma.")
        # The rows that have no concept stay apart, as each may be for another type.
        key = concept_id if concept_ids.split(concept_id) else number
        if key not in concepts:
            concept = Concept(concept_id if key == concept_id else NO_CONCEPT, names.pop(0))
            concept.type = _cell(values["type"], 0)
            if stated_kind and not concept.kind():
                concept.type = stated_kind
            concepts[key] = concept
        concept = concepts[key]
        concept.synonyms += tuple(names)
        concept.other_ids += (*more_ids, *values["other_ids"])
        if values["related"]:
            concept.looser.setdefault(Source.RELATED, []).extend(values["related"])
    return list(concepts.values())


def _values(cells: list[str], roles: Roles, comma_lists: dict[int, bool]) -> dict[str, list[str]]:
    """Returns a row's items for each role."""
    values: dict[str, list[str]] = collections.defaultdict(list)
    for role, columns in roles.items():
        for column in columns:
            cell = _cell(cells, column)
            if "," in cell and column in comma_lists:
                quoted = cell.startswith('"') and _QUOTED.findall(cell)
                items = quoted or listed(_LIST_COMMA.sub("|", cell))
                if comma_lists[column]:
                    values[role] += items
                    continue
                # The cell may be a list, or one inverted name such as "Anemia, Sickle Cell".
                if not all(item.lower() in "|".join(values["name"]).lower() for item in items):
                    values["related"] += items
            elif role in ("synonyms", "related", "other_ids") and "|" not in cell:
                cell = _LIST_SEMICOLON.sub("|", cell)
            values[role] += listed(cell)
    return values


def _describe(roles: Roles, labels: list[str]) -> str:
    read = {
        "ids": roles["id"] + roles.get("other_ids", []),
        "names": roles["name"][:1],
        "synonyms": roles["name"][1:] + roles.get("synonyms", []) + roles.get("related", []),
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
