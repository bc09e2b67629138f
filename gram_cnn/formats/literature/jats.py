"""JATS, the XML of PubMed Central and of most publishers. Read only."""

from collections.abc import Iterator
from typing import Any

from gram_cnn.core.document import Document
from gram_cnn.formats.corpora.standoff import joined
from gram_cnn.formats.literature import sections
from gram_cnn.formats.literature.citation import citation
from gram_cnn.formats.machinery import xml_records
from gram_cnn.formats.machinery.source import Source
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
# What is not run together with its neighbours: "BRCA1" and a citation "12" are not "BRCA112".
_APART = {"td", "th", "break", "label", "surname", "given-names", "name", "disp-formula"}
_Part = tuple[str, str, str]  # The section, the kind and the text of a passage.


def _gather(element: Any, pieces: list[str], blocks: list[Any], in_cells: bool) -> None:
    """Collects an element's running text, and sets aside the blocks that interrupt it."""
    pieces.append(element.text or "")
    for child in element:
        tag = child.tag
        block = tag in _BLOCKS and not in_cells
        apart = block or tag in _APART or tag in _BLOCKS or element.tag == "element-citation"
        cited = tag == "xref" or (tag == "sup" and len(child) and child[0].tag == "xref")
        if apart or (cited and pieces[-1][-1:].isalnum()):
            pieces.append(" ")
        if block:
            blocks.append(child)
        elif tag not in _UNREAD and not tag.endswith("}annotation"):
            _gather(child, pieces, blocks, in_cells)
        if tail := (" " if apart else "") + (child.tail or ""):
            pieces.append(tail)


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
    source.report.add(
        "sub-articles, such as reviews, left out", len(article.findall("sub-article"))
    )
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
    number = 0
    for line, article in xml_records.records(source, "pmc-articleset", ("article",)):
        if isinstance(article, str):
            continue
        if article.find("{*}front") is None and article.find("{*}body") is None:
            raise source.error(line, "this <article> is not JATS: it has no <front> or <body>.")
        number += 1
        yield _document(article, source.stem + (f"-{number}" if number > 1 else ""), source)
