"""Records made of `TAG - value` lines, as MEDLINE and RIS are."""

import re
from collections.abc import Callable, Iterator

from gram_cnn.core.document import Document
from gram_cnn.formats.machinery.source import BadRecord, Source


class Fields(dict[str, list[str]]):
    """A record's values by tag. A value that ran over several lines is joined by spaces."""

    def first(self, *tags: str) -> str:
        """The first value of the first of these tags that has one."""
        return next((value for tag in tags for value in self.get(tag, ()) if value), "")


def _fields(text: str, mark: re.Pattern[str]) -> Fields:
    fields = Fields()
    parts = mark.split(text)
    for tag, value in zip(parts[1::2], parts[2::2], strict=True):
        if "\n" in value:
            value = " ".join(filter(None, map(str.strip, value.split("\n"))))
        fields.setdefault(tag, []).append(value.strip())
    return fields


def _records(source: Source, opening: re.Pattern[str]) -> Iterator[tuple[int, list[str]]]:
    first = 0
    record: list[str] = []
    for number, line in source.lines():
        if opening.match(line):
            if first:
                yield first, record
            first, record = number, [""]
        record.append(line)
    if first:
        yield first, record
    elif any(map(str.strip, record)):
        raise source.error(1, f"no line starts a record, as one with {opening.pattern!r} would.")


def read(
    source: Source, opening: str, mark: str, make: Callable[[Fields, str, Source], Document]
) -> Iterator[Document]:
    """Yields `make(fields, default id, source)` for each record.

    Args:
        opening: A pattern for the start of a record's first line.
        mark: A pattern for the start of any field, with the tag as its group.
    """
    marks = re.compile(f"\n{mark}")
    for number, (line, record) in enumerate(_records(source, re.compile(opening)), 1):
        try:
            fields = _fields(source.decoded("\n".join(record), line - 1), marks)
            yield make(fields, f"{source.id_prefix}{number}", source)
        except BadRecord as fault:
            source.skip(fault, line)
