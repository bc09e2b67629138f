"""Finds the id, the text and the citation among a table's columns or a JSON record's keys."""

import dataclasses
import functools
import re
from collections.abc import Mapping, Sequence
from typing import Any

from gram_cnn.core.document import Document
from gram_cnn.core.errors import option
from gram_cnn.formats.corpora.standoff import joined
from gram_cnn.formats.literature import citation
from gram_cnn.formats.machinery.source import BadRecord

# The usual names, in lower case and without spaces or punctuation, the more telling first.
_USUAL = {
    "id": "id docid documentid",
    "pmid": "pmid pubmedid pubmed medlinepmid",
    "pmcid": "pmcid pmc",
    "doi": "doi",
    "record": "recordid articleid paperid noteid textid sentenceid nctnumber nctid uid key",
    "title": "title articletitle documenttitle primarytitle papertitle studytitle brieftitle ti",
    "abstract": "abstract abstracttext abstractnote notesabstract briefsummary ab",
    "body": "body fulltext bodytext",
    "text": "text",
    "note": "content contents sentence paragraph passage document note notes notetext report"
    " narrative description summary",
    "year": "year publicationyear pubyear yearpublished publishedyear py",
    "journal": "journal journalbook journaltitle journalname sourcetitle publicationtitle",
}
_ROLES = {name: role for role, names in _USUAL.items() for name in names.split()}
_TEXT_ROLES = ("title", "abstract", "body", "text", "note")
# Keys that mean something else in our own records.
_RESERVED = ("id", "text", "entities", "passages", "sentences")
_LISTS = re.compile("(?i)author|affiliation|address|keyword|mesh|citation|reference|url|link")


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold()


def role_of(name: str) -> str | None:
    """What a column of this name usually holds."""
    return _ROLES.get(_plain(name)) if len(name) < 40 else None


def names_text(name: str, text_columns: Sequence[str] | None) -> bool:
    """Whether a column of this name holds text, by the user's word or else by custom."""
    if text_columns:
        return _plain(name) in map(_plain, text_columns)
    return role_of(name) in _TEXT_ROLES


class Unclear(BadRecord):
    """The fault of a table or record in which we cannot tell what to read."""

    def __init__(self, problem: str, names: tuple[str, ...], setting: str = "text_columns") -> None:
        listed = ", ".join(repr(name[:40]) for name in names[:40]) or "none"
        super().__init__(f"{problem} Choose with {option(setting)} from: {listed}.")


@dataclasses.dataclass(frozen=True)
class Choice:
    """The columns to read.

    Attributes:
        ids: The first that has a value gives the id.
        texts: Each with the kind of its passage.
        guessed_title: Whether nothing but a title was found.
    """

    ids: tuple[str, ...]
    texts: tuple[tuple[str, str], ...]
    guessed_title: bool = False

    def require_no_other_prose(self, record: Mapping[str, Any]) -> None:
        """Refuses to read a title alone beside what may be an abstract under another name."""
        for name, value in record.items() if self.guessed_title else ():
            long = isinstance(value, str) and value.count(" ") > 30
            if long and not role_of(name) and not _LISTS.search(name):
                raise Unclear(f"{name!r} may hold text as well as the title.", tuple(record))

    def document(self, record: dict[str, Any], default_id: str) -> Document:
        """Makes a document of a record, which becomes its metadata, less the text."""
        given = (citation.identifier(record[name]) for name in self.ids if record[name] is not None)
        identifier = next(filter(None, given), default_id)
        parts = [(kind, _text(record, name, keep=kind == "title")) for kind, name in self.texts]
        if len(parts) > 1:
            parts = [(kind, text.strip()) for kind, text in parts]
            document = joined(identifier, [part for part in parts if part[1]])
        elif parts[0][0] in ("title", "abstract"):
            document = joined(identifier, parts)
        else:
            document = Document(identifier, parts[0][1])
        if self.ids and role_of(self.ids[0]) == "id":
            record.pop(self.ids[0], None)
        for key in _RESERVED:
            if key in record:
                record[f"source_{key}"] = record.pop(key)
        document.metadata = record
        return document


def _text(record: dict[str, Any], name: str, keep: bool) -> str:
    value = record[name] if keep else record.pop(name)
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return " ".join(value)
    if not isinstance(value, str | None):
        raise BadRecord(f'"{name}" should be a string, but is {value!r:.60}.')
    return value or ""


def _named(wanted: str, names: tuple[str, ...], setting: str) -> str:
    found = [name for name in names if _plain(name) == _plain(wanted)]
    if wanted in names or len(found) == 1:
        return wanted if wanted in names else found[0]
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise Unclear(f"there is no column {wanted!r}.", names, setting)


def _usual_texts(by_role: dict[str, list[str]], names: tuple[str, ...]) -> list[str]:
    main = by_role["abstract"] + by_role["body"]
    rivals = [by_role[role] for role in ("title", "abstract", "body")]
    rivals.append(main[:1] + by_role["text"] if main or by_role["text"] else by_role["note"])
    if several := next((group for group in rivals if len(group) > 1), None):
        raise Unclear(f"both {several[0]!r} and {several[1]!r} may hold the text.", names)
    if not (texts := by_role["title"] + (main or rivals[-1])):
        raise Unclear('nothing has a usual name for text, such as "text" or "abstract".', names)
    return texts


@functools.lru_cache(maxsize=256)
def choose(
    names: tuple[str, ...], id_column: str | None, text_columns: tuple[str, ...] | None
) -> Choice:
    """Follows the user's choice, and else the usual names. Raises BadRecord if it cannot tell."""
    by_role = {role: [name for name in names if role_of(name) == role] for role in _USUAL}
    if text_columns:
        texts = list(dict.fromkeys(_named(name, names, "text_columns") for name in text_columns))
    else:
        texts = _usual_texts(by_role, names)
    ids = [name for role in ("id", "pmid", "record", "pmcid", "doi") for name in by_role[role]]
    if id_column is not None:
        ids = [_named(id_column, names, "id_column")]
    elif not ids and re.search(r"(?i:[\W_]id)$|[a-z]I[Dd]$", names[0]):
        ids = [names[0]]
    kinds = [role if (role := role_of(name)) in ("title", "abstract") else name for name in texts]
    guessed_title = kinds == ["title"] and not text_columns
    return Choice(tuple(ids), tuple(zip(kinds, texts, strict=True)), guessed_title)
