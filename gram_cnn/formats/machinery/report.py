"""Counts what reading reinterpreted and what writing could not keep."""

import collections
import re
from collections.abc import Iterable, Iterator
from typing import Any

from gram_cnn.core.document import Document

UNANNOTATED = "texts passed over, as they come with no annotations"
_MENTION_FIELDS = {
    "fragments": "discontinuous mentions written as their enclosing span",
    "confidence": "confidences not written",
    "concept_id": "concept ids not written",
    "concept_name": "concept names not written",
    "concept_score": "concept scores not written",
}
_PLAIN = ("section", "untagged")
_LINE_BREAK = re.compile("[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")


class Report(collections.Counter[str]):
    """Maps a description, such as "overlapping mentions not written", to its count."""

    def add(self, description: str, count: int = 1) -> None:
        """Counts something, leaving no entry for a count of zero."""
        if count:
            self[description] += count

    def lines(self) -> list[str]:
        """One line of prose for each entry."""
        return [f"{description}: {count:,}" for description, count in self.items()]

    def one_line(self, text: str) -> str:
        """Turns line breaks into spaces, which moves no offset, and counts them."""
        self.add("line breaks written as spaces", breaks := text.count("\n") + text.count("\r"))
        return text.replace("\n", " ").replace("\r", " ") if breaks else text

    def without(self, forbidden: str, value: str, description: str) -> str:
        """Turns matches of a pattern into underscores, and counts the value if it changed."""
        safe = re.sub(forbidden, "_", value)
        self.add(f"{description} changed to fit the format", safe != value)
        return safe


def one_cell(text: str) -> str:
    """Turns tabs and line breaks into spaces."""
    return text if text.isprintable() else _LINE_BREAK.sub(" ", text).replace("\t", " ")


def is_field(value: object) -> bool:
    """Whether a value of a document's metadata can be a cell of a table or a BioC infon."""
    return isinstance(value, str | int | float | None)


def _count_metadata(
    metadata: dict[str, Any], holds: set[str], fields: bool, report: Report
) -> bool:
    """Counts the relations that are lost, and says whether any metadata is."""
    # Under a format's name, anything but an object is the user's own.
    held = {k for k in holds & metadata.keys() if k in _PLAIN or isinstance(metadata[k], dict)}
    lost = [v for key, v in metadata.items() if key not in held and not (fields and is_field(v))]
    for value in lost:
        if isinstance(value, dict) and isinstance(value.get("relations"), list):
            report.add("relations and attributes not written", len(value["relations"]))
    return bool(lost)


def counting_losses(
    documents: Iterable[Document], holds: set[str], report: Report
) -> Iterator[Document]:
    """Passes documents on, and counts every part of them that is not named in `holds`.

    There "fields" stands for a document's metadata that is text or a number, and "record" for all
    that JSON Lines says of a document besides its mentions.
    """
    fields = [item for item in _MENTION_FIELDS.items() if item[0] not in holds]
    for document in documents:
        mentions = document.entities
        if "mentions" not in holds:
            report.add("mentions not written", len(mentions))
            mentions = []
        for field, description in fields:
            report.add(description, sum(getattr(m, field) not in (None, ()) for m in mentions))
        if "passages" not in holds:
            report.add("passage boundaries not written", len(document.passages[1:]))
        if not holds & {"conll", "bioc", "record"}:
            report.add("sentence boundaries not written", len(document.marked_sentences[1:]))
        if not holds & {"conll", "record"}:
            tokenised = sum(s.tokens is not None for s in document.marked_sentences)
            report.add("sentences whose token boundaries were not written", tokenised)
        for name, parts in (
            ("documents", [document.metadata]),
            ("passages", [passage.metadata for passage in document.passages]),
            ("mentions", [mention.metadata for mention in mentions]),
        ):
            if "record" in holds and name != "mentions":
                continue
            plain = name == "documents" and "fields" in holds
            lost = sum(_count_metadata(part, holds, plain, report) for part in parts if part)
            report.add(f"{name} whose metadata was not written", lost)
        yield document
