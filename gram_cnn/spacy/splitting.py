"""Splits spaCy's tokens where a mention begins or ends inside one, as in `ABC1-deficient`."""

import collections
import itertools
from typing import Any

from spacy.tokens import Doc

_INHERITED = ("TAG", "POS", "MORPH", "ENT_TYPE", "ENT_KB_ID", "ENT_ID")
_NOT_A_START = 2**64 - 1  # -1, as spaCy stores it.


def _annotations(token: Any, parts: list[str]) -> dict[str, list[Any]]:
    """Those of a token's parts. spaCy would leave them the annotations of the tokens after it."""
    own = (token.tag, token.pos, token.morph.key, token.ent_type, token.ent_kb_id, token.ent_id)
    values = {name: [value] * len(parts) for name, value in zip(_INHERITED, own, strict=True)}
    added = len(parts) - 1
    values["LEMMA"] = [token.doc.vocab.strings.add(part) for part in parts]
    values["DEP"] = [token.dep, *["dep"] * added]
    values["SENT_START"] = [1 if token.is_sent_start else _NOT_A_START, *[_NOT_A_START] * added]
    return values


def split_tokens(doc: Doc, edges: set[int]) -> None:
    """Makes each of these character offsets the edge of a token."""
    cuts = collections.defaultdict[int, list[int]](list)
    for edge in sorted(edges):
        near = doc.char_span(edge, edge + 1, alignment_mode="expand")
        if near and near.start_char < edge < near[0].idx + len(near[0]):
            cuts[near.start].append(edge - near.start_char)
    if not cuts:
        return
    # Splitting moves the tokens from under the spans that other components have left.
    groups = {
        name: [(s.start_char, s.end_char, s.label, s.kb_id, s.id) for s in group]
        for name, group in doc.spans.items()
    }
    annotated = list(filter(doc.has_annotation, (*_INHERITED, "LEMMA", "DEP", "SENT_START")))
    with doc.retokenize() as retokenizer:
        for number, offsets in cuts.items():
            token = doc[number]
            parts = [token.text[a:b] for a, b in itertools.pairwise([0, *offsets, len(token)])]
            first_head = (token, 0) if token.head == token else token.head
            heads = [first_head, *[(token, 0)] * len(offsets)]
            values = _annotations(token, parts)
            retokenizer.split(token, parts, heads, {name: values[name] for name in annotated})
    for name, rows in groups.items():
        for number, (start, end, label, kb_id, id) in enumerate(rows):
            doc.spans[name][number] = doc.char_span(start, end, label, kb_id, span_id=id)
