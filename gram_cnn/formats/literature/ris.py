"""RIS, which reference managers and literature databases export. Read only."""

import re
from collections.abc import Iterator

from gram_cnn.core.document import Document
from gram_cnn.formats.literature.citation import tidied
from gram_cnn.formats.literature.tagged_fields import Fields, mixed, reference
from gram_cnn.formats.machinery.source import BadRecord, Source

_FIELD = re.compile(r"([A-Z][A-Z0-9])(?:\s\s[-–]|\s[-–](?=\s|$))")
_TITLES = ("TI", "T1", "CT", "BT", "ST")
_MAX_STRAY_WORDS = 100  # Databases put a few lines of their own between records.


def _lines(source: Source) -> Iterator[tuple[int, str]]:
    """Parts what `cat` ran together, after a file with no final line end."""
    for number, line in source.lines():
        if line.startswith("ER  -"):
            yield number, "ER  -"
            line = line[5:].lstrip(" \ufeff")
        yield number, line


def _records(source: Source) -> Iterator[Fields]:
    """A record runs from its first field, which need not be TY, to ER."""
    record, stray_words, found = None, 0, False
    for number, line in _lines(source):
        field = _FIELD.match(line)
        if line.startswith("PMID-") and not record:
            raise mixed(source, number)
        if not field and not record:
            before, stray_words = stray_words, stray_words + len(line.split())
            if before <= _MAX_STRAY_WORDS < stray_words:
                source.skip("this text is part of no RIS record, and is not read.", number)
            continue
        tag, stray_words, found = field and field[1], 0, True
        if record and tag == "TY" and "TY" in record:
            yield record  # It lacks its ER.
            record = None
        record = record or Fields(number, source)
        record.add(tag, line[field.end() :] if field else line, number)
        if tag == "ER":
            yield record
            record = None
    if record:
        yield record
    elif stray_words and not found:
        raise source.error(1, "no line starts a record, as one with 'TY  -' would.")


def _pmid(fields: Fields) -> str:
    """RIS has no tag for it, and a tag that holds it in one database holds other ids in others."""
    database = " ".join(fields.all("DB", "DP")).lower()
    origin = database + fields.first("UR").lower()
    values = fields.all("PM")  # Ovid's Embase and PsycInfo.
    values += [value for value in fields.all("C3", "AN") if re.search("(?i)pubmed|pmid", value)]
    if "scopus" in origin:
        values += fields.all("C2")
    elif "embase" in origin:
        values += fields.all("C5")
    elif re.search("pubmed(?! central)|medline|nlm|cmedm", database):
        values += fields.all("AN", "ID") if "ovid" in database else fields.all("AN")
    return next(filter(None, (tidied("pmid", value) for value in values)), "")


def _document(fields: Fields, default_id: str, source: Source) -> Document:
    if "ER" not in fields:
        raise BadRecord('the record is cut short: it does not end with "ER  -".')
    dois = [v for v in fields.all("L3", "L2", "M3") if v.startswith("10.") or "doi.org/" in v]
    document = reference(
        fields.first(*_TITLES),
        max(fields.all("AB"), fields.all("N2"), key=lambda parts: sum(map(len, parts))),
        source,
        year=fields.first("PY", "Y1", "DA"),
        journal=fields.first("JF", "T2", "JO", "JA", "J2"),
        pmid=_pmid(fields),
        pmcid=next((value for value in fields.all("C2") if value.startswith("PMC")), ""),
        doi=" ".join(fields.all("DO", "DI") + dois),
        url=" ".join(fields.all("UR")),
    )
    cited = document.metadata
    ids = (fields.first("ID"), cited.get("pmid"), fields.first("AN"), cited.get("doi"), default_id)
    document.id = next(name for name in ids if name and name != "0")
    return document


def read(source: Source) -> Iterator[Document]:
    """Yields each reference's title and abstract."""
    for number, fields in enumerate(_records(source), 1):
        with source.record(fields.line):
            if "TY" in fields or fields.first(*_TITLES, "AB", "N2"):
                yield _document(fields, f"{source.id_prefix}{number}", source)
