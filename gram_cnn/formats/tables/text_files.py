"""CSV and TSV. Either is read with commas, semicolons, tabs or bars between its cells."""

import collections
import functools
import re
from collections.abc import Iterator

from gram_cnn.core.document import Document
from gram_cnn.files import delimited
from gram_cnn.formats.machinery.source import BadRecord, Source
from gram_cnn.formats.tables import fields, writing
from gram_cnn.formats.tables.reading import Table, header_index

write_csv = functools.partial(writing.write, separator=",")
write_tsv = functools.partial(writing.write, separator="\t")


class _Sample:
    """A file's first rows, from the header on if it has one.

    Attributes:
        width: The number of cells in the header, or else in most rows.
        is_even: Whether nearly every row has as many.
    """

    def __init__(self, source: Source) -> None:
        wanted = source.options.text_columns

        def is_header(cells: list[str]) -> bool:
            is_short = max(map(len, cells)) < 100
            return is_short and (fields.names_text(cells, wanted) or fields.names_text(cells, None))

        lines = [f"{line}\n" for line in source.first_lines[:100]]
        self.separator = delimited.separator_of(lines, is_header)
        rows = delimited.sample_rows(lines, self.separator, strip=False)
        index = header_index(rows, wanted)
        self.has_header, self.rows = index is not None, rows[index or 0 :]
        widths = collections.Counter(map(len, self.rows))
        commonest = max(widths, key=widths.__getitem__, default=0)
        self.width = len(self.rows[0]) if self.has_header else commonest
        self.is_even = widths[self.width] >= 0.9 * len(self.rows)


def format_if_table(source: Source, needs_header: bool) -> str | None:
    """ "csv" or "tsv" if a file's first lines are a table's, and None if they may be prose."""
    sample = _Sample(source)
    if len(sample.rows) < 2 or sample.width < 2 or (needs_header and not sample.has_header):
        return None
    first, second = sample.rows[:2]
    if sample.separator == "\t":
        # Prose may have tabs too, before its paragraphs or after their numbers.
        is_indented = not any(re.search(r"\w", cells[0]) for cells in sample.rows)
        is_table = len(second) > 1 if sample.has_header else sample.is_even and not is_indented
        return "tsv" if is_table else None
    if not sample.has_header:
        # Neither is "gout, asthma" a row, nor "1,25-dihydroxyvitamin D".
        is_spaced = any(cell.startswith(" ") for cells in sample.rows for cell in cells)
        in_number = re.search(r"\d,\d", ",".join(first[:2]))
        return "csv" if sample.is_even and not is_spaced and not in_number else None
    if any(cell.startswith(" ") for cell in first):  # "Title, abstract, and text were read."
        usual_names = sum(map(bool, fields.roles_of(first).values()))
        return "csv" if sample.is_even and usual_names > 1 and first[-1][-1:] != "." else None
    return "csv" if sample.is_even or len(second) == sample.width else None


def read_csv(source: Source, usual_separator: str = ",") -> Iterator[Document]:
    """Yields a document for each row."""
    sample = _Sample(source)
    has_columns = sample.width > 1 and (sample.has_header or sample.is_even)
    separator = sample.separator if has_columns else usual_separator
    rows = delimited.rows(
        source.text(), separator, source.name, strip=False, on_error=source.options.fail
    )
    try:
        yield from Table(rows, source).documents(source.id_prefix)
    except BadRecord as fault:
        raise source.error(fault.line, fault.problem) from None


read_tsv = functools.partial(read_csv, usual_separator="\t")
