"""Records made of `TAG - value` lines, as MEDLINE and RIS are."""

from gram_cnn.core.document import Document
from gram_cnn.core.errors import InputError
from gram_cnn.formats.literature import markup
from gram_cnn.formats.literature.citation import citation, is_missing
from gram_cnn.formats.machinery.report import NO_ABSTRACT
from gram_cnn.formats.machinery.source import Source
from gram_cnn.formats.machinery.standoff import joined


class Fields:
    """The values by tag of the record that starts at `line`."""

    def __init__(self, line: int, source: Source) -> None:
        self.line, self._source = line, source
        self._values: dict[str, list[tuple[int, list[str]]]] = {}  # Each one's place and lines.
        self._last: list[str] = []

    def __contains__(self, tag: str) -> bool:
        return tag in self._values

    def add(self, tag: str | None, text: str, line: int) -> None:
        """Starts a value or, with no tag, goes on with the last."""
        if tag:
            self._last = []
            self._values.setdefault(tag, []).append((line, self._last))
        self._last.append(text.strip())

    def all(self, *tags: str) -> list[str]:
        """The values of these tags, each on one line."""
        values = []
        for line, lines in (value for tag in tags for value in self._values.get(tag, ())):
            values.append(self._source.decoded(" ".join(filter(None, lines)), line))
        return [value for value in values if not is_missing(value)]

    def first(self, *tags: str) -> str:
        """The first of those, or ""."""
        return next(iter(self.all(*tags)), "")


def mixed(source: Source, line: int) -> InputError:
    """The error for a file in which one format follows the other."""
    problem = "RIS and MEDLINE records are joined here, and the rest is not read."
    return source.error(line, f"{problem} Give them as separate files.")


def reference(title: str, abstracts: list[str], source: Source, **cited: str) -> Document:
    """A title with its abstract and citation, as yet without an id."""
    title = markup.plain(title, source.report)
    parts = [("abstract", markup.plain(text, source.report)) for text in abstracts]
    document = joined("", [("title", title), *parts])
    document.metadata = citation(title=title, **cited)
    source.report.add(NO_ABSTRACT, not abstracts)
    return document
