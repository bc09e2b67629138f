"""Finds the id, the text and the citation among a table's columns or a JSON record's keys.

Their names choose. Their contents may then forbid the choice, but never make another.
"""

import dataclasses
import functools
import re
from collections.abc import Mapping, Sequence
from typing import Any

from gram_cnn.core.document import Document
from gram_cnn.core.errors import option
from gram_cnn.formats.literature import citation
from gram_cnn.formats.machinery.source import BadRecord, Options
from gram_cnn.formats.machinery.standoff import joined

# Each role's usual names, in lower case and without spaces or punctuation.
_USUAL = {
    "id": "id docid documentid",
    "pmid": "pmid pubmedid pubmed medlinepmid idspmid",
    "pmcid": "pmcid pmc",
    "doi": "doi",
    "record": "recordid articleid paperid noteid textid sentenceid nctnumber nctid uid key",
    "title": "title articletitle documenttitle primarytitle titleprimary papertitle studytitle"
    " brieftitle ti",
    "abstract": "abstract abstracttext abstractnote notesabstract briefsummary ab",
    "body": "body fulltext bodytext",
    "text": "text",
    "note": "content contents sentence paragraph passage document note notes notetext report"
    " narrative description summary",
    "year": "year publicationyear pubyear yearpublished publishedyear py",
    "journal": "journal journalbook journaltitle journalname sourcetitle publicationtitle",
    "url": "url link plink embaselink articleurl",
}
_ROLES = {name: role for role, names in _USUAL.items() for name in names.split()}
# The roles of other names, by the first word that fits. A detail is what databases say about a
# paper, and is never its text; "Author summary" may be, and so gets no role.
_ROLES_BY_WORD = {
    "like abstract": re.compile(r"abstracts?(?![a-z])"),
    "": re.compile(r"^(?!funding).*(text|summar|comment|note|descri|conclu|finding|result)"),
    "detail": re.compile(
        r"author|editor|affiliation|address|institution|location|keyword|mesh|terms|subject|topic"
        r"|citation|cited|reference|url|link|attachment|funding|grant|sponsor|acknowledg|copyright"
        r"|publi|source|journal|periodical|series|conference|database|access|classification"
    ),
    "like title": re.compile(r"title"),
}
_WEB_OF_SCIENCE = {"pm": "pmid", "di": "doi", "ut": "record", "so": "journal", "id": "detail"}
_TEXT_ROLES = ("title", "abstract", "like abstract", "body", "text", "note")
_ID_ROLES = ("id", "pmid", "record", "pmcid", "doi")
_OUR_KEYS = ("id", "text", "entities", "passages", "sentences")
PARAGRAPH = 25  # More words than a name or a short note has.


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold()


@functools.lru_cache(maxsize=4096)
def _role_of(name: str) -> str:
    by_word = (role for role, word in _ROLES_BY_WORD.items() if word.search(name.casefold()))
    return _ROLES.get(_plain(name)) or next(by_word, "")


def roles_of(names: Sequence[str]) -> dict[str, str]:
    """What each column usually holds, by its name, or ""."""
    roles = {name: _role_of(name) if len(name) < 60 else "" for name in names}
    tags = {name.strip().lower(): name for name in names if len(name.strip()) == 2}
    if "ti" in tags and tags.keys() & {"pt", "ut", "pm", "di"}:
        for tag, name in tags.items():
            roles[name] = _WEB_OF_SCIENCE.get(tag) or roles[name] or "detail"
    return roles


def names_text(cells: Sequence[str], text_columns: Sequence[str] | None) -> bool:
    """Whether a row names a column of text, by the user's word or else by custom."""
    if text_columns:
        return not set(map(_plain, text_columns)).isdisjoint(map(_plain, cells))
    short = [cell for cell in cells if cell.count(" ") < 4 and not cell.endswith(".")]
    return any(role in _TEXT_ROLES for role in roles_of(short).values())


def prose_in(cell: str) -> int:
    """Roughly its words of running text. A list, or a name of two words, has none."""
    cell = cell.strip().replace("\xa0", " ")
    words = cell.count(" ") - 2 * (cell.count(",") + cell.count(";") + cell.count("|"))
    return words if words > 1 or (words == 1 and cell.endswith(".")) else 0


def listed(names: Sequence[str]) -> str:
    """Names for a message."""
    return ", ".join(repr(name[:40]) for name in names[:200]) or "none"


class Unclear(BadRecord):
    """The fault of a table or record in which we cannot tell what to read."""

    def __init__(self, problem: str, names: Sequence[str], setting: str = "text_columns") -> None:
        super().__init__(f"{problem} Choose with {option(setting)} from: {listed(names)}.")


