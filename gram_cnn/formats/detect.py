"""Tells a file's format from its name and its first lines."""

import re

from gram_cnn.core.errors import option
from gram_cnn.files.compression import extension
from gram_cnn.formats.corpora import bc2gm, brat, columns, conllu
from gram_cnn.formats.machinery import companions, foreign
from gram_cnn.formats.machinery.registry import READABLE, by_extension
from gram_cnn.formats.machinery.source import Source, quoted
from gram_cnn.formats.tables import text_files

_XML_PROLOG = re.compile(r"<\?.*?\?>|<!--.*?-->", re.DOTALL)
_XML_ROOT = re.compile(r"\s*<(?:!DOCTYPE\s+)?([\w:.-]+)")
_XML_FORMATS = {
    **dict.fromkeys(["PubmedArticleSet", "PubmedArticle"], "pubmed"),
    **dict.fromkeys(["article", "pmc-articleset", "OAI-PMH"], "jats"),
    "collection": "bioc",
}
# Prose may start with an element, as in <i>E. coli</i>, but not with one inside another.
_ANY_XML = re.compile(r"\s*(<\?xml|<!|<[A-Za-z][^<>]*>\s*<[A-Za-z])")
_JSON = re.compile(r'(\[\s*)?\{\s*"|\[\s*(\[\s*)?"(\\.|[^"\\])*"\s*[,\]]|\[\s*\]\s*$')
_BIOC_JSON = re.compile(r'"(documents|PubTator3)"\s*:\s*\[|"passages"\s*:\s*\[\s*\{')
_RECORD = re.compile(r'(\[\s*)?\{\s*("id"\s*:\s*("(\\.|[^"\\])*"|\d+)\s*,\s*)?"(text|data)"\s*:')
# Not rs334|A|T|..., which lists the alleles of a variant.
_PUBTATOR = re.compile(
    r"^([^|\t\n]{1,200})\|(?:[tTaA]\|(?![ACGTacgt-]+(\||\s*$))|[tT]\|.*\n\1\|[aA]\|)", re.MULTILINE
)
_MEDLINE = re.compile(r"^PMID- ?\d+\s*^[A-Z][A-Z ]{3}- ", re.MULTILINE)
_RIS_FIELD = re.compile(r"^[A-Z][A-Z0-9] {1,2}- ", re.MULTILINE)
_RIS_ONLY = re.compile(r"^(TY {1,2}-.*\s*^[A-Z][A-Z0-9] {1,2}-|ER {1,2}- *$)", re.MULTILINE)
_PREAMBLE = 1000  # The characters that may stand before a file's first record.
# Extensions that only one format uses. Others, such as .txt, .json and .xml, say less.
_DECISIVE = {".lines": "lines", ".conllu": "conllu", **companions.FORMAT_OF}
_LAST_RESORT = {".nbib": "medline", ".ris": "ris", ".nxml": "jats", ".tab": "tsv", ".xlsx": "xlsx"}


def _xml_root(source: Source) -> str:
    root = _XML_ROOT.match(_XML_PROLOG.sub("", source.head))
    return root[1] if root else ""


def _json_format(head: str) -> str:
    if _BIOC_JSON.search(head) and ('"infons"' in head or '"offset"' in head):
        return "jsonl" if _RECORD.match(head) else "bioc-json"
    empty_collection = re.search(r'"documents"\s*:\s*\[\s*\]', head)
    return "bioc-json" if empty_collection and '"text"' not in head else "jsonl"


def _by_content(source: Source) -> str | None:
    head, lines = source.head.lstrip(), source.first_lines
    if head.startswith("<") and _xml_root(source) in _XML_FORMATS:
        return _XML_FORMATS[_xml_root(source)]
    if _JSON.match(head):
        return _json_format(head)
    text = "\n".join(lines).lstrip()

    def opens_with(pattern: re.Pattern[str]) -> bool:
        found = pattern.search(text, 0, 10 * _PREAMBLE)
        return found is not None and found.start() < _PREAMBLE

    if opens_with(_MEDLINE):
        return "medline"
    if opens_with(_RIS_FIELD) and _RIS_ONLY.search(text):
        return "ris"
    if opens_with(_PUBTATOR):
        return "pubtator"
    if bc2gm.ROW.fullmatch(text.partition("\n")[0]):
        return "bc2gm"
    if extension(source.path) == ".in" and bc2gm.holds_sentences(source):
        return "bc2gm"
    if conllu.looks_like(lines):
        return "conllu"
    return "conll" if columns.looks_like_columns(lines) else None


def detect(source: Source) -> str:
    """Names the format, or refuses the file. What looks like nothing else is text."""
    if foreign.is_workbook(source):
        return "xlsx"
    source.require_text()
    suffix = extension(source.path)
    named = _LAST_RESORT.get(suffix) or by_extension(source.path)
    if suffix in _DECISIVE:
        return _DECISIVE[suffix]
    if named == "conll" and not columns.is_table(source.first_lines):
        return "conllu" if conllu.looks_like(source.first_lines) else named
    if suffix == ".txt" and source.options.annotations and brat.annotation_files(source):
        return "brat"
    if found := _by_content(source):
        return found
    if found := text_files.format_if_table(source, needs_header=True):
        return found
    foreign.refuse_markup(source)
    if _ANY_XML.match(source.head) or (suffix == ".xml" and _xml_root(source)):
        root = quoted(_xml_root(source))
        raise source.error(1, f"this XML is not BioC, PubMed or JATS: its root is {root}.")
    if named not in ("csv", "tsv"):
        named = text_files.format_if_table(source, needs_header=False) or named
    if named and named not in READABLE:
        anyway = option("input_format", "text")
        raise source.error(None, f"{named.upper()} cannot be read. To tag it as it is: {anyway}.")
    return named or "text"
