"""MEDLINE text, which PubMed exports as its "PubMed" format and as .nbib. Read only."""

from collections.abc import Iterator

from gram_cnn.core.document import Document
from gram_cnn.formats.corpora.standoff import joined
from gram_cnn.formats.literature import pubmed, tagged_fields
from gram_cnn.formats.literature.citation import citation
from gram_cnn.formats.machinery.source import BadRecord, Source

_FIELD = r"([A-Z]{2,4})[ \xa0]{0,2}[-–](?=\s|$|(?<=PMID-))"


def _document(fields: tagged_fields.Fields, default_id: str, source: Source) -> Document:
    title = pubmed.best_title(fields.first("TI"), fields.first("TT"), fields.first("BTI"))
    abstracts = [text for tag in ("AB", "OAB") for text in fields.get(tag, ()) if text]
    pmid = fields.first("PMID")
    if " " in pmid or not (title or abstracts):
        raise BadRecord("the record has no TI or AB field after its PMID.")
    source.report.add(pubmed.OTHER_ABSTRACTS, len(abstracts[1:]))
    parts = [("title", title), *(("abstract", text) for text in abstracts[:1])]
    document = joined(pmid or default_id, parts)
    ids = [*fields.get("AID", ()), *fields.get("LID", ())]
    document.metadata = citation(
        title=title,
        year=fields.first("DP"),
        journal=fields.first("JT", "TA"),
        pmid=pmid,
        pmcid=fields.first("PMC"),
        doi=next((value for value in ids if value.endswith("[doi]")), None),
    )
    return document


def read(source: Source) -> Iterator[Document]:
    """Yields each record's title and abstract."""
    return tagged_fields.read(source, "PMID-", _FIELD, _document)
