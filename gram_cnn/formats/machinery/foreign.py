"""Knows the kinds of file that are not read, so that a refusal can name the kind."""

import re

from gram_cnn.core.errors import option
from gram_cnn.files.archives import is_zip
from gram_cnn.files.compression import extension
from gram_cnn.formats.machinery.source import Source

_AS_TEXT = "Save it as plain text first"
_AS_RIS = "Export the references as RIS or CSV"
_COMPOUND = b"\xd0\xcf\x11\xe0"  # Office files before 2007, and those with a password.
_OFFICE_PART = re.compile(rb"\[Content_Types\]|_rels/|docProps/|xl/|word/|ppt/|mimetype")
_NO_WORKBOOK = re.compile(rb"word/|ppt/|mimetype(?!application/vnd[\w.]+spreadsheet)")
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
_MARKED_UP = [
    (r"\{\\rtf", "an RTF file", _AS_TEXT),
    (
        r"(?i:(<[?!][^<>]*>\s*)*<(!doctype html|(html|head|body|div|p|h[1-6]|table|meta)[\s>]))",
        "an HTML page",
        _AS_TEXT,
    ),
    (r"(%[^\n]*\n\s*)*\\documentclass", "LaTeX source", _AS_TEXT),
    (r"([^\n]*\n){0,5}@[A-Za-z]+ ?\{[^\s,{}]*,\s*\w+\s*=", "a BibTeX file", _AS_RIS),
    (r"FN [^\n]*\nVR 1\.0|PT [JBSP]\r?\nAU ", "Web of Science's plain text export", _AS_RIS),
    (r"%0 [A-Z][^\n]*\n%\w ", "EndNote's tagged export", _AS_RIS),
    (r"(<\?xml[^>]*>\s*)?<xml>\s*<records>", "EndNote's XML", _AS_RIS),
    (r"#FORMAT=WebAnno", "WebAnno TSV", "Export it as CoNLL-2002 or BioC"),
]


def is_office(source: Source) -> bool:
    """Whether the file is a zip archive that is an office document."""
    named = extension(source.path) in (".xlsx", ".xlsm", ".docx", ".pptx")
    return is_zip(source.start) and (named or bool(_OFFICE_PART.match(source.start, 30)))


def is_workbook(source: Source) -> bool:
    """Whether the file is an Excel or OpenDocument spreadsheet."""
    if source.start.startswith(_COMPOUND):
        return extension(source.path) in (".xls", ".xlsx")
    return is_office(source) and (
        extension(source.path) in (".xlsx", ".xlsm") or not _NO_WORKBOOK.search(source.start)
    )


def refuse_binary(source: Source) -> None:
    """Raises an InputError for a kind of file that no format reads."""
    for pattern, kind, advice in _BINARY:
        if re.match(pattern, source.start, re.DOTALL) and not is_workbook(source):
            raise source.error(None, f"this is {kind}, which cannot be read. {advice}.")


def refuse_markup(source: Source) -> None:
    """Raises an InputError for a kind of text file whose markup would be taken for words."""
    head = source.head.lstrip()[:4000]
    for pattern, kind, advice in _MARKED_UP:
        if re.match(pattern, head):
            anyway = f"To tag it with its markup, give {option('input_format', 'text')}."
            raise source.error(None, f"this is {kind}, which cannot be read. {advice}. {anyway}")
