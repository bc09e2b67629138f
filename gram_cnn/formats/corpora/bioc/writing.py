"""Makes a BioC document, in the shape of BioC JSON, of a Document."""

import bisect
import itertools
from collections.abc import Iterable, Iterator
from typing import Any

from gram_cnn.core.document import Document, Mention, Passage
from gram_cnn.formats.corpora.bioc.reading import CONCEPT_KEYS, Record, citation_in
from gram_cnn.formats.literature import sections
from gram_cnn.formats.machinery import shapes
from gram_cnn.formats.machinery.report import Report, is_field
from gram_cnn.formats.machinery.standoff import assign_ids


def _own(metadata: dict[str, Any] | None) -> Record:
    return dict(shapes.own(metadata, "bioc"))


def _holder(fields: Record, rest: Record) -> Record:
    """A document, passage or sentence, with every key that readers of BioC JSON insist on."""
    record: Record = fields | {"infons": {}, "relations": []} | rest
    record["annotations"] = [
        {"id": "", "infons": {}, "text": "", "locations": []} | other
        for other in rest.get("annotations", [])
    ]
    return record


def _annotation(mention: Mention, name: str) -> Record:
    rest = _own(mention.metadata)
    infons = {
        rest.pop("type_key", "type"): mention.type,
        rest.pop("concept_key", CONCEPT_KEYS[0]): mention.concept_id,
        "concept_name": mention.concept_name,
    }
    for key, value in ("confidence", mention.confidence), ("concept_score", mention.concept_score):
        infons[key] = None if value is None else str(round(float(value), 4))
    spans = mention.fragments or [(mention.start, mention.end)]
    return rest | {
        "id": name,
        "infons": rest.get("infons", {}) | {k: v for k, v in infons.items() if v is not None},
        "text": " ".join(mention.text[a - mention.start : b - mention.start] for a, b in spans),
        "locations": [{"offset": start, "length": end - start} for start, end in spans],
    }


def _passages(document: Document) -> Iterator[Record]:
    """A reader fills gaps with spaces, so other text between passages joins the one before."""
    text = document.text
    passages = document.passages or [Passage(0, len(text))]
    for passage, following in itertools.zip_longest(passages, passages[1:]):
        start, end = passage.start, passage.end
        if passage is passages[0] and text[:start].strip(" "):
            start = 0
        end = end + len(text[end : following.start].rstrip(" ")) if following else len(text)
        rest = _own(passage.metadata)
        if passage.kind:
            rest["infons"] = {"type": passage.kind} | rest.get("infons", {})
        section = (passage.metadata or {}).get("section")
        if isinstance(section, str) and "section" not in rest.get("infons", ()):
            code = sections.PMC_CODES.get(section, section.upper())
            rest["infons"] = {"section_type": code} | rest.get("infons", {})
        sentences = []
        for stored in map(dict, rest.pop("sentences", [])):
            length, first = stored.pop("length"), stored["offset"]
            sentences.append(_holder({"text": text[first : first + length]}, stored))
        own_text = text[start:end] if rest.pop("has_text", not sentences) else ""
        yield _holder({"offset": start, "text": own_text, "sentences": sentences}, rest)


def to_record(document: Document, report: Report) -> Record:
    """Each mention goes into the sentence or passage that holds it, or else the document."""
    rest = _own(document.metadata)
    rest.pop("collection", None)
    anchors = rest.pop("anchors", {})
    passages = list(_passages(document))
    record = _holder({"id": document.id, "passages": passages}, rest)
    said = citation_in(record)
    fields = {k: v for k, v in document.metadata.items() if is_field(v) and v is not None}
    record["infons"] = record["infons"] | {k: str(v) for k, v in fields.items() if said.get(k) != v}
    sentences = [sentence for passage in passages for sentence in passage["sentences"]]
    if not sentences:
        report.add("sentence boundaries not written", len(document.marked_sentences[1:]))
    holders = [record, *passages, *sentences]
    relations = [relation for holder in holders for relation in holder["relations"]]
    others = {other["id"] for holder in holders for other in holder["annotations"]}
    reserved = others | {str(relation.get("id")) for relation in relations}
    names = assign_ids(document.entities, "bioc", anchors, reserved)

    homes = [home for passage in passages for home in passage["sentences"] or [passage]]
    starts = [home["offset"] for home in homes]
    for mention, name in zip(document.entities, names, strict=True):
        home = homes[bisect.bisect_right(starts, mention.start) - 1]
        if not home["offset"] <= mention.start <= mention.end <= home["offset"] + len(home["text"]):
            home = record
        home["annotations"].append(_annotation(mention, name))

    gone = anchors.keys() - names
    for relation in relations:
        if any(str(node.get("refid")) in gone for node in relation.get("nodes") or ()):
            report.add("relations kept, though a mention that they point at is gone")
    return record


def to_records(documents: Iterable[Document], report: Report) -> Iterator[Record]:
    """Yields the collection's own fields, which are the first document's, then each document."""
    collection = None
    blank: Record = {"source": "", "date": "", "key": "", "infons": {}}
    for document in documents:
        own = _own(document.metadata).get("collection", {})
        if collection is None:
            collection = own
            yield blank | own
        if own and own != collection:
            report.add("documents written under another collection's source, date and key")
        yield to_record(document, report)
    if collection is None:
        yield blank
