"""Tells a file's format from its name and its first lines."""

import re

from gram_cnn.core.errors import option
from gram_cnn.files.compression import extension
from gram_cnn.formats.corpora import bc2gm, brat, columns, conllu
from gram_cnn.formats.corpora.standoff import quoted
from gram_cnn.formats.machinery import companions, foreign
from gram_cnn.formats.machinery.registry import READABLE, by_extension
from gram_cnn.formats.machinery.source import Source
from gram_cnn.formats.tables import delimited

_XML_PROLOG = re.compile(r"<\?.*?\?>|<!--.*?-->", re.DOTALL)
_XML_ROOT = re.compile(r"<(?:!DOCTYPE\s+)?([\w:.-]+)")
_XML_FORMATS = {
    **dict.fromkeys(["PubmedArticleSet", "PubmedArticle"], "pubmed"),
    **dict.fromkeys(["article", "pmc-articleset", "OAI-PMH"], "jats"),
    "collection": "bioc",
}
_JSON = re.compile(r'(\[\s*)?\{\s*"|\[\s*(\[\s*)?"(\\.|[^"\\])*"\s*[,\]]|\[\s*\]\s*$')
_BIOC_JSON = re.compile(r'"(documents|PubTator3)"\s*:\s*\[|"passages"\s*:\s*\[\s*\{')
_RECORD = re.compile(r'(\[\s*)?\{\s*("id"\s*:\s*("(\\.|[^"\\])*"|\d+)\s*,\s*)?"(text|data)"\s*:')
# Not rs334|A|T|..., which lists the alleles of a variant.
_PUBTATOR = re.compile(
    r"^([^|\t\n]{1,200})\|(?:[tTaA]\|(?![ACGTacgt-]+(\||\s*$))|[tT]\|.*\n\1\|[aA]\|)", re.MULTILINE
)
_MEDLINE = re.compile(r"^PMID- ?\d+\s*^[A-Z][A-Z ]{3}- ", re.MULTILINE)
_RIS = re.compile(r"^TY {1,2}- ?\w*\s*^[A-Z][A-Z0-9] {1,2}-", re.MULTILINE)
# Extensions that only one format uses. Others, such as .txt, .json and .xml, say less.
_DECISIVE = {".lines": "lines", ".conllu": "conllu", **companions.FORMAT_OF}
_LAST_RESORT = {".nbib": "medline", ".ris": "ris", ".nxml": "jats", ".tab": "tsv", ".xlsx": "xlsx"}


def _xml_format(head: str, source: Source) -> str | None:
    root = _XML_ROOT.search(_XML_PROLOG.sub("", head))
    if root and root[1] in _XML_FORMATS:
        return _XML_FORMATS[root[1]]
    # Prose may start with an element, as in <i>E. coli</i>, but not with one inside another.
    nested = re.match(r"<[A-Za-z][^<>]*>\s*<[A-Za-z]", head)
    if nested or head.startswith(("<?xml", "<!")) or extension(source.path) in (".xml", ".nxml"):
        found = quoted(root[1]) if root else "missing"
        raise source.error(1, f"this XML is not BioC, PubMed or JATS: its root is {found}.")
    return None


def _json_format(head: str) -> str:
    if _BIOC_JSON.search(head) and ('"infons"' in head or '"offset"' in head):
        return "jsonl" if _RECORD.match(head) else "bioc-json"
    empty_collection = re.search(r'"documents"\s*:\s*\[\s*\]', head)
    return "bioc-json" if empty_collection and '"text"' not in head else "jsonl"


def _by_content(source: Source) -> str | None:
    head = source.head.lstrip()
    if head.startswith("<") and (name := _xml_format(head, source)):
        return name
    if _JSON.match(head):
        return _json_format(head)
    lines = source.first_lines
    first = "\n".join(lines).lstrip()
    for name, pattern in ("medline", _MEDLINE), ("ris", _RIS), ("pubtator", _PUBTATOR):
        if (found := pattern.search(first, 0, 10_000)) and found.start() < 1000:
            return name
    if bc2gm.ROW.fullmatch(first.partition("\n")[0]):
        return "bc2gm"
    if conllu.looks_like(lines):
        return "conllu"
    if columns.looks_like_columns(lines):
        return "conll"
    return None


def detect(source: Source) -> str:
    """Names the format, or refuses the file. What looks like nothing else is text."""
    if foreign.is_workbook(source):
        return "xlsx"
    source.require_text()
    suffix, named = extension(source.path), by_extension(source.path)
    if suffix in _DECISIVE:
        return _DECISIVE[suffix]
    if named == "conll" and not columns.is_table(source.first_lines):
        return "conllu" if conllu.looks_like(source.first_lines) else named
    if suffix == ".txt" and source.options.annotations and brat.annotation_files(source):
        return "brat"
    foreign.refuse_markup(source)
    if found := _by_content(source):
        return found
    if suffix == ".in" and bc2gm.holds_sentences(source):
        return "bc2gm"
    named = _LAST_RESORT.get(suffix, named)
    if named in ("csv", "tsv"):
        return named
    if delimiter := delimited.delimiter_of_table(source):
        return "tsv" if delimiter == "\t" else "csv"
    if named and named not in READABLE:
        anyway = option("input_format", "text")
        raise source.error(None, f"{named.upper()} cannot be read. To tag it as it is: {anyway}.")
    return named or "text"
