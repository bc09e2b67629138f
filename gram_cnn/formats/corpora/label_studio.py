"""Label Studio's tasks, for its template "Named Entity Recognition"."""

from collections.abc import Iterable
from typing import Any, TextIO

from gram_cnn.core.document import Document, Mention
from gram_cnn.formats.corpora.doccano import type_name, without_mentions
from gram_cnn.formats.machinery.report import Report
from gram_cnn.formats.texts import jsonl

read = jsonl.read


def _result(number: int, m: Mention, report: Report) -> dict[str, Any]:
    value = {"start": m.start, "end": m.end, "text": m.text, "labels": [type_name(m.type, report)]}
    result = {"id": f"m{number}", "from_name": "label", "to_name": "text", "type": "labels"}
    score = {} if m.confidence is None else {"score": round(float(m.confidence), 4)}
    return result | {"value": value} | score


def write(documents: Iterable[Document], stream: TextIO, report: Report) -> None:
    """Writes a list of tasks with the mentions as predictions. A task's score is their lowest."""
    stream.write("[")
    for index, document in enumerate(documents):
        results = [_result(n, m, report) for n, m in enumerate(document.entities, 1)]
        prediction: dict[str, Any] = {"model_version": "gram-cnn", "result": results}
        if scores := [result["score"] for result in results if "score" in result]:
            prediction["score"] = min(scores)
        task = {"data": without_mentions(document), "predictions": [prediction]}
        stream.write((",\n" if index else "\n") + jsonl.line_of(task, document.id).rstrip("\n"))
    stream.write("\n]\n")
