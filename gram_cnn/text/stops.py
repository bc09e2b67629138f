"""Which full stops, question marks and exclamation marks end a sentence.

An exported model applies the same rules with RE2, so their patterns never look ahead or behind.
"""

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

ABBREVIATIONS = [
    *("al", "approx", "ca", "cf", "Dr", "e.g", "Eq", "Fig", "fig", "Figs", "i.e", "i.m", "i.p"),
    *("i.v", "No", "no", "p.o", "Ref", "ref", "s.c", "sp", "spp", "St", "viz", "vs"),
]
CONTEXT = 16  # Characters before a stop that a rule can see.
MARKS = ".?!"
_CLOSED = rf"""[{MARKS}][)\]"'’”]{{0,3}}"""
STOP = _CLOSED + ";?"  # Some databases join an abstract's sections with a semicolon.

_ABBREVIATION = rf"\b(?:{'|'.join(map(re.escape, ABBREVIATIONS))})"
_SHORTENED = rf"{_ABBREVIATION}|\.[A-Za-z]|\b(?:Co|Corp|Inc|Ltd|etc|min|wt)"
_PROSE = r"[A-Z][a-z]* [a-z]"
# Species and serovars that are often written with a capital.
_EPITHET = (
    r"(?i:(?:para)?typhi|enteritidis|choleraesuis|infantis|gallinarum|pullorum|newport|heidelberg"
    r"|dublin|kentucky|agona|virchow|hadar|derby|montevideo|senftenberg|aureus|coli\b|pylori"
    r"|difficile|elegans|albicans|cerevisiae|pneumoniae|aeruginosa|falciparum)"
)
# Words that are neither a species nor, as a rule, a surname.
_ENGLISH = (
    r"(?i:th(?:is|ese|ose|ere\w*|ey|eir|en|us|ree)|wh(?:en|ile|ether|ereas)|with\w*|after|among"
    r"|although|however|moreover|furthermore|both|each|most|none|some|such|here|data|cells?"
    r"|results|methods|patients|\w+(?:ed|ing|ly|[st]ions?|ments?|ity|emia))\b"
)
_BEFORE_NAME = (
    r"(?:^|[\n(\[]|\.\s*|[:;]\s+|[a-z]{2},\s+|\w\w\s+(?i:and|or)\s+"
    r"|\b(?i:of|with|by|in|to|for|from|the|against|that|than)\s+)"
)
# Words that a letter follows as part of a name. Most drugs and proteins of that form end in -in.
_LETTERED = (
    r"(?i:\w{3}[^ah]in|hepatitis|influenza|group|type|class|grade|stage|phase|factor|substance"
    r"|cytochrome|kinase|degrees)\s+"
)


class Rule(NamedTuple):
    """Whether a stop ends a sentence, if both patterns match.

    Attributes:
        before: Matches up to the stop.
        onward: Matches from the stop on.
    """

    before: str
    onward: str
    ends: bool


_ALWAYS = [
    Rule("", rf"{STOP}\s+[.,;)\]]", False),
    Rule("", rf"{_CLOSED};\s*{_PROSE}", True),  # 5 mg i.v.; The dose
    Rule(_SHORTENED, rf"{_CLOSED};", False),  # 5 mg i.v.; n = 8
    Rule("", rf"{_CLOSED};", True),  # symptoms.; 80 subjects
]
_MIXED_CASE = [
    Rule(_ABBREVIATION, r"\.", False),
    Rule("", rf"{STOP}\s+[a-zα-ω]+\b", False),  # But mRNA or p53 may open a sentence.
    Rule(r"[a-z]{3}|[)%]", rf"\.(?:{_PROSE}|[A-Z]{{6,}}:)", True),  # symptoms.METHODS:
]
_INITIALS = [
    Rule(r"\b[A-Z]", rf"\.\s+{_EPITHET}", False),  # invasive S. Typhimurium
    Rule(r"\b[A-Z]", rf"\.\s+{_ENGLISH}", True),  # from G1 to S. This point
    Rule(rf"{_BEFORE_NAME}[A-Z]", r"\.\s+[A-Z][A-Za-z]{3}", False),  # with M. Bovis
    Rule(rf"{_LETTERED}[A-Z]", r"\.\s", True),  # PROTEIN S. THROMBOSIS
    Rule(r"\b[A-Z]{3,}\s+[A-Z]", r"\.\s+[A-Z]{4}", False),  # RESISTANT M. BOVIS
]
_ONE_CASE = [
    Rule(f"(?i:{_ABBREVIATION})", r"\.", False),
    Rule(rf"{_LETTERED}[A-Za-z]|°[Cc]", r"\.\s", True),  # protein s. thrombosis
    Rule(r"\b[A-Za-z]", r"\.", False),  # resistant m. bovis
]
_OTHERWISE = Rule("", rf"{STOP}\s", True)


@functools.cache
def rules(layout: bool, one_case: bool) -> tuple[Rule, ...]:
    """Returns the rules in order. The first that matches decides, and with none a sentence goes on.

    Args:
        layout: The model's setting, which allows for initials and for text of one case.
        one_case: Whether the text is all in capitals or has none.
    """
    if not layout:
        return (*_ALWAYS, *_MIXED_CASE, _OTHERWISE)
    if one_case:
        return (*_ALWAYS, *_ONE_CASE, _OTHERWISE)
    return (*_ALWAYS, *_MIXED_CASE, *_INITIALS, _OTHERWISE)


@functools.cache
def _compiled(rules: tuple[Rule, ...]) -> list[tuple[re.Pattern[str], re.Pattern[str], bool]]:
    return [
        (re.compile(rf"(?:{before})\Z"), re.compile(onward), ends) for before, onward, ends in rules
    ]


# For speed, the commonest cases skip the rules: a stop as in "0.5" or "e.g.,", and one between
# a capital and a number, a bracket or a word that is no abbreviation.
_NOT_INSIDE = r"(?!(?<=\.)[\da-z,])"
_PLAIN = r"(?<=[a-z]{4}\. |...[\d)\]]\. )(?<!approx\. )(?=[A-Z])"
_CANDIDATE = re.compile(rf"{STOP}{_NOT_INSIDE}\s*+(?P<plain>{_PLAIN})?")


def sentence_starts(text: str, rules: tuple[Rule, ...]) -> Iterator[int]:
    """Yields the offset that follows each sentence's stop and the space after it."""
    compiled = _compiled(rules)
    for stop in _CANDIDATE.finditer(text):
        if stop.lastgroup or _ends_sentence(text, stop.start(), compiled):
            yield stop.end()


def _ends_sentence(
    text: str, stop: int, rules: list[tuple[re.Pattern[str], re.Pattern[str], bool]]
) -> bool:
    for before, onward, ends in rules:
        if onward.match(text, stop) and before.search(text, max(stop - CONTEXT, 0), stop):
            return ends
    return False
