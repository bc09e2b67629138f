"""Chooses among the concepts of one index, with the help of the mention's document."""

import functools
import math
import operator
import re
from collections.abc import Iterable
from typing import NamedTuple

from gram_cnn.core.document import Document, Mention
from gram_cnn.linking import organisms
from gram_cnn.linking.abbreviations import could_stand_for
from gram_cnn.linking.evidence import Evidence
from gram_cnn.linking.expansion import appositions, expand
from gram_cnn.linking.index import Index
from gram_cnn.linking.names import plain
from gram_cnn.linking.odds import NAMED, odds, weights
from gram_cnn.linking.organisms import Cues
from gram_cnn.linking.usage import Usage

Odds = tuple[float, ...]  # One for each species.

_LONGEST_MENTION = 500  # Characters.
_SUREST = 0.999
# A link is clear if it is this probable, and no rival ties with it. The user who chose a
# vocabulary expects the mentions to be in it, the more so with a corpus that uses it.
_LEAST_STANDARD, _LEAST_OWN, _LEAST_WITH_CORPUS = 0.5, 0.35, 0.2
_LEAD = 1.1  # Over the odds of the next candidate.
# Papers on patients and mice mean both, and most readers want the human gene.
_LEAST_FOR_HUMAN = 1 / 3
# Peptides whose names come in too many forms to list.
_PEPTIDE = re.compile(
    r"(?:a.?beta|amyloid.b(?:eta)?|beta.amyloid|ang(?:iotensin)?.?(?:i+|iv|\(?1-\d))"
    r"(?:[\d ()x/-]|peptides?|proteins?|oligomers?)*",
    re.IGNORECASE,
)
_LONGEST_GUESS = 8  # Characters.
_MOST_TO_GUESS_AMONG = 500  # Distinct mentions.
_RIGHT_GUESSES = 0.85  # The share of guessed short forms that are right in the training sets.
_NEGLIGIBLE = 1e-3  # A candidate's probability.


class Link(NamedTuple):
    """A concept for a mention.

    Attributes:
        score: The probability that it is right.
        clear: Whether it is likely enough to be given when the user has set no threshold.
        exact: Whether the mention is one of the concept's names.
        alone: Whether no other concept has that name.
    """

    id: str
    name: str
    score: float
    clear: bool
    exact: bool
    alone: bool


class _Options(NamedTuple):
    """The candidates for a mention, as links whose scores are odds."""

    links: list[Link]
    total: float
    best: Link | None  # With its probability, as it is without the document.


_NONE = _Options([], 1.0, None)
_FAMILY = _Options([], 1.0, None)  # Not even the document can give it a concept.


def model_for(kind: str | None, *, standard: bool) -> str:
    """Names the weights for a kind of mention."""
    if standard:
        return str(kind)
    return {"disease": "own", None: "own", "chemical": "own chemical"}.get(kind, "own symbol")


class Matcher:
    """Links mentions to the concepts of one index.

    Attributes:
        kind: That of its concepts, if it is known.
        standard: Whether the index is one of the standard vocabularies.
    """

    def __init__(self, index: Index, usage: Usage, kind: str | None, *, standard: bool) -> None:
        self.index, self.kind, self.standard = index, kind, standard
        own_least = _LEAST_WITH_CORPUS if usage.counts else _LEAST_OWN
        self._least = _LEAST_STANDARD if standard else own_least
        self._evidence = Evidence(index, usage)
        self._options = functools.lru_cache(maxsize=1 << 16)(self._find_options)

    def link(
        self, document: Document, mentions: list[Mention], longs: dict[str, str], kind: str | None
    ) -> list[Link | None]:
        """Returns the most probable link for each of a document's mentions of one kind.

        Args:
            longs: The long forms of the document's abbreviations.
        """
        kind = self.kind or kind
        choices = {}
        namers: dict[str, str] = {}  # The one name that points to each concept, or "" for several.
        for text in dict.fromkeys([mention.text for mention in mentions]):
            expanded = expand(text, longs) if longs else text
            options = self._options(text, expanded, kind)
            choices[text] = options, (name := expanded.lower())
            if options.best and options.best.score > 0.5:
                namers[options.best.id] = name if namers.get(options.best.id, name) == name else ""
        boost = math.exp(weights(model_for(kind, standard=self.standard))[NAMED])
        links = {}
        for text, ((candidates, total, best), name) in choices.items():
            for candidate in candidates:
                if namers.get(candidate.id, name) != name:
                    raised = [
                        link.score * (boost if namers.get(link.id, name) != name else 1)
                        for link in candidates
                    ]
                    total += sum(raised) - sum([link.score for link in candidates])
                    best = self._best(candidates, raised, total)
                    break
            links[text] = best
        unknown = [
            text
            for text, link in links.items()
            if not (link and link.clear) and choices[text][0] is not _FAMILY
        ]
        if 0 < len(unknown) < len(links):
            if kind in ("chemical", "gene"):
                _guess_other_names(links, appositions(document.text, mentions), set(unknown))
            if kind in ("disease", "chemical", None) and len(links) < _MOST_TO_GUESS_AMONG:
                _guess_short_forms(links, [text for text in unknown if text not in longs])
        return [links[mention.text] for mention in mentions]

    def _find_options(self, written: str, expanded: str, kind: str | None) -> _Options:
        too_long = max(len(written), len(expanded)) > _LONGEST_MENTION
        found = {} if too_long else self._evidence.gather(written, expanded, kind)
        if not found:
            return _FAMILY if found is None else _NONE
        model = model_for(kind, standard=self.standard)
        alone = sum([candidate.exact for candidate in found.values()]) == 1
        links = [
            Link(target, c.name, odds(model, c.features), False, c.exact, alone and c.exact)
            for target, c in found.items()
        ]
        each = [link.score for link in links]
        total = 1 + sum(each)
        kept = [link for link in links if link.score > _NEGLIGIBLE * total]
        return _Options(kept, total, self._best(links, each, total))

    def _best(self, links: list[Link], each: list[float], total: float) -> Link:
        """Returns the likeliest link, given each one's odds and the total, with 1 for none."""
        first, second = sorted([*each, 0.0], reverse=True)[:2]
        link = links[each.index(first)]
        score = min(round(first / total, 3), _SUREST)
        clear = (score >= self._least and first > _LEAD * second) or (
            link.alone and not self.standard
        )
        return Link(link.id, link.name, score, clear, link.exact, link.alone)


