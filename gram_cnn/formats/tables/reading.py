"""Makes a document of each row of a table."""

import collections
import dataclasses
import itertools
from collections.abc import Iterator, Sequence

import orjson

from gram_cnn.core.document import Document
from gram_cnn.core.errors import option
from gram_cnn.files.delimited import Row
from gram_cnn.formats.corpora import tool_records
from gram_cnn.formats.literature import citation, markup
from gram_cnn.formats.machinery.report import NO_ABSTRACT, UNANNOTATED
from gram_cnn.formats.machinery.source import BadRecord, Options, Source
from gram_cnn.formats.tables import fields
from gram_cnn.formats.texts import jsonl

_HEADER_ROWS = 30  # How far down a header may stand.
_SAMPLE_ROWS = 60
_MENTION_COLUMNS = {"start", "end", "text"}


def header_index(rows: list[list[str]], text_columns: Sequence[str] | None) -> int | None:
    """Finds the widest row that names a text column and has only narrower rows above it."""
    found, widest = None, 0
    for index, cells in enumerate(rows[:_HEADER_ROWS]):
        filled = sum(bool(cell.strip()) for cell in cells)
        if filled > widest and fields.names_text(cells, text_columns):
            found = index
        widest = max(widest, filled)
    return header_index(rows, None) if found is None and text_columns else found


def _distinct(cells: list[str]) -> list[str]:
    uses: collections.Counter[str] = collections.Counter()
    names = []
    for number, cell in enumerate(cells, 1):
        name = cell.strip() or f"column_{number}"
        uses[name] += 1
        names.append(name if uses[name] == 1 else f"{name}_{uses[name]}")
    return names


def _column_of_sentences(rows: list[list[str]]) -> list[str]:
    """The number of the only column that holds prose, if even its first cell is a sentence."""
    columns = list(itertools.zip_longest(*rows, fillvalue=""))
    prose = [n for n, cells in enumerate(columns) if any(len(cell.split()) > 2 for cell in cells)]
    # Lines of prose that were cut at their commas are ragged, and their pieces start with a space.
    is_ragged = any(len(cells) < len(columns) for cells in rows)
    if len(prose) != 1 or is_ragged or all(cell.startswith(" ") for cell in columns[-1]):
        return []
    first = rows[0][prose[0]].split()
    is_sentence = len(first) > 8 or (len(first) > 2 and first[-1].endswith("."))
    return [str(prose[0] + 1)] if is_sentence else []


def _choose_without_header(rows: list[list[str]], options: Options) -> fields.Choice:
    """Reads the columns that the user numbered, or else the only one that holds sentences."""
    numbers = options.text_columns or _column_of_sentences(rows)
    if not numbers or not all(map(str.isdecimal, numbers)):
        problem = "the text of this table is in no column of a usual name."
        if numbers:
            problem = f"this table has no column {numbers[0]!r}."
        widest = max(rows[:_HEADER_ROWS], key=lambda cells: sum(map(bool, cells)))
        raise BadRecord(
            f"{fields.Unclear(problem, _distinct(widest))} If it has no header, give their numbers,"
            f" from 1. To tag each line whole, give {option('input_format', 'lines')}."
        )
    names = _distinct([""] * max(map(len, rows)))
    choice = fields.choose(names, {}, dataclasses.replace(options, text_columns=numbers))
    firsts = [cells[0].strip() for cells in rows]
    are_ids = len(set(firsts)) == len(firsts) and not any(" " in cell for cell in firsts)
    if are_ids and not choice.ids and names[0] not in choice.texts:
        choice.ids = names[:1]
    return choice


def _survey(names: list[str], rows: list[list[str]]) -> tuple[dict[str, int], str | None]:
    """The prose in each column, and the column in which an annotation tool put the mentions."""
    prose, spans = dict.fromkeys(names, 0), None
    for cells in rows:
        for name, cell in zip(names, cells, strict=False):
            prose[name] += fields.prose_in(cell)
            if name in tool_records.SPAN_KEYS and cell.startswith(("[{", "[[", "[(")):
                spans = name
    return prose, spans


