"""Concept ids as corpora write them, and whether a predicted one is right."""

import re
from collections.abc import Callable, Iterable

Aliases = Callable[[str], Iterable[str]]

_SEPARATORS = re.compile(r"[|+,;]")
_NO_CONCEPT = frozenset({"", "-", "-1", "NIL", "NONE", "CUI-LESS"})
# Corpora and MEDIC write these prefixes or not as they please. Other prefixes tell ids apart.
_OPTIONAL_PREFIX = re.compile(r"^(?:MESH|MSH|OMIM|MIM|NCBIGENE|NCBITAXON):")


def canonical(concept_id: str) -> str:
    """Spells one id for comparison: `MeSH:d006527` is `D006527`, and `CVCL_0030` `CVCL:0030`."""
    return _OPTIONAL_PREFIX.sub("", concept_id.strip().upper()).replace("CVCL_", "CVCL:")


def split(concept_id: str | None) -> list[str]:
    """Returns the canonical ids in a field such as `D001943|OMIM:604370`, and none for `-1`."""
    parts = map(canonical, _SEPARATORS.split(concept_id or ""))
    return list(dict.fromkeys(part for part in parts if part not in _NO_CONCEPT))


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
    return all(ids & wanted for ids in named) and (not strict or wanted <= set().union(*named))
