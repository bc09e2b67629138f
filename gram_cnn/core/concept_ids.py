"""Concept ids as corpora write them, and whether a predicted one is right."""

import re
from collections.abc import Callable, Iterable

from gram_cnn.core import hgvs

Aliases = Callable[[str], Iterable[str]]

# The id of a variant may hold separators itself: `HGVS:CFTR:c.621+1G>T`, or tmVar's
# `p|SUB|V|600|E`. It ends only at a separator after which another id plainly begins.
_NEXT_ID = r"[+,;|]\s*(?:[A-Z]+#?:|RS\d)|[+,;]\s*[A-Z]?\|[A-Z]{2}"
_ID = re.compile(
    rf"\s*HGVS:(?:(?!{_NEXT_ID})[^|])+"
    rf"|(?<![\w|])\s*(?:TMVAR:)?[A-Z]?\|[A-Z]{{2,6}}\d*\|(?:(?!{_NEXT_ID}).)*"
    r"|[^|+,;]+",
    re.IGNORECASE,
)
_NO_CONCEPT = frozenset({"", "-", "-1", "NIL", "NONE", "CUI-LESS"})
# Corpora and MEDIC write these prefixes or not as they please. Other prefixes tell ids apart.
_OPTIONAL_PREFIX = re.compile(r"^(?:MESH|MSH|OMIM|MIM|NCBIGENE|NCBITAXON):")


def canonical(concept_id: str) -> str:
    """Spells one id for comparison: `MeSH:d006527` is `D006527`, and `CVCL_0030` `CVCL:0030`."""
    if concept_id.lstrip().startswith("HGVS:"):
        return concept_id.strip()  # Letter case tells the mouse's Kras from the human KRAS.
    return _OPTIONAL_PREFIX.sub("", concept_id.strip().upper()).replace("CVCL_", "CVCL:")


def parts(field: str | None) -> list[str]:
    """Returns the ids in a field as they are written, without those that mean no concept."""
    return [part.strip() for part in _ID.findall(field or "") if canonical(part) not in _NO_CONCEPT]


def split(concept_id: str | None) -> list[str]:
    """Returns the canonical ids in a field such as `D001943|OMIM:604370`, and none for `-1`."""
    return list(dict.fromkeys(map(canonical, parts(concept_id))))


def matches(
    predicted: str | None, gold: str | None, aliases: Aliases | None = None, *, strict: bool = False
) -> bool:
    """Says whether a predicted id is right. Where gold has no concept, only none is right.

    Args:
        aliases: Gives all the canonical ids of the concept that a canonical id names, such as
            `Linker.aliases`.
        strict: Whether the prediction must name every concept of a composite gold id. If not,
            every concept that it names must be in gold, and one is enough.
    """
    wanted = set(split(gold))
    named = [{part, *(aliases(part) if aliases else ())} for part in split(predicted)]
    if not wanted or not named:
        return not wanted and not named
    for ids in named:
        ids.update([tmvar for tmvar in wanted for own in ids if hgvs.equals_tmvar(own, tmvar)])
    return all(ids & wanted for ids in named) and (not strict or wanted <= set().union(*named))
