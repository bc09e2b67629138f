"""Tells when a gene's name stands for something else: a tag, a regimen, a test or a supplier."""

import collections
import re
from collections.abc import Sequence

from gram_cnn.core.document import Mention
from gram_cnn.linking.genes.choice import Choice

_REACH = 24  # Characters on each side of a mention, which is written as @ in the patterns.
_TAG_OR_REGIMEN = re.compile(
    r"@[ -](?:(?:epitope|affinity|fusion|peptide)[ -])?tag(?:s|ged)?\b(?![ -]?(?:SNP|single))"
    r"|(?:tagged with(?: an?)? |\b\d+ ?[x×] ?|(?:cycles|courses) of |\bR-|regimen \(?)@"
    r"|@(?:-like|-based|-\d\d)? (?:regimen|(?:poly|immuno)?chemotherapy\b|protocol)"
)
_TEST = re.compile(
    r"(?:(?:posi|nega)tive(?: for)?|tested for|tit(?:er|re)s? of) @"
    r"|@[ -](?:tit(?:er|re)|test|screen|(?:was |were |sero)?(?:posi|nega)tiv)"
)
_SUPPLIER = re.compile(
    r"(?:purchased|bought|were|was) from @|@,? (?:Inc|Ltd|Bio[a-z]+s)\b|\(@(?:, [A-Z][a-z ]+){2}"
)
_LONE_SUPPLIER = re.compile(r"(?<!gene )(?<!protein )\(@(?:\)|[,;]? (?:#|[Cc]at\b|[A-Z]?\d{4}))")
_ONE_IN = 8  # A name keeps one meaning in a document, and this share of its uses settles which.


def names_of_other_things(
    text: str, mentions: Sequence[Mention], choices: Sequence[Choice]
) -> set[str]:
    """Returns the names that are no genes in this text."""
    uses = collections.Counter(mention.text for mention in mentions)
    uses_of_gene = collections.Counter(choice.link.id for choice in choices if choice.link)
    other_uses: collections.Counter[str] = collections.Counter()
    for mention, choice in zip(mentions, choices, strict=True):
        if choice.link is None:
            continue
        before = text[max(0, mention.start - _REACH) : mention.start]
        words = f"{before}@{text[mention.end : mention.end + _REACH]}"
        is_acronym = mention.text.isalpha() and mention.text.isupper()
        is_lone = uses_of_gene[choice.link.id] == uses[mention.text] and not choice.is_famous
        if (
            _TAG_OR_REGIMEN.search(words)
            or (choice.is_alias and _TEST.search(words))
            or (is_acronym and _SUPPLIER.search(words))
            or (is_acronym and is_lone and _LONE_SUPPLIER.search(words))
        ):
            other_uses[mention.text] += 1
    return {name for name, count in other_uses.items() if _ONE_IN * count >= uses[name]}
