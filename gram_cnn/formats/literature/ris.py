"""RIS, which reference managers and literature databases export. Read only."""

import re
from collections.abc import Iterator

from gram_cnn.core.document import Document
from gram_cnn.formats.corpora.standoff import joined
from gram_cnn.formats.literature import tagged_fields
from gram_cnn.formats.literature.citation import citation
from gram_cnn.formats.machinery.source import BadRecord, Source

_PUBMED_ADDRESS = re.compile(r"(?:pubmed\.ncbi\.nlm\.nih\.gov|nih\.gov/pubmed)/(\d+)")


def _pmid(fields: tagged_fields.Fields) -> str | None:
    """RIS has no tag for it. AN is the number in whichever database the record came from."""
    if found := _PUBMED_ADDRESS.search(" ".join(fields.get("UR", ()))):
        return found[1]
    origin = f"{fields.first('DB')} {fields.first('DP')}"
    number = fields.first("AN")
    return number if number.isdecimal() and re.search("(?i)pubmed|medline|NLM", origin) else None


def _document(fields: tagged_fields.Fields, default_id: str, source: Source) -> Document:
    if "ER" not in fields:
        raise BadRecord('the record is cut short: it does not end with "ER  -".')
    if len(fields["ER"]) > 1:
        raise BadRecord('a record that follows this one does not start with "TY  -".')
    title = fields.first("TI", "T1", "CT", "BT", "ST")
    abstracts = [text for text in fields.get("AB", ()) if text] or fields.get("N2", [])
    metadata = citation(
        title=title,
        year=fields.first("PY", "Y1", "DA"),
        journal=fields.first("JF", "T2", "JO", "JA", "J2"),
        pmid=_pmid(fields),
        doi=fields.first("DO"),
    )
    identifier = fields.first("ID") or metadata.get("pmid") or fields.first("AN")
    parts = [("title", title), *(("abstract", text) for text in abstracts)]
    document = joined(identifier or metadata.get("doi", default_id), parts)
    document.metadata = metadata
    source.report.add("records with no title or abstract", not document.text)
    return document


def read(source: Source) -> Iterator[Document]:
    """Yields each reference's title and abstract."""
    return tagged_fields.read(source, "TY {1,2}-", "([A-Z][A-Z0-9])(?:  -| -(?= |\n|$))", _document)
