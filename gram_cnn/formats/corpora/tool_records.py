"""Turns the JSON records of annotation tools into records of our own JSON Lines.

Known are doccano, Prodigy, Label Studio, Hugging Face's token lists, spaCy and PubAnnotation.
"""

import bisect
import functools
import re
from typing import Any

from gram_cnn.core import schemes
from gram_cnn.core.errors import option
from gram_cnn.formats.machinery.source import BadRecord, Source
from gram_cnn.formats.machinery.standoff import integer

Record = dict[str, Any]

SPAN_KEYS = ("entities", "label", "labels", "spans", "ents", "annotations", "denotations", "ner")
# Under this key our doccano output carries what doccano has no place for.
CARRIED = "gram_cnn"
_TAG_KEY = re.compile("(?i)tag|label|ner|bio|iob")
_OTHER_TAG_KEY = re.compile("(?i)pos|chunk|dep")
_UNTOUCHED = "Label Studio tasks passed over, as nobody annotated them"
_SPELLINGS = {
    **dict.fromkeys(["start_offset", "startOffset", "start_char", "begin"], "start"),
    **dict.fromkeys(["end_offset", "endOffset", "end_char"], "end"),
    "obj": "label",
}


class Utf16:
    """Converts offsets for doccano, to which a character beyond U+FFFF is two units long."""

    def __init__(self, text: str) -> None:
        self._wide = [found.start() for found in re.finditer("[^\0-\uffff]", text)]
        self._wide_in_units = [offset + count for count, offset in enumerate(self._wide)]

    def units(self, offset: int) -> int:
        """Our offset as doccano counts it."""
        return offset + bisect.bisect_left(self._wide, offset)

    def offset(self, units: int) -> int:
        """doccano's offset as we count it."""
        return units - bisect.bisect_left(self._wide_in_units, units)


def _is_span(item: object) -> bool:
    if isinstance(item, dict):
        return any(key in item for key in ("start", "span", *_SPELLINGS))
    return isinstance(item, list) and len(item) > 1 and isinstance(item[0], int | float)


def _span_keys(record: Record) -> list[str]:
    """The keys that hold mentions. Label Studio's JSON-MIN names its key as the project does."""
    return [
        key
        for key, items in record.items()
        if isinstance(items, list) and items and _is_span(first := items[0])
        if key in SPAN_KEYS or (isinstance(first, dict) and "labels" in first)
    ]


def mention_records(items: Any, text: object = "", key: str | None = None) -> list[Any]:
    """Puts any tool's spans in the shape of our mentions. What is no span is left as it is.

    Args:
        text, key: The record's text, and the key under which the spans stood.
    """
    records, utf16 = [], None
    for item in items:
        is_triple = isinstance(item, list) and len(item) == 3
        if is_triple:
            item = dict(zip(("start", "end", "label"), item, strict=True))
        if not isinstance(item, dict) or ("start" in item and "type" in item):
            records.append(item)
            continue
        is_doccano = key in ("label", "labels") if is_triple else "start_offset" in item
        if "start" not in item:
            inner = item.pop("span") if isinstance(item.get("span"), dict) else {}
            item = {_SPELLINGS.get(name, name): value for name, value in (item | inner).items()}
        if is_doccano and isinstance(text, str):
            utf16 = utf16 or Utf16(text)
            for edge in ("start", "end"):
                item[edge] = utf16.offset(integer(item.get(edge), edge))
        if type(item.get("label")) is int:
            raise BadRecord(f"the label {item['label']} is a number. Export the labels' names.")
        if isinstance(item.get("labels"), list):  # Label Studio, which spells a line break out.
            if isinstance(item.get("text"), str):
                item["text"] = item["text"].replace("\\n", "\n")
            labels = item.pop("labels") or [""]
            records += [item | {"type": label} for label in labels]
        else:
            records.append(item)
    return records


def _objects(value: object) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _regions(annotation: Record) -> list[Record]:
    values = [(result, result.get("value")) for result in _objects(annotation.get("result"))]
    return [
        value | ({"confidence": result["score"]} if "score" in result else {})
        for result, value in values
        if isinstance(value, dict) and "labels" in value
    ]


def _label_studio_task(task: Record, source: Source) -> Record | None:
    """Takes a task's annotation or, from a file that is yet to be imported, its prediction."""
    record = {"id": task.get("id")} | task["data"]
    if not source.options.annotations:
        return record
    key = next((key for key in ("annotations", "completions") if key in task), "predictions")
    done = [item for item in _objects(task.get(key)) if not item.get("was_cancelled")]
    if key == "predictions":
        source.report.add("Label Studio tasks read with uncorrected predictions", bool(done))
    elif not done:
        source.pass_over(_UNTOUCHED)
        return None
    done = [item for item in done if item.get("ground_truth")] or done or [{}]
    readings = {
        frozenset(repr([r.get("start"), r.get("end"), r["labels"]]) for r in _regions(item))
        for item in done
    }
    if len(readings) > 1:
        raise BadRecord(
            f"the task has {len(done)} {key} that differ. Delete all but one, or mark one as"
            " ground truth."
        )
    record["entities"] = regions = _regions(done[0])
    others = len(_objects(done[0].get("result"))) - len(regions)
    source.report.add("relations, choices and other results of Label Studio not read", others)
    return record