class Table:
    """Rows whose columns are known. Making one raises BadRecord if they are unclear.

    Attributes:
        header: Its cells, or none if there is no header.
        prose: How much each column holds in the first rows.
    """

    def __init__(self, rows: Iterator[Row], source: Source, sheet: str = "") -> None:
        self._source, self._sheet, options = source, sheet, source.options
        first = list(itertools.islice(rows, _SAMPLE_ROWS)) or [(1, ["text"])]
        sample = [cells for _, cells in first]
        index = header_index(sample, options.text_columns)
        self._start = 0 if index is None else index + 1
        self._rows = itertools.chain(first[self._start :], rows)
        self.header = [] if index is None else sample[index]
        source.decoded("".join(self.header), first[index or 0][0])
        self._names = _distinct(self.header or [""] * max(map(len, sample)))
        self.prose, self._spans = _survey(self._names, sample[self._start :])
        if not self.header:
            self.choice = _choose_without_header(sample, options)
        elif set(map(str.lower, self._names)) >= _MENTION_COLUMNS and not options.text_columns:
            problem = "this is a table of mentions, without the texts they are in."
            raise fields.Unclear(problem, self._names)
        else:
            names = [name for name in self._names if name != self._spans]
            self.choice = fields.choose(names, self.prose, options)
            self.choice.require_most_prose(self.prose)

    def _metadata(self, record: dict[str, str]) -> dict[str, str]:
        """Puts the citation under its usual keys. Other cells keep their columns' names."""
        given, others = {}, {}
        for name, cell in record.items():
            role = self.choice.roles.get(name, "")
            role = "title" if name in self.choice.texts else role
            if role in citation.KEYS and role not in given and citation.tidied(role, cell):
                given[role] = cell
            elif role not in citation.KEYS or not citation.is_missing(cell.strip("0")):
                others[f"source_{name}" if name in citation.KEYS else name] = cell.strip()
        return citation.citation(**given) | others

    def _document(self, record: dict[str, str], default_id: str) -> Document:
        options, report = self._source.options, self._source.report
        spans = record.pop(self._spans) if self._spans else ""
        for name in () if self._spans else self.choice.texts:
            record[name] = markup.plain(record[name], report)
        document = self.choice.document(record, default_id)
        document.metadata = self._metadata(document.metadata)
        if spans.strip() and options.annotations:
            try:
                items = orjson.loads(spans)
            except orjson.JSONDecodeError:
                raise BadRecord(f"the mentions under {self._spans!r} are not JSON.") from None
            items = tool_records.mention_records(items, document.text, self._spans)
            document.entities = jsonl.mentions(items, document.text, options)
        if not document.text:
            if any(fields.prose_in(cell) > fields.PARAGRAPH for cell in record.values()):
                raise BadRecord("the row's text is in another column. Has a line break cut a row?")
            report.add("rows with no text")
        report.add(NO_ABSTRACT, [passage.kind for passage in document.passages] == ["title"])
        return document

    def _record(self, cells: list[str], line: int) -> dict[str, str]:
        self._source.decoded("".join(cells), line)
        width = len(self._names)
        if any(map(str.strip, cells[width:])):
            raise BadRecord(
                f"the row has {len(cells)} cells, and the table {width} columns."
                " A cell that holds the separator must be in double quotes."
            )
        return dict(itertools.zip_longest(self._names, cells[:width], fillvalue=""))

    def documents(self, id_prefix: str) -> Iterator[Document]:
        """Yields a document for each row. Raises BadRecord if later rows belie the first."""
        source, choice = self._source, self.choice
        description = f"rows{self._sheet} read with {choice.describe()}"
        if unread := [name for name in choice.rivals if self.prose[name]]:
            description += f", leaving out {fields.listed(unread)}"
        source.report.add("rows above a table's header passed over", max(self._start - 1, 0))
        compared = [choice.texts[-1], *choice.rivals] if choice.rivals else []
        prose = dict.fromkeys(compared, 0)
        # Exports that were joined with `cat` repeat their header.
        rows = (row for row in self._rows if row[1] != self.header)
        for number, (line, cells) in enumerate(rows, 1):
            if _is_header(cells):
                raise BadRecord("another table starts here. Give it as a file of its own.", line)
            if source.options.annotated_only and not self._spans:
                source.pass_over(UNANNOTATED)
                continue
            with source.record(line):
                record = self._record(cells, line)
                for name in compared:
                    prose[name] += fields.prose_in(record[name])
                document = self._document(record, f"{id_prefix}{number}")
                source.report.add(description)
                yield document
        choice.require_most_prose(prose)


def _is_header(cells: list[str]) -> bool:
    """Whether a row is mostly the usual names of columns, with one for text among them."""
    if len(cells) < 2 or max(map(len, cells)) > 60 or not fields.names_text(cells, None):
        return False
    return sum(map(bool, fields.roles_of(cells).values())) >= min(len(cells), 3)