@dataclasses.dataclass
class Choice:
    """The columns to read.

    Attributes:
        roles: Those of all the columns.
        ids: The first that has a value gives the id.
        rivals: The unread columns that might be the text, unless the user chose.
    """

    roles: dict[str, str]
    ids: list[str]
    texts: list[str]
    rivals: list[str]

    def kind(self, name: str) -> str:
        """The kind of passage that a column of text gives."""
        role = self.roles[name].removeprefix("like ")
        return role if role in ("title", "abstract") else name

    def describe(self) -> str:
        """Says which columns are read."""
        text = f"the text from {listed(self.texts)}"
        if list(map(self.kind, self.texts)) == ["title"]:
            text += " (titles only, no abstracts)"
        return f"{text} and the id from {listed(self.ids[:1]) if self.ids else 'their number'}"

    def require_most_prose(self, prose: Mapping[str, int], margin: int = 0) -> None:
        """Raises Unclear if an unread column has more prose than the main one that is read."""
        main = self.texts[-1]
        for name in self.rivals:
            if prose[name] > prose[main] + margin:
                raise Unclear(f"{name!r} may hold text: it has more than {main!r}.", [*self.roles])

    def _id(self, record: Mapping[str, Any]) -> str:
        for name in self.ids:
            value = citation.identifier(record[name])
            if self.roles[name] in ("pmid", "pmcid", "doi"):
                value = citation.tidied(self.roles[name], value)
            if not citation.is_missing(value):
                return value
        return ""

    def document(self, record: dict[str, Any], default_id: str) -> Document:
        """Makes a document of a record, which becomes its metadata, less the text."""
        identifier = self._id(record) or default_id
        parts = [(self.kind(name), _text(record[name], name)) for name in self.texts]
        if len(parts) > 1:
            filled = [(kind, text.strip()) for kind, text in parts if not citation.is_missing(text)]
            document = joined(identifier, filled)
        elif parts[0][0] in ("title", "abstract"):
            document = joined(identifier, parts)
        else:
            document = Document(identifier, parts[0][1])
        used = [name for name in self.texts if self.kind(name) != "title"]
        used += [name for name in self.ids[:1] if self.roles[name] == "id"]
        for name in used:
            record.pop(name, None)
        for key in _OUR_KEYS:
            if key in record:
                record[f"source_{key}"] = record.pop(key)
        document.metadata = record
        return document


def _text(value: object, name: str) -> str:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return " ".join(value)
    if not isinstance(value, str | None):
        raise BadRecord(f'"{name}" should be a string, but is {value!r:.60}.')
    return value or ""


def _named(wanted: str, names: Sequence[str], setting: str) -> str:
    """The column that the user means, by its name or its number."""
    alike = [name for name in names if _plain(name) == _plain(wanted)]
    if wanted in names:
        return wanted
    if len(alike) == 1:
        return alike[0]
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise Unclear(f"there is no column {wanted!r}.", names, setting)


def _usual_texts(roles: dict[str, str], prose: Mapping[str, int]) -> list[str]:
    def only(wanted: str) -> list[str]:
        found = [name for name, role in roles.items() if role == wanted]
        if wanted.startswith("like "):  # "Abstract screening" may hold only 0 and 1.
            found = [name for name in found if prose[name]]
        if len(found) > 1:
            raise Unclear(f"both {found[0]!r} and {found[1]!r} may hold the text.", [*roles])
        return found

    abstract = only("abstract") or only("like abstract")
    title = only("title") or (only("like title") if abstract else [])
    main, text = abstract + only("body"), only("text")
    if main and text:
        raise Unclear(f"both {main[0]!r} and {text[0]!r} may hold the text.", [*roles])
    if not (texts := title + (main or text or only("note"))):
        raise Unclear('nothing has a usual name for text, such as "text" or "abstract".', [*roles])
    return texts


def choose(names: Sequence[str], prose: Mapping[str, int], options: Options) -> Choice:
    """Follows the user's choice, and else the usual names. Raises Unclear if it cannot tell.

    Args:
        prose: How much each column holds, by `prose_in`.
    """
    roles = roles_of(names)
    ids = [name for role in _ID_ROLES for name in names if roles[name] == role]
    if options.id_column is not None:
        ids = [_named(options.id_column, names, "id_column")]
    elif names and not ids and re.search(r"(?i:[\W_]id)$|[a-z]I[Dd]$", names[0]):
        ids = [names[0]]
    if options.text_columns:
        texts = [_named(name, names, "text_columns") for name in options.text_columns]
        return Choice(roles, ids, list(dict.fromkeys(texts)), [])
    texts = _usual_texts(roles, prose)
    no_text = {*citation.KEYS, *_ID_ROLES}
    if any(roles[name].endswith(("title", "abstract")) for name in texts):
        no_text |= {"detail", "like title"}
    rivals = [name for name in names if name not in texts and roles[name] not in no_text]
    return Choice(roles, ids, texts, rivals)
