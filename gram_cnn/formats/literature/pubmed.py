"""PubMed's XML, as in the baseline and update files and from efetch. Read only."""

from collections.abc import Iterator
from typing import Any

from gram_cnn.core.document import Document
from gram_cnn.formats.literature.citation import citation
from gram_cnn.formats.machinery import xml_records
from gram_cnn.formats.machinery.report import Report
from gram_cnn.formats.machinery.source import BadRecord, Source
from gram_cnn.formats.machinery.standoff import joined
from gram_cnn.formats.machinery.xml_records import text_of

_RECORDS = ("PubmedArticle", "PubmedBookArticle", "DeleteCitation")
OTHER_ABSTRACTS = "further abstracts, such as translations, not read"


def best_title(*titles: str) -> str:
    """The first real title. An article in another language may have a stand-in for its English."""
    real = (title for title in titles if title.lower().strip("[]. ") not in ("", "not available"))
    return next(real, "")


def _sections(abstract: Any) -> Iterator[tuple[str, str]]:
    for section in abstract.iterchildren("AbstractText"):
        label, text = section.get("Label", "").strip(), text_of(section)
        if label and label != "UNLABELLED":
            text = f"{label}: {text}".rstrip()
        yield "abstract", text


def _document(record: Any, report: Report) -> Document:
    if record.tag == "PubmedArticle":
        entry, article = record.find("MedlineCitation"), record.find("MedlineCitation/Article")
    else:
        entry = article = record.find("BookDocument")
    if article is None or not (pmid := text_of(entry.find("PMID"))):
        raise BadRecord(f"the <{record.tag}> lacks its PMID or its article.")
    places = ("ArticleTitle", "VernacularTitle", "Book/BookTitle")
    title = best_title(*(text_of(article.find(place)) for place in places))
    others = sorted(entry.iterchildren("OtherAbstract"), key=lambda a: a.get("Language") != "eng")
    abstracts = [a for a in (*article.iterchildren("Abstract"), *others) if len(a)]
    report.add(OTHER_ABSTRACTS, len(abstracts[1:]))
    document = joined(pmid, [("title", title), *(_sections(abstracts[0]) if abstracts else ())])
    ids = {i.get("IdType"): i.text for i in record.iterfind("*/ArticleIdList/ArticleId")}
    date = next(article.iter("PubDate"), ())
    document.metadata = citation(
        title=title,
        year=" ".join(part.text or "" for part in date),
        journal=article.findtext("Journal/Title"),
        pmid=pmid,
        pmcid=ids.get("pmc"),
        doi=ids.get("doi") or article.findtext("ELocationID[@EIdType='doi']"),
    )
    if (version := entry.find("PMID").get("Version", "1")) != "1":
        document.metadata["version"] = version
        report.add("later versions of a PMID, read as further documents with its id")
    return document


def read(source: Source) -> Iterator[Document]:
    """Yields each article's title and abstract. Each section of the abstract is a passage."""
    for line, record in xml_records.records(source, "PubmedArticleSet", _RECORDS):
        if record.tag == "DeleteCitation":
            source.report.add("notices of deleted citations passed over", len(record))
            continue
        with source.record(line):
            yield _document(record, source.report)
