"""BioC XML: turns its elements into the shape of BioC JSON, and back."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, TextIO

import orjson
from lxml import etree

from gram_cnn.core.document import Document
from gram_cnn.formats.corpora.bioc.reading import Record, kept, to_document
from gram_cnn.formats.corpora.bioc.writing import to_records
from gram_cnn.formats.machinery import xml_records
from gram_cnn.formats.machinery.report import Report
from gram_cnn.formats.machinery.source import BadRecord, Source

# Each element's attributes, then its children in the order that BioC.dtd sets. A plural is a
# list in JSON.
_SHAPES = {
    "collection": ((), ("source", "date", "key", "infons")),
    "document": ((), ("id", "infons", "passages", "annotations", "relations")),
    "passage": ((), ("infons", "offset", "text", "sentences", "annotations", "relations")),
    "sentence": ((), ("infons", "offset", "text", "annotations", "relations")),
    "annotation": (("id",), ("infons", "locations", "text")),
    "relation": (("id",), ("infons", "nodes")),
    "location": (("offset", "length"), ()),
    "node": (("refid", "role"), ()),
}
_FORBIDDEN = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def _record(element: Any, tag: str, line: int) -> Record:
    attributes, children = _SHAPES[tag]
    record: Record = {name: element.get(name, "") for name in attributes}
    record |= {key: {} if key == "infons" else [] for key in children if key.endswith("s")}
    if tag == "annotation":
        record["line"] = line + element.sourceline - 1
    for child in element:
        name = child.tag
        text = "" if name in _SHAPES else "".join(child.itertext())
        if name == "infon":
            record["infons"][child.get("key", "")] = text
        elif f"{name}s" in children:
            record[f"{name}s"].append(_record(child, name, line))
        elif name in children and not name.endswith("s"):
            record[name] = text.strip() if name == "id" else text
        else:
            raise BadRecord(f"BioC has no <{name}> in <{tag}>.", line + child.sourceline - 1)
    return record


def _collection(source: Source) -> Record:
    """Reads what stands between <collection> and the first document."""
    head = re.sub(r"(?s)<!--.*?-->", "", source.head)
    found = re.search(r"(?s)<collection\b[^<>]*(?<!/)>(.*?)<(document\b|/collection)", head)
    if not found:
        return {}
    line = 1 + head.count("\n", 0, found.start(1))
    return kept(_record(xml_records.parse(found[1], line, source), "collection", line))


def read(source: Source) -> Iterator[Document]:
    """Yields each document of a collection."""
    collection: Record = {}
    with source.record():
        collection = _collection(source)
    for line, element in xml_records.records(source, "collection", ("document",)):
        if not source.options.annotations and element.find(".//relation") is None:
            for annotation in element.xpath(".//annotation[location]"):  # To save time.
                annotation.getparent().remove(annotation)
        with source.record(line):
            yield to_document(_record(element, "document", line), collection, source)


def _text(value: Any, report: Report) -> str:
    if not isinstance(value, str):
        return "" if value is None else orjson.dumps(value).decode()
    text, count = _FORBIDDEN.subn(" ", value)
    report.add("control characters, which XML forbids, written as spaces", count)
    return text


def _element(record: Record, tag: str, report: Report) -> Any:
    attributes, children = _SHAPES[tag]
    element = etree.Element(tag, {name: _text(record.get(name), report) for name in attributes})
    unknown = kept(record, *attributes, *children)
    report.add("JSON keys that BioC XML lacks, not written", len(unknown))
    for key in children:
        value = record.get(key)
        if key == "infons":
            for name, infon in (value or {}).items():
                child = etree.SubElement(element, "infon", key=_text(name, report))
                child.text = _text(infon, report)
        elif key.endswith("s"):
            element.extend(_element(item, key[:-1], report) for item in value or ())
        elif value or key != "text" or not record.get("sentences"):
            etree.SubElement(element, key).text = _text(value, report)
    return element


def write(documents: Iterable[Document], stream: TextIO, report: Report) -> None:
    """Writes one collection."""
    records = to_records(documents, report)
    header = _element(next(records), "collection", report)
    stream.write('<?xml version="1.0" encoding="UTF-8"?>\n')
    stream.write('<!DOCTYPE collection SYSTEM "BioC.dtd">\n<collection>\n')
    stream.writelines(etree.tostring(field, encoding="unicode") + "\n" for field in header)
    for record in records:
        element = _element(record, "document", report)
        stream.write(etree.tostring(element, encoding="unicode", pretty_print=True))
    stream.write("</collection>\n")
