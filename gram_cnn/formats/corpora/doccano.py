"""doccano's JSON Lines for sequence labelling."""

import dataclasses
from collections.abc import Iterable
from typing import Any, TextIO

from gram_cnn.core.document import Document
from gram_cnn.formats.corpora.tool_records import CARRIED, SPAN_KEYS
from gram_cnn.formats.machinery.report import Report
from gram_cnn.formats.texts import jsonl

read = jsonl.read


def without_mentions(document: Document) -> dict[str, Any]:
    """A document's record with no spans in it, so that none comes back beside the corrected."""
    record = jsonl.to_record(dataclasses.replace(document, entities=[]))
    return {k: v for k, v in record.items() if k not in SPAN_KEYS or not isinstance(v, list)}


def type_name(kind: str, report: Report) -> str:
    """A type as a label, which the tools do not allow to be empty."""
    report.add("untyped mentions written as Entity", not kind)
    return kind or "Entity"


def write(documents: Iterable[Document], stream: TextIO, report: Report) -> None:
    """Writes the same four keys on each line, since doccano reads the lines as a table."""
    for document in documents:
        rest = without_mentions(document)
        record = {
            "id": rest.pop("id"),
            "text": rest.pop("text"),
            "label": [[m.start, m.end, type_name(m.type, report)] for m in document.entities],
            CARRIED: rest,
        }
        stream.write(jsonl.line_of(record, document.id))