def _tag_names(tags: list[Any], key: str, source: Source) -> list[str]:
    names = source.options.tag_names
    if tags and all(type(tag) is int for tag in tags):
        if not names:
            example = option("tag_names", "O,B-Disease,I-Disease")
            advice = f"Give their names in order, as in {example}."
            raise source.error(None, f'the tags in "{key}" are numbers. {advice}')
        if stray := [tag for tag in tags if not 0 <= tag < len(names)]:
            raise BadRecord(f"{option('tag_names')} has no name for the tag {stray[0]}.")
        tags = [names[tag] for tag in tags]
    if stray := [tag for tag in tags if not isinstance(tag, str) or not schemes.split_tag(tag)]:
        raise BadRecord(f"{stray[0]!r:.60} is not a tag such as O or B-Gene.")
    return tags


def _token_list(record: Record, words: list[str], key: str | None, source: Source) -> None:
    """Gives a record of tokens and their tags a text, a sentence and mentions."""
    text = record["text"] = record.get("text") or " ".join(words)
    spans, end = [], 0
    for word in words:
        if not isinstance(text, str) or (start := text.find(word, end)) < 0:
            raise BadRecord(f'the token {word!r:.60} is not in "text", in its turn.')
        spans.append([start, end := start + len(word)])
    if tokens := [span for span in spans if span[0] < span[1]]:
        record["sentences"] = [{"start": 0, "end": len(text), "tokens": tokens}]
    tags = record.pop(key) if key else None
    if tags is None or not source.options.annotations:
        return
    if len(tags) != len(words):
        raise BadRecord(f"there are {len(words)} tokens and {len(tags)} tags.")
    record["entities"] = [
        {"start": spans[first][0], "end": spans[last - 1][1], "type": kind}
        for first, last, kind in schemes.decode(_tag_names(tags, str(key), source))
    ]


def _tag_key(record: Record) -> str | None:
    """The key of a record's entity tags. They may stand beside POS and chunk tags."""
    keys = [
        key
        for key, tags in record.items()
        if isinstance(tags, list) and not (tags and isinstance(tags[0], list | dict))
        if _TAG_KEY.search(key) and not _OTHER_TAG_KEY.search(key)
    ]
    return "ner_tags" if "ner_tags" in keys else next(iter(keys), None)


def _read_tokens(record: Record, source: Source) -> None:
    name = "tokens" if "tokens" in record else "words"
    words, key = record[name], _tag_key(record)
    if "entities" in record or not isinstance(words, list) or set(map(type, words)) - {str}:
        return
    if "text" in record:  # The lists are then the user's own, unless they are tags to be read.
        tagged = key and (key == "ner_tags" or "O" in record[key] or source.options.tag_names)
        if not tagged or _span_keys(record) or not source.options.annotations:
            return
    elif source.options.annotations and key is None and (others := _span_keys(record)):
        raise BadRecord(f'"{others[0]}" may count tokens or characters, as there is no "text".')
    del record[name]
    _token_list(record, words, key, source)


def _looks_like_spans(value: object) -> bool:
    first = value[0] if isinstance(value, list) and value else None
    if isinstance(first, dict):
        return bool(first.keys() & {"label", "type"}) and any("start" in key for key in first)
    return isinstance(first, list) and list(map(type, first)) == [int, int, str]


def _take_spans(record: Record, source: Source) -> None:
    """Puts a record's mentions under "entities", and counts any spans that stay where they are."""
    keys, text = _span_keys(record), record.get("text")
    if "entities" in record:
        for key in set(keys) - {"entities"}:
            source.report.add(f'records whose "{key}" was not read, as they have "entities"')
        if isinstance(record["entities"], list):
            record["entities"] = mention_records(record["entities"], text)
    elif keys:
        if len(keys) > 1 and not all("labels" in record[key][0] for key in keys):
            raise BadRecord(f'both "{keys[0]}" and "{keys[1]}" hold spans. Rename one "entities".')
        found = [mention_records(record.pop(key), text, key) for key in keys]
        record["entities"] = [mention for mentions in found for mention in mentions]
    else:
        for key in (key for key, value in record.items() if _looks_like_spans(value)):
            source.report.add(f'records whose spans under "{key}" were not read')


@functools.lru_cache(maxsize=1)
def _is_json_min(head: str) -> bool:
    """Whether a file is Label Studio's flat export, which gives each annotation these keys."""
    return all(f'"{key}"' in head for key in ("annotation_id", "annotator", "lead_time"))


def as_ours(record: Any, source: Source) -> Record | None:
    """The record in our own shape, as far as it is a tool's; None if it is to be passed over."""
    if isinstance(record, list) and list(map(type, record)) == [str, dict]:  # As spaCy trains on.
        record = {"text": record[0]} | record[1]
    if not isinstance(record, dict):
        raise BadRecord(f'expected an object with "text", but found {record!r:.60}.')
    if "text" not in record and isinstance(record.get("data"), dict):
        if (record := _label_studio_task(record, source)) is None:
            return None
    elif "text" not in record and isinstance(record.get("data"), str):  # doccano before 1.6.
        record["text"] = record.pop("data")
    if isinstance(record.get(CARRIED), dict):
        record = record.pop(CARRIED) | record
    if "tokens" in record or "words" in record:
        _read_tokens(record, source)
    if not source.options.annotations:
        return record
    if record.get("answer") in ("reject", "ignore") and record.keys() & {"_input_hash", "spans"}:
        source.pass_over("Prodigy examples passed over, as they were rejected or ignored")
        return None
    if _is_json_min(source.head) and not record.get("annotation_id") and "entities" not in record:
        source.pass_over(_UNTOUCHED)
        return None
    _take_spans(record, source)
    return record
