"""JATS, the XML of PubMed Central and of most publishers. Read only."""

import re
from collections.abc import Iterator
from typing import Any

from gram_cnn.core.document import Document
from gram_cnn.formats.literature import sections
from gram_cnn.formats.literature.citation import citation
from gram_cnn.formats.machinery import xml_records
from gram_cnn.formats.machinery.source import Source
from gram_cnn.formats.machinery.standoff import joined
from gram_cnn.formats.machinery.xml_records import text_of

# Elements whose text is one passage, with its kind.
_PASSAGES = {
    **dict.fromkeys(["p", "term", "attrib", "preformat", "verse-line"], "paragraph"),
    "title": "heading",
    "tr": "row",
    "ref": "reference",
}
# Elements that give their section to all within them.
_SECTION_OF = {
    **dict.fromkeys(["fig", "fig-group"], "figures"),
    **dict.fromkeys(["table-wrap", "table-wrap-group"], "tables"),
    **dict.fromkeys(["supplementary-material", "app", "app-group"], "supplement"),
    "ref-list": "references",
}
# What may stand inside a paragraph and is no part of its sentences.
_BLOCKS = {*_SECTION_OF, "list", "def-list", "disp-quote", "boxed-text", "fn", "statement", "p"}
_UNREAD = {"tex-math", "object-id", "alt-text", "long-desc", "permissions", "disp-formula"}
# What is not run together with its neighbours.
_APART = {"td", "th", "break", "label", "surname", "given-names", "name", "disp-formula"}
_MARK = re.compile(r"[\W\d]*|[a-z]")  # As "12", "3-5", "*" and "a" are, and "Smith 2001" is not.
_CITING = re.compile(r"([\[(]|\b[Rr]ef\w*\.?)[\d\s,;–-]*$")
_Part = tuple[str, str, str]  # The section, the kind and the text of a passage.


def _is_note_mark(element: Any, pieces: list[str]) -> bool:
    """Whether it points to a reference or a footnote, and would be read as part of a name.

    "EGFR" with a raised "2" is not EGFR2. A number in brackets, or after "ref.", does no harm.
    """
    if element.tag == "sup":
        previous = element.getprevious()
        is_between_marks = text_of(element) in ",–-" and getattr(previous, "tag", "") == "xref"
        has_own_text = (element.text or "").strip("[( ")
        return is_between_marks or (element.find(".//xref") is not None and not has_own_text)
    if element.tag != "xref":
        return False
    is_note = element.get("ref-type", "bibr") in ("bibr", "fn", "table-fn", "author-notes")
    text = text_of(element)
    if not is_note or not _MARK.fullmatch(text):
        return False
    is_raised = element.find("sup") is not None
    return is_raised or not (text.startswith(("[", "(")) or _CITING.search("".join(pieces[-40:])))


def _gather(element: Any, pieces: list[str], blocks: list[Any], in_cells: bool) -> None:
    """Collects an element's running text, and sets aside the blocks that interrupt it."""
    pieces.append(element.text or "")
    for child in element:
        tag, tail = child.tag, child.tail or ""
        if _is_note_mark(child, pieces):
            is_mark_next = getattr(child.getnext(), "tag", "") in ("xref", "sup")
            if not (is_mark_next and tail.strip() in (",", "-", "–")):
                pieces.append(f" {tail}" if tail[:1].isalnum() else tail)
            continue
        is_apart = tag in _APART or tag in _BLOCKS or element.tag == "element-citation"
        if is_apart or (tag == "xref" and pieces[-1][-1:].isalnum()):
            pieces.append(" ")
        if tag in _BLOCKS and not in_cells:
            blocks.append(child)
        elif tag not in _UNREAD and not tag.endswith("}annotation"):
            _gather(child, pieces, blocks, in_cells)
        if is_apart or tail:
            pieces.append(f" {tail}" if is_apart else tail)


