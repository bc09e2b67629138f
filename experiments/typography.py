"""A document as a journal would print it."""

import dataclasses
import itertools
import re

from gram_cnn import Document, Mention
from gram_cnn.core.document import Passage, Sentence

_GREEK = {"alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ", "kappa": "κ", "epsilon": "ε"}
_PRINTED = _GREEK | {"fi": "ﬁ", "fl": "ﬂ", "-": "\u2011", "'": "’", '"': "”", " ": "\u00a0"}
_CHANGED = re.compile(rf"(?<![a-z])(?:{'|'.join(_GREEK)})(?![a-z])|f[il]|[-'\" ]")
_LINE = 70


def printed(document: Document) -> Document:
    """Puts in Greek letters, ligatures, curly quotes, non-breaking marks and hard line ends."""
    pieces, wrapped = list(document.text), 0  # What stands for each character of the original.
    for match in _CHANGED.finditer(document.text):
        pieces[match.start() : match.end()] = [_PRINTED[match[0]], *[""] * (len(match[0]) - 1)]
        if match[0] == " " and match.start() > wrapped + _LINE:
            pieces[match.start()], wrapped = "\r\n", match.start()
    text, moved = "".join(pieces), [0, *itertools.accumulate(map(len, pieces))]
    spans = [(moved[m.start], moved[m.end], m.type) for m in document.entities]
    return dataclasses.replace(
        document,
        text=text,
        entities=[Mention(start, end, text[start:end], kind) for start, end, kind in spans],
        passages=[Passage(moved[part.start], moved[part.end]) for part in document.passages],
        sentences=[Sentence(moved[part.start], moved[part.end]) for part in document.sentences],
    )
