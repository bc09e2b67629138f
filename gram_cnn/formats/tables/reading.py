"""Makes a document of each row of a table."""

import collections
import dataclasses
import itertools
from collections.abc import Iterator

import orjson

from gram_cnn.core.document import Document
from gram_cnn.core.errors import option
from gram_cnn.formats.corpora import tool_records
from gram_cnn.formats.literature import citation
from gram_cnn.formats.machinery import fields
from gram_cnn.formats.machinery.report import UNANNOTATED
from gram_cnn.formats.machinery.source import BadRecord, Options, Source
from gram_cnn.formats.tables.delimited import HEADER_ROWS, Row, header_index
from gram_cnn.formats.texts import jsonl


@dataclasses.dataclass
class _Columns:
    """What a table's columns are.

    Attributes:
        skipped: The number of rows before the first document.
        citation: The columns that come out under one of `citation.KEYS`.
        spans: The column in which an annotation tool put the mentions.
    """

    names: tuple[str, ...]
    choice: fields.Choice
    skipped: int
    citation: dict[str, str] = dataclasses.field(default_factory=dict)
    spans: str | None = None


def _distinct(cells: list[str]) -> tuple[str, ...]:
    uses: collections.Counter[str] = collections.Counter()
    names = []
    for number, cell in enumerate(cells, 1):
        name = cell.strip() or f"column_{number}"
        uses[name] += 1
        names.append(name if uses[name] == 1 else f"{name}_{uses[name]}")
    return tuple(names)


def _is_sentence(cell: str) -> bool:
    words = len(cell.split())
    return words > 8 or (words > 2 and cell.rstrip().endswith("."))


def _headless(rows: list[list[str]], options: Options) -> _Columns:
    """Reads the columns that the user numbered, or else the only one that holds sentences."""
    names = _distinct([""] * max(map(len, rows)))
    texts, id_column = options.text_columns, options.id_column
    if not texts:
        columns = list(itertools.zip_longest(*rows, fillvalue=""))
        prose = [n for n, cells in enumerate(columns) if any(len(c.split()) > 2 for c in cells)]
        # Lines of prose cut at their commas are ragged, and their pieces start with a space.
        cut = any(len(cells) < len(names) for cells in rows) or all(
            c[:1] == " " for c in columns[-1]
        )
        if len(prose) == 1 and not cut and _is_sentence(columns[prose[0]][0]):
            texts = (names[prose[0]],)
    if not texts or (options.text_columns and not all(map(str.isdecimal, texts))):
        shown = _distinct(max(rows[:HEADER_ROWS], key=lambda cells: sum(map(bool, cells))))
        fault = fields.Unclear("the text of this table is in no column of a usual name.", shown)
        if texts:
            fault = fields.Unclear(f"this table has no column {texts[0]!r}.", shown)
        raise BadRecord(
            f"{fault.problem} If it has no header, give their numbers, from 1. To tag each line"
            f" whole, give {option('input_format', 'lines')}."
        )
    choice = fields.choose(names, id_column, texts)
    firsts = [cells[0].strip() for cells in rows]
    are_ids = len(set(firsts)) == len(firsts) and not any(" " in cell for cell in firsts)
    if id_column is None and are_ids and names[0] not in dict(choice.texts):
        choice = dataclasses.replace(choice, ids=names[:1])
    return _Columns(names, choice, 0)


def _columns(rows: list[list[str]], options: Options) -> _Columns:
    index = header_index(rows, options.text_columns)
    if index is None and options.text_columns:
        index = header_index(rows, None)
    if index is None:
        return _headless(rows, options)
    names = _distinct(rows[index])
    if not options.text_columns and {"start", "end", "text"} <= set(map(str.lower, names)):
        raise fields.Unclear("this is a table of mentions, without the texts they are in.", names)
    choice = fields.choose(names, options.id_column, options.text_columns)
    columns = _Columns(names, choice, index + 1)
    for name in names:
        role = fields.role_of(name)
        if role in citation.KEYS and role not in columns.citation.values():
            columns.citation[name] = str(role)
    # A column that has the key for its name must not be overwritten by another.
    columns.citation = {n: k for n, k in columns.citation.items() if n == k or k not in names}
    for cells in rows[index + 1 :]:
        record = dict(zip(names, cells, strict=False))
        choice.require_no_other_prose(record)
        for name in tool_records.SPAN_KEYS:
            if record.get(name, "").startswith(("[{", "[[", "[(")):
                columns.spans = name
    return columns


def _document(cells: list[str], columns: _Columns, default_id: str, source: Source) -> Document:
    names = columns.names
    if any(map(str.strip, cells[len(names) :])):
        raise BadRecord(
            f"the row has {len(cells)} cells, and the table {len(names)} columns."
            " A cell that holds the separator must be in double quotes."
        )
    record = dict(itertools.zip_longest(names, cells[: len(names)], fillvalue=""))
    spans = record.pop(columns.spans) if columns.spans and source.options.annotations else ""
    document = columns.choice.document(record, default_id)
    cells_left, document.metadata = document.metadata, {}
    for name, cell in cells_left.items():
        key = columns.citation.get(name)
        document.metadata[key or name] = (key and citation.tidied(key, cell)) or cell.strip()
    if spans.strip():
        try:
            items = tool_records.mention_records(orjson.loads(spans))
        except orjson.JSONDecodeError:
            raise BadRecord(f"the mentions under {columns.spans!r} are not JSON.") from None
        document.entities = jsonl.mentions(items, document.text, source.options)
    source.report.add("rows with no text", not document.text)
    return document


def documents(rows: Iterator[Row], source: Source, id_prefix: str) -> Iterator[Document]:
    """Yields a document for each row under the header. Raises BadRecord if columns are unclear."""
    if not (first := list(itertools.islice(rows, 2 * HEADER_ROWS))):
        return
    for line, cells in first[:1]:
        source.decoded("".join(cells), line)
    if first[0][1][0].startswith("sep="):  # Excel's way to state the separator.
        del first[0]
    columns = _columns([cells for _, cells in first] or [["text"]], source.options)
    source.report.add("rows above a table's header passed over", max(columns.skipped - 1, 0))
    header = None
    for line, header in first[columns.skipped - 1 : columns.skipped]:
        source.decoded("".join(header), line)
    body = itertools.chain(first[columns.skipped :], rows)
    # Exports that were joined with `cat` repeat their header.
    for number, (line, cells) in enumerate((row for row in body if row[1] != header), 1):
        if source.options.annotated_only and not columns.spans:
            source.pass_over(UNANNOTATED)
            continue
        try:
            source.decoded("".join(cells), line)
            yield _document(cells, columns, f"{id_prefix}{number}", source)
        except BadRecord as fault:
            source.skip(fault, line)


def read(rows: Iterator[Row], source: Source) -> Iterator[Document]:
    """Yields the documents of a file that is one table."""
    try:
        yield from documents(rows, source, source.id_prefix)
    except BadRecord as fault:
        raise source.error(fault.line, fault.problem) from None
