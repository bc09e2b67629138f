"""Tells when a gene's name stands for something else: a tag, a regimen, a test or a supplier."""

import collections
import re
from collections.abc import Sequence

from gram_cnn.core.document import Mention

_REACH = 60  # Characters before a mention.
_TAG_OR_REGIMEN_AFTER = re.compile(
    r"[ -](?:(?:epitope|affinity|fusion|peptide)[ -])?tag(?:s|ged)?\b(?![ -]?(?:SNP|single))"
    r"|(?:-like|-based|-\d\d)? (?:regimen|(?:poly|immuno)?chemotherapy\b|protocol)"
)
_TAG_OR_REGIMEN_BEFORE = re.compile(
    r"(?:tagged with(?: an?)? |\b\d+ ?[x×] ?|(?:cycles|courses) of |\bR-|regimen \(?)$"
)
_TEST_AFTER = re.compile(
    r"[ -](?:tit(?:er|re)|test|screen|(?:sero)?(?:posi|nega)tiv|w\w+ (?:posi|nega))"
)
_TEST_BEFORE = re.compile(r"(?:(?:posi|nega)tive(?: for)?|tested for|tit(?:er|re)s? of) $")
_PURCHASE = re.compile(r"(?:(?:purchased|obtained|bought|were|was) from) $")
_REAGENT = re.compile(
    r"\b(?:kit|buffer|mix|reagent|beads|resin|column|medium|vector|enzymes?|antibod\w+|using"
    r"|digest\w+|treated|incubated|ligase|polymerase|nuclease|[DR]Nase|PNGase|phosphatase|cells)\b"
)
_AFTER_SUPPLIER = re.compile(r"[,;]? (?:#|[Cc]at\b|Inc\b|Ltd\b|Bio\w+|[A-Z]{0,2}-?\d{4})")
_TOWN = re.compile(r"(?:, [A-Z][\w. ]+){1,3}\)")


def names_of_other_things(text: str, mentions: Sequence[Mention], aliases: set[str]) -> set[str]:
    """Returns the names that are no genes in this text.

    A name keeps one meaning in a document, so a tag that is called a tag now and then is always one.

    Args:
        aliases: The names that are no gene's symbol, and that no corpus has used for a gene.
    """
    uses = collections.Counter(mention.text for mention in mentions)
    other_uses: collections.Counter[str] = collections.Counter()
    for mention in mentions:
        before = text[max(0, mention.start - _REACH) : mention.start]
        if (
            _TAG_OR_REGIMEN_AFTER.match(text, mention.end)
            or _TAG_OR_REGIMEN_BEFORE.search(before[-16:])
            or (mention.text in aliases and _is_test(before, text, mention))
            or (mention.text.isalpha() and _is_supplier(before, text, mention))
        ):
            other_uses[mention.text] += 1
    return {name for name, count in other_uses.items() if 8 * count >= uses[name]}


def _is_test(before: str, text: str, mention: Mention) -> bool:
    return bool(_TEST_BEFORE.search(before) or _TEST_AFTER.match(text, mention.end))


def _is_supplier(before: str, text: str, mention: Mention) -> bool:
    if not mention.text.isupper():
        return False
    if not before.endswith("("):
        return bool(_PURCHASE.search(before[-16:]))
    if _AFTER_SUPPLIER.match(text, mention.end):
        return True
    ends_bracket = text.startswith(")", mention.end) or _TOWN.match(text, mention.end)
    return bool(ends_bracket and _REAGENT.search(before))
