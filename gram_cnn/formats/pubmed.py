"""PubMed's XML, as in the baseline and update files and from efetch. Read only."""

from collections.abc import Iterator
from typing import Any

from gram_cnn.document import Document
from gram_cnn.formats import xml_records
from gram_cnn.formats.source import BadRecord, Source
from gram_cnn.formats.standoff import joined

_RECORDS = ("PubmedArticle", "PubmedBookArticle", "DeleteCitation")


def _text(element: Any) -> str:
    """The text, that of <i> and <sup> included. A line end with its indent becomes a space."""
    text = "" if element is None else "".join(element.itertext()).strip()
    return " ".join(filter(None, map(str.strip, text.split("\n")))) if "\n" in text else text


def _document(record: Any) -> Document:
    if record.tag == "PubmedArticle":
        pmid, article = record.find("MedlineCitation/PMID"), record.find("MedlineCitation/Article")
    else:
        pmid, article = record.find("BookDocument/PMID"), record.find("BookDocument")
    if not _text(pmid) or article is None:
        raise BadRecord(f"the <{record.tag}> lacks its PMID or its article.")
    titles = (_text(article.find(p)) for p in ("ArticleTitle", "VernacularTitle", "Book/BookTitle"))
    parts = [("title", next(filter(None, titles), ""))]
    for section in article.iterfind("Abstract/AbstractText"):
        label, text = section.get("Label", "").strip(), _text(section)
        if label and label != "UNLABELLED":
            text = f"{label}: {text}".rstrip()
        parts.append(("abstract", text))
    return joined(_text(pmid), parts)


def read(source: Source) -> Iterator[Document]:
    """Yields each article's title and abstract. Each section of the abstract is a passage."""
    for line, record in xml_records.records(source, "PubmedArticleSet", _RECORDS):
        if isinstance(record, str):
            continue
        if record.tag == "DeleteCitation":
            source.report.add("notices of deleted citations passed over", len(record))
            continue
        try:
            yield _document(record)
        except BadRecord as fault:
            source.skip(fault, line)
