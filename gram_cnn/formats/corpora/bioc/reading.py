"""Makes a Document of a BioC document, given in the shape of BioC JSON.

Whatever a Document has no field for goes under "bioc" in the metadata of the document, passage
or mention, from where writing.py puts it back.
"""

import collections
import contextlib
import dataclasses
import functools
import itertools
import math
import re
from typing import Any

from gram_cnn.core.document import Document, Mention, Passage, Sentence, Span
from gram_cnn.formats.literature import sections
from gram_cnn.formats.literature.citation import citation
from gram_cnn.formats.machinery import shapes
from gram_cnn.formats.machinery.source import BadRecord, Source, quoted
from gram_cnn.formats.machinery.standoff import integer, locate, sound_mentions

Record = dict[str, Any]

CONCEPT_KEYS = ("identifier", "Identifier", "concept_id", "MESH", "MeSH", "NCBI Gene", "cui", "CUI")
_TYPE_KEYS = ("type", "Type", "class", "Class", "category", "label", "entity_type", "EntityType")
_MAX_PADDING = 10_000_000
# The `bioc` package adds these to every object in JSON.
_BOILERPLATE = ("bioctype", "version")
_CONTAINERS = ("infons", "annotations", "relations", "sentences", "locations", "nodes")


@dataclasses.dataclass
class _Holder:
    """A document, passage or sentence, as a place for annotations and relations.

    Attributes:
        rest: What is left of its record, to be kept as metadata.
        stated: Its offset in the file. It differs from `start` where passages overlap.
    """

    rest: Record
    stated: int = 0
    start: int = 0
    text: str = ""


def _children(record: Record, key: str) -> list[Record]:
    items = record.get(key) or []
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise BadRecord(f'"{key}" should be a list of objects.')
    return items


def _string(value: object) -> str:
    if isinstance(value, dict | list):
        raise BadRecord(f"expected text, but found {value!r:.60}.")
    return "" if value is None else str(value)


def _infons(record: Record) -> Record:
    infons = record.get("infons") or {}
    if not isinstance(infons, dict):
        raise BadRecord('"infons" should be an object.')
    return infons


def _number(infons: Record, key: str) -> float | None:
    """Takes an infon if it is a number."""
    with contextlib.suppress(KeyError, TypeError, ValueError):
        if math.isfinite(float(infons[key])):
            return float(infons.pop(key))
    return None


def kept(record: Record, *taken: str) -> Record:
    """What is worth keeping of a record, once the keys in `taken` have been read."""
    return {
        key: value
        for key, value in record.items()
        if key not in taken and key not in _BOILERPLATE
        if value or (value not in ("", [], {}) and key not in _CONTAINERS)
    }


def _metadata(record: Record, *taken: str) -> Record | None:
    rest = kept(record, *taken)
    if rest.keys() <= {"id", "infons"}:  # The usual case, which is known to be sound.
        return {"bioc": rest} if rest else None
    return shapes.checked({"bioc": rest})


def _spans(annotation: Record, holder: _Holder) -> list[Span]:
    spans = []
    for location in _children(annotation, "locations"):
        start = integer(location.get("offset"), "offset") + holder.start - holder.stated
        spans.append((start, start + integer(location.get("length"), "length")))
    return spans


def _located(annotation: Record, holder: _Holder, text: str, source: Source) -> Mention:
    """Finds an annotation by offsets that count characters or, failing that, UTF-8 bytes."""
    spans, stated = _spans(annotation, holder), _string(annotation.get("text")) or None
    mention_type = _string(_infons(annotation).get(_type_key(annotation)))
    try:
        return locate(text, spans, stated, mention_type, annotation.get("line"))
    except BadRecord:
        raw = (holder.text or text).encode()

        def place(offset: int) -> int:
            return holder.start + len(raw[: offset - holder.start].decode())

        with contextlib.suppress(BadRecord, UnicodeDecodeError):
            if stated:
                spans = [(place(start), place(end)) for start, end in spans]
                mention = locate(text, spans, stated, mention_type)
                source.report.add("mentions whose offsets counted bytes, not characters")
                return mention
        raise


def _type_key(annotation: Record) -> str:
    return next((key for key in _TYPE_KEYS if key in _infons(annotation)), "type")


