"""The table of formats. A format's module is imported only when it is used."""

import dataclasses
import importlib
from collections.abc import Mapping
from pathlib import PurePath
from types import ModuleType

from gram_cnn.core.errors import GramCnnError
from gram_cnn.files.compression import extension


@dataclasses.dataclass(frozen=True)
class Format:
    """A file format.

    Attributes:
        module_name: Has `read(source)` and `write(documents, stream, report)`.
        extensions: Those that ask for this format as output. The first is given to new files.
        holds: What it can store besides ids, text and the spans of mentions; see report.py.
        companions: For the extension of a file of annotations, the files beside it that are read
            with it. `{}` stands for its name without the extension.
    """

    module_name: str
    extensions: tuple[str, ...] = ()
    holds: str = ""
    companions: Mapping[str, tuple[str, ...]] = dataclasses.field(default_factory=dict)

    @property
    def module(self) -> ModuleType:
        return importlib.import_module(f"gram_cnn.formats.{self.module_name}")


_MENTIONS = "mentions types confidence concept_id concept_name concept_score"
_BIOC = f"{_MENTIONS} fragments passages bioc section untagged fields"
FORMATS = {
    "text": Format("texts.text", (".txt", ".text")),
    "lines": Format("texts.lines", (".lines",)),
    "jsonl": Format("texts.jsonl", (".jsonl", ".ndjson"), "all"),
    "conll": Format(
        "corpora.conll",
        (".conll", ".iob", ".iob2", ".bio", ".iobes", ".eng"),
        "mentions types conll",
    ),
    "conllu": Format("corpora.conllu", holds="mentions"),
    "pubtator": Format(
        "corpora.pubtator", (".pubtator",), "mentions types concept_id passages pubtator"
    ),
    "bioc": Format("corpora.bioc.xml", (".xml", ".bioc"), _BIOC),
    "bioc-json": Format("corpora.bioc.json", (".json",), _BIOC),
    "brat": Format(
        "corpora.brat",
        (".ann",),
        "mentions types fragments concept_id concept_name brat",
        {".ann": ("{}.txt", "{}.a1", "{}.a2"), ".a1": ("{}.txt", "{}.a2"), ".a2": ("{}.txt",)},
    ),
    "bc2gm": Format("corpora.bc2gm", (".eval",), "mentions", {".eval": ("*.in",)}),
    "pubmed": Format("literature.pubmed"),
    "medline": Format("literature.medline"),
    "ris": Format("literature.ris"),
    "jats": Format("literature.jats"),
    "csv": Format("tables.csv", (".csv",), f"{_MENTIONS} section fields"),
    "tsv": Format("tables.tsv", (".tsv",), f"{_MENTIONS} section fields"),
    "xlsx": Format("tables.xlsx", holds="mentions"),
    "doccano": Format("corpora.doccano", (".jsonl",), "mentions types passages record"),
    "label-studio": Format(
        "corpora.label_studio", (".json",), "mentions types confidence passages record"
    ),
    # Views for the eye, from which nobody expects the data back.
    "html": Format("views.html", (".html", ".htm"), "all"),
    "terminal": Format("views.terminal", (".ansi",), "all"),
}
READABLE = tuple(
    name for name, entry in FORMATS.items() if not entry.module_name.startswith("views.")
)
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