def _passage(element: Any, section: str, kind: str) -> Iterator[_Part]:
    pieces: list[str] = []
    blocks: list[Any] = []
    _gather(element, pieces, blocks, element.tag == "tr")
    if text := " ".join("".join(pieces).split()):
        yield section, kind, text
    for block in blocks:
        yield from _parts(block, section)


def _parts(element: Any, section: str, kind: str | None = None) -> Iterator[_Part]:
    tag = element.tag
    kind = "caption" if tag == "caption" and section != "abstract" else kind
    # The DTD allows no bare text in these, but files have it.
    bare = tag in ("abstract", "caption", "list-item") and (element.text or "").strip()
    if tag in _PASSAGES or bare:
        yield from _passage(element, section, kind or _PASSAGES.get(tag, "paragraph"))
    elif tag not in _UNREAD:
        if section != "abstract":
            section = _SECTION_OF.get(tag, section)
        if tag == "sec" and section == "other":
            heading = text_of(element.find("title"))
            named = sections.named(element.get("sec-type", "")) or sections.named(heading)
            section = named if named and named not in ("title", "abstract") else section
        for child in element:
            yield from _parts(child, section, kind)


def _article_parts(article: Any) -> Iterator[_Part]:
    for title in article.xpath("front//title-group/*[self::article-title or self::subtitle]"):
        yield from _passage(title, "title", "title")
    for abstract in article.iterfind("front/article-meta/abstract"):
        yield from _parts(abstract, "abstract", "abstract")
    for body in article.iterchildren("body"):
        # Many journals give the introduction no heading.
        section = "other" if body.find("sec") is None else "introduction"
        for child in body:
            section = "other" if child.tag == "sec" else section
            yield from _parts(child, section)
    for rest in article.iterchildren("back", "floats-group", "floats-wrap"):
        yield from _parts(rest, "other")


def _document(article: Any, default_id: str, source: Source) -> Document:
    if article.prefix is None and article.tag != "article":  # OAI-PMH gives it a namespace.
        namespace = article.tag.removesuffix("article")
        for element in article.iter(f"{namespace}*"):
            element.tag = element.tag.removeprefix(namespace)
    every, chosen = list(_article_parts(article)), source.options.sections
    parts = [part for part in every if (part[0] in chosen if chosen else part[0] != "references")]
    left_out = sections.LEFT_OUT if chosen else "passages of reference lists left out"
    source.report.add(left_out, len(every) - len(parts))
    reviews = article.findall("sub-article")
    source.report.add("sub-articles, such as reviews, left out", len(reviews))
    source.report.add("articles with no body", article.find("body") is None)
    meta = "front/article-meta"
    ids = {i.get("pub-id-type"): i.text for i in article.iterfind(f"{meta}/article-id")}
    metadata = citation(
        title=next((text for section, _, text in every if section == "title"), None),
        year=article.findtext(f"{meta}/pub-date/year"),
        journal=text_of(article.find("front/journal-meta//journal-title")),
        pmid=ids.get("pmid"),
        pmcid=ids.get("pmcid") or ids.get("pmc"),
        doi=ids.get("doi"),
    )
    identifier = next((metadata[key] for key in ("pmcid", "pmid", "doi") if key in metadata), None)
    document = joined(identifier or default_id, [part[1:] for part in parts])
    for passage, part in zip(document.passages, parts, strict=True):
        passage.metadata = {"section": part[0]}
    document.metadata = metadata
    return document


def read(source: Source) -> Iterator[Document]:
    """Yields each article, with its title, abstract, paragraphs, captions and rows as passages."""
    records = xml_records.records(source, "pmc-articleset", ("article",))
    for number, (line, article) in enumerate(records, 1):
        if article.find("{*}front") is None and article.find("{*}body") is None:
            raise source.error(line, "this <article> is not JATS: it has no <front> or <body>.")
        yield _document(article, source.stem + (f"-{number}" if number > 1 else ""), source)