def _mention(annotation: Record, holder: _Holder, text: str, source: Source) -> Mention:
    mention, infons = _located(annotation, holder, text, source), _infons(annotation)
    if (key := _type_key(annotation)) != "type":
        annotation["type_key"] = key
    infons.pop(key, None)
    mention.confidence = _number(infons, "confidence")
    mention.concept_score = _number(infons, "concept_score")
    mention.concept_name = _string(infons.pop("concept_name", None)) or None
    if key := next((key for key in CONCEPT_KEYS if infons.get(key)), ""):
        mention.concept_id = _string(infons.pop(key))
        annotation["concept_key"] = "" if key == CONCEPT_KEYS[0] else key
    annotation["id"] = _string(annotation.get("id"))
    mention.metadata = _metadata(annotation, "locations", "text", "line")
    return mention


def _nodes(holders: list[_Holder]) -> list[Record]:
    relations = (r for holder in holders for r in _children(holder.rest, "relations"))
    return [node for relation in relations for node in _children(relation, "nodes")]


def _make_ids_distinct(passages: list[list[_Holder]], source: Source) -> None:
    """An id need be unique only in its passage. Renames those that a relation there relies on.

    Args:
        passages: Each passage, followed by its sentences.
    """
    every = [a for group in passages for h in group for a in _children(h.rest, "annotations")]
    uses = collections.Counter(_string(annotation.get("id")) for annotation in every)
    if len(uses) == len(every):
        return
    for group in passages:
        # A sentence's relations mean its own annotations, and a passage's any within it.
        for scope in (*([holder] for holder in group[1:]), group):
            nodes = _nodes(scope[:1])
            wanted = {_string(node.get("refid")) for node in nodes}
            renamed: dict[str, str] = {}
            for annotation in (a for h in scope for a in _children(h.rest, "annotations")):
                name = _string(annotation.get("id"))
                if name in wanted and uses[name] > 1 and name not in renamed:
                    fresh = (f"{name}_{n}" for n in itertools.count(uses[name]))
                    annotation["id"] = renamed[name] = next(n for n in fresh if not uses[n])
                    uses.update({name: -1, renamed[name]: 1})
                    source.report.add("annotation ids changed to be distinct in their document")
            for node in nodes:
                if (name := _string(node.get("refid"))) in renamed:
                    node["refid"] = renamed[name]


def _read_annotations(document: Document, holders: list[_Holder], source: Source) -> Record:
    """Adds the mentions, and returns the spans of those that relations point at."""
    referred = {_string(node.get("refid")) for node in _nodes(holders)}
    anchors = {}
    for holder in holders:
        others, wanted = [], []
        for annotation in _children(holder.rest, "annotations"):
            name = _string(annotation.get("id"))
            # BC5CDR lists the parts of "renal and hepatic failure" beside the mention itself.
            part = _infons(annotation).get("CompositeRole") == "IndividualMention"
            if not annotation.get("locations") or (part and source.options.annotations):
                others.append(kept(annotation | {"id": name}, "line"))
            elif source.options.annotations:
                wanted.append(annotation)
            elif name in referred:
                anchors[name] = [0, 0]
                with contextlib.suppress(BadRecord):
                    mention = _located(annotation, holder, document.text, source)
                    anchors[name] = [mention.start, mention.end]
        make = functools.partial(_mention, holder=holder, text=document.text, source=source)
        for mention in sound_mentions(wanted, [make], source.options)[1] if wanted else ():
            document.entities.append(mention)
            name = shapes.own(mention.metadata, "bioc").get("id", "")
            anchors[name] = [mention.start, mention.end]
        holder.rest["annotations"] = others
        description = "annotations with no location, or parts of composite mentions"
        source.report.add(f"{description}, not read as mentions", len(others))
    return {name: span for name, span in anchors.items() if name in referred}


def _fits_at(offset: int, passage: Record, text: str) -> bool:
    """Whether a passage's annotations fit its text, if that starts at `offset`."""
    try:
        for annotation in _children(passage, "annotations"):
            if spans := _spans(annotation, _Holder(passage, offset)):
                locate(text, spans, _string(annotation.get("text")) or None, "")
    except BadRecord:
        return False
    return True


