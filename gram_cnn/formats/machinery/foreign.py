"""Knows the kinds of file that are not read, so that a refusal can name the kind."""

import re

from gram_cnn.core.errors import option
from gram_cnn.files.archives import is_zip
from gram_cnn.files.compression import extension
from gram_cnn.formats.machinery.source import Source

_AS_TEXT = "Save it as plain text first"
_AS_RIS = "Export the references as RIS or CSV, with their abstracts"
_COMPOUND = b"\xd0\xcf\x11\xe0"  # Office files before 2007, and those with a password.
_OFFICE_PART = re.compile(rb"\[Content_Types\]|_rels/|docProps/|xl/|word/|ppt/|mimetype")
_NO_WORKBOOK = re.compile(rb"word/|ppt/|mimetype(?!application/vnd[\w.]+spreadsheet)")
# Each kind's signature, its name, and what to do.
_BINARY = [
    (rb"\s*%PDF-", "a PDF file", "Extract its text first, with a tool such as pdftotext"),
    (rb"PK\x03\x04.*?word/", "a Word document (docx)", _AS_TEXT),
    (rb"PK\x03\x04.*?ppt/", "a PowerPoint presentation (pptx)", _AS_TEXT),
    (rb"PK\x03\x04.{26}mimetype", "an OpenDocument or EPUB file", _AS_TEXT),
    (_COMPOUND, "a Word document (doc) or another older Office file", _AS_TEXT),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*", "an image", "Extract its text first"),
    (rb"7z\xbc\xaf|Rar!\x1a", "a 7z or RAR archive", "Unpack it first"),
    (rb"PAR1\x15|ARROW1\0|\xff{4}..\0\0", "a Parquet or Arrow table", "Save it as JSON Lines"),
    (rb"SQLite format 3\0", "an SQLite database", "Export its table as CSV"),
]
_HTML = r"(?i:(<[?!][^<>]*>\s*)*<(!doctype html|(html|head|body|div|p|h[1-6]|table|meta)[\s>]))"
_ANY_LINE = r"(.*\n)*?"
# "1. Gut. 2020 Jan" over a record that ends in its PMID, or the ids that end one such record.
_PUBMED_TEXT = (
    rf"\d+[.:] .+(\n.+){{0,5}}[.\n] ?(19|20)\d\d\b{_ANY_LINE}(.*\. )?PMID:\s\d+"
    rf"|{_ANY_LINE}(DOI: \S+|PMCID: PMC\d+) *\nPMID: \d+"
)
_MARKED_UP = [
    (r"\{\\rtf", "an RTF file", _AS_TEXT),
    (_HTML, "an HTML page", _AS_TEXT),
    (r"(%.*\n\s*)*\\documentclass", "LaTeX source", _AS_TEXT),
    (r"#FORMAT=WebAnno", "WebAnno TSV", "Export it as CoNLL-2002 or BioC"),
    (r"(.*\n){0,5}@[A-Za-z]+ ?\{[^\s,{}]*,\s*\w+\s*=", "a BibTeX file", _AS_RIS),
    (r"FN .*\nVR 1\.0|PT [JBSP] *\nAU ", "Web of Science's plain text export", _AS_RIS),
    (r"%0 [A-Z].*\n%\w ", "EndNote's tagged export", _AS_RIS),
    (r"(<\?xml[^>]*>\s*)?<xml>\s*<records>", "EndNote's XML", _AS_RIS),
    (r"Reference Type: ", 'EndNote\'s "Show All Fields" export', _AS_RIS),
    (rf"{_ANY_LINE}RT [A-Z].*\n([A-Z]\w .*\n){{2}}", "RefWorks' tagged export", _AS_RIS),
    (rf"{_ANY_LINE}(<\d+\.? ?> *\n\s*[A-Z]|VN +- Ovid)", "Ovid's text export", _AS_RIS),
    (rf"Scopus\s+EXPORT DATE|{_ANY_LINE}SOURCE: Scopus", "Scopus's plain text export", _AS_RIS),
    (r"RECORD 1\s+TITLE", "Embase's plain text export", _AS_RIS),
    (r"Record #\d+ of \d+\s+ID: ", "Cochrane's plain text export", _AS_RIS),
    (_PUBMED_TEXT, 'PubMed\'s "Abstract (text)" or "Summary (text)"', 'Save the format "PubMed"'),
]
_TITLE_LABEL = re.compile(r"(?im)^(TI +-|TI:|Title(:| *$))")
_AUTHOR_LABEL = re.compile(r"(?im)^(AU +-|AU:|Author(s|\(s\)| names)?(:| *$))")


def is_office(source: Source) -> bool:
    """Whether the file is a zip archive that is an office document."""
    named = extension(source.path) in (".xlsx", ".xlsm", ".docx", ".pptx")
    return is_zip(source.start) and (named or bool(_OFFICE_PART.match(source.start, 30)))


def is_workbook(source: Source) -> bool:
    """Whether the file is an Excel or OpenDocument spreadsheet."""
    suffix = extension(source.path)
    if source.start.startswith(_COMPOUND):
        return suffix in (".xls", ".xlsx")
    return is_office(source) and (suffix == ".xlsx" or not _NO_WORKBOOK.search(source.start))


def refuse_binary(source: Source) -> None:
    """Raises an InputError for a kind of file that no format reads."""
    for pattern, kind, advice in _BINARY:
        if re.match(pattern, source.start, re.DOTALL) and not is_workbook(source):
            raise source.error(None, f"this is {kind}, which cannot be read. {advice}.")


def refuse_markup(source: Source) -> None:
    """Raises an InputError for a text file whose markup or authors would be taken for words."""
    head = "\n".join(source.first_lines).lstrip()
    found = [(kind, advice) for pattern, kind, advice in _MARKED_UP if re.match(pattern, head)]
    if len(_TITLE_LABEL.findall(head)) > 1 and len(_AUTHOR_LABEL.findall(head)) > 1:
        found.append(("a list of references as plain text", _AS_RIS))
    if found:
        kind, advice = found[0]
        anyway = f"To tag it just as it is, give {option('input_format', 'text')}."
        raise source.error(None, f"this is {kind}, which cannot be read. {advice}. {anyway}")
