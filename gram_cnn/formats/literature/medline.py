"""MEDLINE text, which PubMed exports as its "PubMed" format and as .nbib. Read only."""

import re
from collections.abc import Iterator

from gram_cnn.core.document import Document
from gram_cnn.formats.literature import pubmed
from gram_cnn.formats.literature.tagged_fields import Fields, mixed, reference
from gram_cnn.formats.machinery.source import BadRecord, Source

_FIELD = re.compile(r"([A-Z]{2,4})[ \xa0]{0,2}[-–](?=\s|$|(?<=PMID-))")


def _records(source: Source) -> Iterator[Fields]:
    """A record runs from one PMID to the next."""
    record = None
    for number, line in source.lines():
        field = _FIELD.match(line)
        tag = field and field[1]
        if tag in ("TY", "ER"):
            raise mixed(source, number)
        if tag == "PMID":
            if record:
                yield record
            record = Fields(number, source)
        if record:
            record.add(tag, line[field.end() :] if field else line, number)
        elif tag in ("TI", "AB"):
            source.skip(f"this {tag} field has no PMID before it.", number)
    if record:
        yield record
    elif source.head.strip():
        raise source.error(1, "no line starts a record, as one with 'PMID-' would.")


def _document(fields: Fields, source: Source) -> Document:
    title = pubmed.best_title(fields.first("TI"), fields.first("TT"), fields.first("BTI"))
    abstracts, pmid = fields.all("AB", "OAB"), fields.first("PMID")
    if not pmid.isdecimal() or not (title or abstracts):
        raise BadRecord("the record lacks its PMID, or has no TI or AB field after it.")
    if len(fields.all("TI")) > 1:
        raise BadRecord("two records run together here: the second has no line for its PMID.")
    source.report.add(pubmed.OTHER_ABSTRACTS, len(abstracts[1:]))
    document = reference(
        title,
        abstracts[:1],
        source,
        year=fields.first("DP"),
        journal=fields.first("JT", "TA"),
        pmid=pmid,
        pmcid=fields.first("PMC"),
        doi=next((value for value in fields.all("AID", "LID") if value.endswith("[doi]")), ""),
    )
    document.id = pmid
    return document


def read(source: Source) -> Iterator[Document]:
    """Yields each record's title and abstract."""
    for fields in _records(source):
        with source.record(fields.line):
            yield _document(fields, source)
