"""Finds where sentences begin, by rule or with NLTK's Punkt, and gives NLTK's POS tags."""

import functools
import re
from collections.abc import Callable
from typing import Any

from gram_cnn.core.errors import GramCnnError
from gram_cnn.text import stops
from gram_cnn.text.layout import line_starts

_BLANK_LINE = re.compile(r"\n[^\S\n]*+\n")


def _from_nltk(load: Callable[[], Any]) -> Any:
    try:
        return load()
    except LookupError:
        raise GramCnnError(
            "This model needs NLTK's data. Run `python -m nltk.downloader punkt_tab "
            "averaged_perceptron_tagger_eng`, or set NLTK_DATA to a folder that has them."
        ) from None


@functools.cache
def _punkt() -> Any:
    from nltk.tokenize import PunktTokenizer

    punkt = _from_nltk(PunktTokenizer)
    punkt._params.abbrev_types.update(word.lower() for word in stops.ABBREVIATIONS)
    return punkt


@functools.cache
def _perceptron() -> Any:
    from nltk.tag import PerceptronTagger

    return _from_nltk(PerceptronTagger)


def sentence_starts(text: str, splitter: str = "rules", layout: bool = True) -> list[int]:
    """Returns offsets at which a new sentence begins, in no order. A blank line begins one."""
    if splitter == "nltk":
        starts = [start for start, _ in _punkt().span_tokenize(text)]
    else:
        one_case = text.islower() or text.isupper()
        starts = list(stops.sentence_starts(text, stops.rules(layout, one_case)))
    if "\n" in text:
        starts += line_starts(text) if layout else (gap.end() for gap in _BLANK_LINE.finditer(text))
    return starts


def pos_tags(words: list[str]) -> list[str]:
    """Returns the Penn Treebank tag of each word of a sentence."""
    return [tag for _, tag in _perceptron().tag([word or "-" for word in words])]
