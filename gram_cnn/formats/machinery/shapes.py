"""The metadata that a format keeps for the way back, under its own name, and its shape.

JSON lets anyone fill it, so readers check it, and writers can trust it.
"""

from typing import Any

from gram_cnn.formats.machinery.source import BadRecord

# A list stands for any number of its one item, and a dict for an object. Each key may be missing,
# unless it ends in "!". The key "*" stands for all keys, and the shape None for none at all.
_ANCHORS = {"*": [int]}
_HOLDER = {
    "infons": dict,
    "annotations": [{"id": str, "infons": dict, "locations": [dict]}],
    "relations": [{"infons": dict, "nodes": [dict]}],
}
_SHAPES = {
    "pubtator": {"relations": [[str]], "columns": [str]},
    "conll": {"marker": str},
    "brat": {"id": str, "relations": [str], "anchors": _ANCHORS},
    "bioc": _HOLDER
    | dict.fromkeys(["id", "concept_key", "type_key"], str)
    | dict.fromkeys(["offset", "text", "passages"])
    | {
        "anchors": _ANCHORS,
        "collection": {"infons": dict},
        "sentences": [_HOLDER | {"offset!": int, "length!": int, "text": None}],
    },
}


def _fits(value: Any, shape: Any) -> bool:
    if isinstance(shape, list):
        return isinstance(value, list) and all(_fits(item, shape[0]) for item in value)
    if not isinstance(shape, dict):
        return shape is not None and isinstance(value, shape)
    if not isinstance(value, dict):
        return False
    if "*" in shape:
        return all(_fits(item, shape["*"]) for item in value.values())
    if any(key.endswith("!") and key[:-1] not in value for key in shape):
        return False
    given = ((key.rstrip("!"), inner) for key, inner in shape.items())
    return all(_fits(value[key], inner) for key, inner in given if key in value)


def checked(metadata: dict[str, Any] | None) -> dict[str, Any] | None:
    """Returns the metadata, or raises BadRecord if a format's part of it has the wrong shape."""
    for name in _SHAPES.keys() & metadata.keys() if metadata else ():
        if not _fits(own(metadata, name), _SHAPES[name]):
            raise BadRecord(f'what it holds as "{name}" is not in the shape of that format.')
    return metadata


def own(metadata: dict[str, Any] | None, name: str) -> dict[str, Any]:
    """A format's part of the metadata. Anything but an object under its name is the user's."""
    value = metadata.get(name) if metadata else None
    return value if isinstance(value, dict) else {}