class _Text:
    """Lays passages and sentences out at their offsets, with spaces between them."""

    def __init__(self, source: Source) -> None:
        self.pieces: list[str] = []
        self.length = self._padding = 0
        self._report = source.report

    def place(self, record: Record) -> _Holder:
        stated, text = integer(record.get("offset"), "offset"), _string(record.get("text"))
        after = self.length + 1
        if stated > after and not _fits_at(stated, record, text) and _fits_at(after, record, text):
            # BC5CDR's passage offsets count "&apos;" as six characters; its annotations do not.
            stated = after
            self._report.add("passages moved to where their annotations put them")
        start = after if stated < self.length else stated
        self._report.add("passages moved, as they overlapped the one before", start != stated)
        self._padding += start - self.length
        if self._padding > _MAX_PADDING:
            raise BadRecord(f"offset {stated} leaves over {_MAX_PADDING:,} characters empty.")
        self.pieces += [" " * (start - self.length), text]
        self.length = start + len(text)
        return _Holder(record, stated, start, text)


def citation_in(record: Record) -> dict[str, str]:
    """What PubTator and PMC say of the article, in the infons of a document's first passage."""
    first = next(iter(_children(record, "passages")), {})
    given = record | _infons(first) | _infons(record)

    def one_of(*keys: str) -> str:
        return next((str(v) for key in keys if isinstance(v := given.get(key), str | int)), "")

    found = citation(
        year=one_of("year"),
        journal=re.split(r";|\. \d{4}", one_of("journal"))[0],
        pmid=one_of("pmid", "article-id_pmid"),
        pmcid=one_of("pmcid", "article-id_pmc"),
        doi=one_of("doi", "article-id_doi", "journal").rstrip("."),
    )
    titled = found and _infons(first).get("type") in ("title", "front")
    return citation(title=one_of("title") or (_string(first.get("text")) if titled else "")) | found


def _passage(holder: _Holder, end: int, source: Source) -> Passage:
    infons = _infons(holder.rest)
    passage = Passage(holder.start, end, _string(infons.pop("type", "")))
    metadata = _metadata(holder.rest, "offset", "text") or {}
    if code := _string(infons.get("section_type") or infons.get("section")):
        metadata["section"] = sections.named(code) or "other"
    if metadata.get("section") == "references" or passage.kind == "ref":
        metadata["untagged"] = True
        if not source.options.annotations and not source.options.sections:
            source.report.add("passages of reference lists left untagged")
    passage.metadata = metadata or None
    return passage


def _sentences(passage: _Holder, text: _Text) -> list[_Holder]:
    """Places a passage's sentences. If it has a text of its own, they only lie within that."""
    holders = []
    for sentence in _children(passage.rest, "sentences"):
        stated = integer(sentence.get("offset"), "offset")
        start = stated + passage.start - passage.stated
        within = _Holder(sentence, stated, start, _string(sentence.get("text")))
        holders.append(within if passage.text else text.place(sentence))
    return holders


def to_document(record: Any, collection: Record, source: Source) -> Document:
    """Raises BadRecord for a fault. `collection` is what the file says of all its documents."""
    if not isinstance(record, dict) or "passages" not in record:
        raise BadRecord(f'expected a document with "passages", but found {quoted(str(record))}.')
    text, cited = _Text(source), citation_in(record)
    layout = []
    for passage in _children(record, "passages"):
        holder = text.place(passage)
        sentences = _sentences(holder, text)
        layout.append((holder, text.length, sentences))
    document = Document(_string(record.get("id")), "".join(text.pieces))
    holders = [part for holder, _, sentences in layout for part in (holder, *sentences)]
    if _nodes(holders):
        _make_ids_distinct([[holder, *sentences] for holder, _, sentences in layout], source)
    record["anchors"] = _read_annotations(document, [*holders, _Holder(record)], source)

    for holder, end, sentences in layout:
        holder.rest["sentences"] = [
            kept(s.rest, "text") | {"offset": s.start, "length": len(s.text)} for s in sentences
        ]
        holder.rest["has_text"] = True if holder.text and sentences else ""
        document.passages.append(_passage(holder, end, source))
    if source.options.annotated_only and not source.options.sections:
        seen = sections.outside_untagged(document, document.entities)
        hidden = len(document.entities) - len(seen)
        source.report.add("mentions in reference lists, where no model will look", hidden)
    if not any(holder.text for holder, _, _ in layout):
        document.sentences = [
            Sentence(s.start, s.start + len(s.text)) for _, _, inner in layout for s in inner
        ]
    if document.passages == [Passage(0, len(document.text))]:
        document.passages = []
    own = _metadata(record | {"collection": collection}, "id", "passages")
    document.metadata = cited | (own or {})
    return document
