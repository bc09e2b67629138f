"""The table of formats. A format's module is imported only when it is used."""

import pkgutil
from collections.abc import Callable
from pathlib import PurePath
from typing import Any, NamedTuple

from gram_cnn.core.errors import GramCnnError
from gram_cnn.files.compression import extension


class Format(NamedTuple):
    """A file format.

    Attributes:
        module: Its place in this package.
        holds: What it can store besides ids, text and the spans of mentions; see report.py.
        extensions: Those that ask for this format as output. The first is given to new files.
        reader, writer: The module's `read(source)` and `write(documents, stream, report)`.
    """

    module: str
    holds: str = ""
    extensions: tuple[str, ...] = ()
    reader: str = "read"
    writer: str = "write"

    def function(self, name: str) -> Callable[..., Any]:
        """Imports one of the module's functions."""
        return pkgutil.resolve_name(f"gram_cnn.formats.{self.module}:{name}")


_SCORED = "mentions types confidence concept_id concept_name concept_score"
_BIOC = f"{_SCORED} fragments passages bioc section untagged fields"
_TABLE = f"{_SCORED} section fields"
_TASK = "mentions types passages record"
_COLUMN_FILES = (".conll", ".iob", ".iob2", ".bio", ".iobes", ".eng")
FORMATS = {
    "text": Format("texts.plain", "", (".txt", ".text")),
    "lines": Format("texts.plain", "", (".lines",), "read_lines", "write_lines"),
    "jsonl": Format("texts.jsonl", "all", (".jsonl", ".ndjson")),
    "conll": Format("corpora.conll", "mentions types conll", _COLUMN_FILES),
    "conllu": Format("corpora.conllu", "mentions"),
    "pubtator": Format(
        "corpora.pubtator", "mentions types concept_id passages pubtator", (".pubtator",)
    ),
    "bioc": Format("corpora.bioc.xml", _BIOC, (".xml", ".bioc")),
    "bioc-json": Format("corpora.bioc.json", _BIOC, (".json",)),
    "brat": Format(
        "corpora.brat", "mentions types fragments concept_id concept_name brat", (".ann",)
    ),
    "bc2gm": Format("corpora.bc2gm", "mentions", (".eval",)),
    "pubmed": Format("literature.pubmed"),
    "medline": Format("literature.medline"),
    "ris": Format("literature.ris"),
    "jats": Format("literature.jats"),
    "csv": Format("tables.text_files", _TABLE, (".csv",), "read_csv", "write_csv"),
    "tsv": Format("tables.text_files", _TABLE, (".tsv",), "read_tsv", "write_tsv"),
    "xlsx": Format("tables.workbooks", "mentions"),
    "doccano": Format("corpora.tool_tasks", _TASK, (".jsonl",), writer="write_doccano"),
    "label-studio": Format(
        "corpora.tool_tasks", f"{_TASK} confidence", (".json",), writer="write_label_studio"
    ),
}
# Outputs for the eye, from which nobody expects the data back. `display` draws them.
VIEWS = {"html": "gram_cnn.display.html:write_page", "terminal": "gram_cnn.display.terminal:write"}
READABLE = tuple(FORMATS)
FORMATS |= {"html": Format("", "all", (".html", ".htm")), "terminal": Format("", "all", (".ansi",))}
WRITABLE = tuple(name for name, entry in FORMATS.items() if entry.extensions)


def require(name: str, choices: tuple[str, ...], use: str) -> Format:
    """Looks a format up among READABLE or WRITABLE."""
    if name not in choices:
        raise GramCnnError(f"cannot {use} the format {name!r}; choose from {', '.join(choices)}.")
    return FORMATS[name]


def by_extension(path: PurePath) -> str | None:
    """The format that a file's name suggests."""
    suffix = extension(path)
    return next((name for name, entry in FORMATS.items() if suffix in entry.extensions), None)
