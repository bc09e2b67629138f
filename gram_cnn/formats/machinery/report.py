"""Counts what reading reinterpreted and what writing could not keep."""

import collections
import re
from collections.abc import Iterable, Iterator
from typing import Any

from gram_cnn.core.document import Document

NO_ABSTRACT = "records with a title only, and no abstract"
UNANNOTATED = "texts passed over, as they come with no annotations"
_MENTION_FIELDS = {
    "fragments": "discontinuous mentions written as their enclosing span",
    "confidence": "confidences not written",
    "concept_id": "concept ids not written",
    "concept_name": "concept names not written",
    "concept_score": "concept scores not written",
}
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
        self.add("line breaks written as spaces", text.count("\n") + text.count("\r"))
        return text.replace("\n", " ").replace("\r", " ")

    def label(self, mention_type: str) -> str:
        """A type for a format that allows no empty one."""
        self.add("untyped mentions written as Entity", not mention_type)
        return mention_type or "Entity"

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


def _loses_metadata(metadata: dict[str, Any] | None, holds: set[str], report: Report) -> bool:
    """Whether any of the metadata is not held. Counts the relations in what is not."""
    lost = False
    for key, value in (metadata or {}).items():
        # Under a format's name, anything but an object is the user's own.
        if key in holds and (key in ("section", "untagged") or isinstance(value, dict)):
            continue
        if "fields" in holds and is_field(value):
            continue
        lost = True
        if isinstance(value, dict) and isinstance(value.get("relations"), list):
            report.add("relations and attributes not written", len(value["relations"]))
    return lost


def counting_losses(
    documents: Iterable[Document], holds: set[str], report: Report
) -> Iterator[Document]:
    """Passes documents on, and counts every part of them that is not named in `holds`.

    There "fields" stands for a document's metadata that is text or a number, and "record" for all
    that JSON Lines says of a document besides its mentions.
    """
    lost_fields = [item for item in _MENTION_FIELDS.items() if item[0] not in holds]
    in_parts = holds - {"fields"}
    for document in documents:
        mentions = document.entities if "mentions" in holds else []
        report.add("mentions not written", len(document.entities) - len(mentions))
        for field, description in lost_fields:
            report.add(description, sum(getattr(m, field) not in (None, ()) for m in mentions))
        if "passages" not in holds:
            report.add("passage boundaries not written", len(document.passages[1:]))
        if not holds & {"conll", "bioc", "record"}:
            report.add("sentence boundaries not written", len(document.marked_sentences[1:]))
        if not holds & {"conll", "record"}:
            tokenised = sum(s.tokens is not None for s in document.marked_sentences)
            report.add("sentences whose token boundaries were not written", tokenised)
        if "record" not in holds:
            lost = _loses_metadata(document.metadata, holds, report)
            report.add("documents whose metadata was not written", lost)
            count = sum(_loses_metadata(p.metadata, in_parts, report) for p in document.passages)
            report.add("passages whose metadata was not written", count)
        count = sum(_loses_metadata(m.metadata, in_parts, report) for m in mentions if m.metadata)
        report.add("mentions whose metadata was not written", count)
        yield document
