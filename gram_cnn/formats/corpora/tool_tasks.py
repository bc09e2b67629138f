"""Writes documents as tasks for doccano and Label Studio, with their mentions to be corrected."""

import dataclasses
from collections.abc import Iterable
from typing import Any, TextIO

from gram_cnn.core.document import Document, Mention
from gram_cnn.formats.corpora.tool_records import CARRIED, SPAN_KEYS, Utf16
from gram_cnn.formats.machinery.report import Report
from gram_cnn.formats.texts import jsonl

read = jsonl.read


def _without_mentions(document: Document) -> dict[str, Any]:
    """A document's record with no spans in it, so that none comes back beside the corrected."""
    record = jsonl.to_record(dataclasses.replace(document, entities=[]))
    return {k: v for k, v in record.items() if k not in SPAN_KEYS or not isinstance(v, list)}


def write_doccano(documents: Iterable[Document], stream: TextIO, report: Report) -> None:
    """Writes the same four keys on each line, since doccano reads the lines as a table."""
    for document in documents:
        rest, units = _without_mentions(document), Utf16(document.text).units
        labels = [[units(m.start), units(m.end), report.label(m.type)] for m in document.entities]
        record = {"id": rest.pop("id"), "text": rest.pop("text"), "label": labels, CARRIED: rest}
        stream.write(jsonl.line_of(record, document.id))


def _result(number: int, m: Mention, report: Report) -> dict[str, Any]:
    value = {"start": m.start, "end": m.end, "text": m.text, "labels": [report.label(m.type)]}
    result = {"id": f"m{number}", "from_name": "label", "to_name": "text", "type": "labels"}
    score = {} if m.confidence is None else {"score": round(float(m.confidence), 4)}
    return result | {"value": value} | score


def write_label_studio(documents: Iterable[Document], stream: TextIO, report: Report) -> None:
    """Writes a list of tasks with the mentions as predictions. A task's score is their lowest."""
    stream.write("[")
    for index, document in enumerate(documents):
        results = [_result(n, m, report) for n, m in enumerate(document.entities, 1)]
        prediction: dict[str, Any] = {"model_version": "gram-cnn", "result": results}
        if scores := [result["score"] for result in results if "score" in result]:
            prediction["score"] = min(scores)
        task = {"data": _without_mentions(document), "predictions": [prediction]}
        stream.write((",\n" if index else "\n") + jsonl.line_of(task, document.id).rstrip("\n"))
    stream.write("\n]\n")