def _borrow(links: dict[str, Link | None], text: str, other: Link | None) -> None:
    """Gives a mention without a clear link that of another, with a lower score."""
    own = links[text]
    if other and other.clear and not (own and own.clear):
        score = round(_RIGHT_GUESSES * other.score, 3)
        if score >= _LEAST_STANDARD:
            links[text] = Link(other.id, other.name, score, True, False, False)


def _guess_other_names(
    links: dict[str, Link | None], pairs: Iterable[tuple[str, str]], unknown: set[str]
) -> None:
    """Links an unknown name as the one beside it: "everolimus (RAD001)".

    A plural is a class, of which the other is an example. So may be a name that several have.
    """
    for text, other in pairs:
        own = links[text]
        if text in unknown and not text.endswith("s") and not (own and own.exact):
            _borrow(links, text, links[other])


def _guess_short_forms(links: dict[str, Link | None], unknown: list[str]) -> None:
    """Links an unknown, undefined short form as the one mention whose letters can spell it.

    This does not suit symbols: IL-1 does not stand for IL-10.
    """
    for short in unknown:
        if len(short) <= _LONGEST_GUESS and not short.islower():
            fitting = {
                other.id: other
                for long, other in links.items()
                if other and other.clear and could_stand_for(short, long)
            }
            if len(fitting) == 1:
                _borrow(links, short, *fitting.values())


class GeneMatcher(Matcher):
    """Links to the standard genes: first the gene, and then the species whose gene it is."""

    def __init__(self, index: Index, usage: Usage) -> None:
        super().__init__(index, usage, "gene", standard=True)
        self._forms = functools.lru_cache(maxsize=1 << 15)(self._find_forms)

    def link(
        self, document: Document, mentions: list[Mention], longs: dict[str, str], kind: str | None
    ) -> list[Link | None]:
        links = super().link(document, mentions, longs, kind)
        if not any(links):
            return links
        setting = _species_odds(tuple(organisms.in_document(document).items()))
        placed: dict[tuple[str, tuple[str, ...]], Link | None] = {}
        for place, (mention, link) in enumerate(zip(mentions, links, strict=True)):
            if link:
                key = mention.text, organisms.beside(document.text, mention)
                if key not in placed:
                    placed[key] = self._place(link, setting, *key)
                links[place] = placed[key]
        return links

    def _find_options(self, written: str, expanded: str, kind: str | None) -> _Options:
        if any(_PEPTIDE.fullmatch(plain(name)) for name in {written, expanded}):
            return _FAMILY
        return super()._find_options(written, expanded, kind)

    def _place(self, link: Link, setting: Odds, text: str, beside: Cues) -> Link | None:
        forms, cues = self._forms(link.id, text)
        species, chance = _species(setting, cues + beside, "human" in forms)
        if species not in forms:
            return None
        return Link(*forms[species], round(link.score * chance, 3), *link[3:])

    def _find_forms(self, target: str, text: str) -> tuple[dict[str, tuple[str, str]], Cues]:
        """Returns the ids and symbols in each species, and what the mention's spelling shows."""
        forms, *others = map(self.index.forms, target.split("|"))
        for more in others:
            forms = {
                species: (f"{ids}|{more[species][0]}", f"{symbols}|{more[species][1]}")
                for species, (ids, symbols) in forms.items()
                if species in more
            }
        return forms, organisms.in_name(text, forms)


@functools.lru_cache(maxsize=1 << 12)
def _species_odds(features: tuple[tuple[str, float], ...]) -> Odds:
    return tuple(odds(f"gene of {species}", dict(features)) for species in organisms.SPECIES)


@functools.lru_cache(maxsize=1 << 14)
def _species(setting: Odds, cues: Cues, in_humans: bool) -> tuple[str, float]:
    """Chooses a species, from the document's odds and a mention's cues, with its probability."""
    more = _species_odds(tuple(dict.fromkeys(cues, 1.0).items()))
    each = dict(zip(organisms.SPECIES, map(operator.mul, setting, more), strict=True))
    total = sum(each.values())
    if in_humans and each["human"] >= _LEAST_FOR_HUMAN * total > each["other"]:
        return "human", each["human"] / total
    species = max(each, key=each.__getitem__)
    return species, each[species] / total
