"""Finds where sentences begin, by rule or with NLTK's Punkt, and gives NLTK's POS tags."""

import functools
import re
from collections.abc import Callable, Iterable
from typing import Any

from gram_cnn.core.errors import GramCnnError
from gram_cnn.text.layout import line_starts

_ABBREVIATIONS = [
    *("al", "approx", "ca", "cf", "Dr", "e.g", "Eq", "Fig", "fig", "Figs", "i.e", "i.m", "i.p"),
    *("i.v", "No", "no", "p.o", "Ref", "ref", "s.c", "sp", "spp", "St", "viz", "vs"),
]


def _stops(abbreviations: Iterable[str], condition: str) -> re.Pattern[str]:
    """Matches a stop that ends no abbreviation, and the space after it."""
    others = "".join(rf"(?<!\b{word}\.)" for word in abbreviations)
    lone = r"(?:(?<=\b[A-Z]\.)())?"  # The one group tells that a lone capital came before.
    return re.compile(rf"""[.?!]{others}{lone}[)\]"'’”]{{0,3}}\s++(?!{condition}[.,;)\]])""")


_ESCAPED = list(map(re.escape, _ABBREVIATIONS))
_STOP = _stops(_ESCAPED, r"[a-zα-ω]++\b|")  # Not before a plain lower-case word.
# Where all is in one case, a lone letter is taken for an initial.
_CASELESS_STOP = _stops([*(f"(?i:{word})" for word in _ESCAPED), r"[^\W\d]"], "")
# A genus before a serovar or in a title, as in `with S. Typhi`; not `hepatitis B. Patients`.
_INITIAL = re.compile(
    r"(?:(?:^|[(\[/]|[.:;]\s+|[a-z]{2},\s+|\b(?i:of|with|by|in|to|for|from|the|against|that|than)"
    r"\s+|\w\w\s+(?i:and|or)\s+|\b[A-Z]{3,}\s+(?=..\s+[A-Z]{4}))[A-Z]|\bS)\.\s+[A-Z][A-Za-z]{3}\Z"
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


def _after_initial(text: str, stop: re.Match[str]) -> bool:
    return bool(_INITIAL.search(text, max(stop.start() - 16, 0), stop.end() + 4))


def sentence_starts(text: str, splitter: str = "rules", layout: bool = True) -> list[int]:
    """Returns offsets at which a new sentence begins, in no order. A blank line begins one."""
    if splitter == "nltk":
        starts = [start for start, _ in _punkt().span_tokenize(text)]
    elif layout and (text.islower() or text.isupper()):
        starts = [stop.end() for stop in _CASELESS_STOP.finditer(text)]
    else:
        stops = _STOP.finditer(text)
        starts = [
            stop.end()
            for stop in stops
            if not (stop.lastindex and layout and _after_initial(text, stop))
        ]
    if "\n" in text:
        starts += line_starts(text) if layout else (gap.end() for gap in _BLANK_LINE.finditer(text))
    return starts


def pos_tags(words: list[str]) -> list[str]:
    """Returns the Penn Treebank tag of each word of a sentence."""
    return [tag for _, tag in _perceptron().tag([word or "-" for word in words])]
