"""Finds where sentences begin, by rule or with NLTK's Punkt, and gives NLTK's POS tags."""

import functools
import re
from collections.abc import Callable
from typing import Any

from gram_cnn.errors import GramCnnError

_ABBREVIATIONS = [
    "al",
    "approx",
    "ca",
    "cf",
    "Dr",
    "e.g",
    "Eq",
    "Fig",
    "fig",
    "Figs",
    "i.e",
    "i.m",
    "i.p",
    "i.v",
    "No",
    "no",
    "p.o",
    "Ref",
    "ref",
    "s.c",
    "sp",
    "spp",
    "St",
    "viz",
    "vs",
]

# A stop that ends no abbreviation, before anything but a plain lower-case word.
_STOP = re.compile(
    "[.?!]"
    + "".join(rf"(?<!\b{re.escape(word)}\.)" for word in _ABBREVIATIONS)
    + r"""[)\]"'’”]{0,3}\s++(?![a-zα-ω]++\b|[.,;)\]])"""
)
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
    punkt._params.abbrev_types.update(word.lower() for word in _ABBREVIATIONS)
    return punkt


@functools.cache
def _perceptron() -> Any:
    from nltk.tag import PerceptronTagger

    return _from_nltk(PerceptronTagger)


def sentence_starts(text: str, splitter: str) -> list[int]:
    """Returns offsets at which a new sentence begins, in no order. A blank line begins one."""
    if splitter == "nltk":
        starts = [start for start, _ in _punkt().span_tokenize(text)]
    else:
        starts = [stop.end() for stop in _STOP.finditer(text)]
    return starts + [blank.end() for blank in _BLANK_LINE.finditer(text)]


def pos_tags(words: list[str]) -> list[str]:
    """Returns the Penn Treebank tag of each word of a sentence."""
    return [tag for _, tag in _perceptron().tag([word or "-" for word in words])]
