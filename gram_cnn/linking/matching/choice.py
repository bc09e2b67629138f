"""Step three: chooses among a mention's candidates, with the help of the document's others."""

import collections
import functools
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gram_cnn.core import concept_ids
from gram_cnn.core.document import Mention
from gram_cnn.linking.abbreviations import could_stand_for
from gram_cnn.linking.expansion import appositions
from gram_cnn.linking.link import NO_CONCEPT, Context, Link
from gram_cnn.linking.matching import evidence
from gram_cnn.linking.matching.candidates import Finder
from gram_cnn.linking.matching.index import Index
from gram_cnn.linking.matching.usage import Usage

Links = dict[str, Link | None]  # By the text of the mention.

_LONGEST_MENTION = 500  # Characters.
_SUREST = 0.999
# A link is likely if it is this probable, and no rival ties with it. The user who chose a
# vocabulary expects the mentions to be in it, the more so with a corpus that uses it.
_LEAST_STANDARD, _LEAST_OWN, _LEAST_WITH_CORPUS = 0.5, 0.35, 0.2
_LEAD = 1.1  # Over the odds of the next candidate.
_LONGEST_GUESSED_FORM = 8  # Characters.
_MOST_TO_GUESS_AMONG = 500  # Distinct mentions.
_RIGHT_GUESSES = 0.85  # The share of guessed short forms that are right in the training sets.
_CLASS_ENDINGS = ("s", "agonist", "inhibitor", "blocker", "drug", "agent")
_MODEL_FOR_OWN = {None: "own", "disease": "own", "chemical": "own chemical"}


class _Option(NamedTuple):
    odds: float
    id: str
    name: str
    exact: bool


class Matcher:
    """Links mentions of one kind to the concepts of one index. It is a `KindLinker`.

    Args:
        standard: Whether the index is one of the standard vocabularies.
    """

    def __init__(self, index: Index, usage: Usage, kind: str | None, *, standard: bool) -> None:
        self._index, self._usage, self._kind, self._standard = index, usage, kind, standard
        self._finder = Finder(index, usage, kind)
        if standard:
            self._model, self._least = str(kind), _LEAST_STANDARD
        else:
            self._model = _MODEL_FOR_OWN.get(kind, "own symbol")
            self._least = _LEAST_WITH_CORPUS if usage else _LEAST_OWN
        self._boost = math.exp(evidence.weights(self._model)[evidence.NAMED_ELSEWHERE])
        self._options = functools.lru_cache(maxsize=1 << 14)(self._find_options)
        self._choose = functools.lru_cache(maxsize=1 << 14)(self._find_choice)

    def link(self, mentions: Sequence[Mention], context: Context) -> list[Link | None]:
        """Returns the most probable link for each mention."""
        texts = dict.fromkeys([mention.text for mention in mentions])
        names = {text: context.spelled_out(text) for text in texts}
        links = {text: self._choose(text, name) for text, name in names.items()}
        if len(links) > 1:
            self._favour_concepts_named_elsewhere(links, names)
            unknown = {text for text, link in links.items() if not (link and link.likely)}
            if unknown and self._kind in ("chemical", "gene"):
                _guess_from_brackets(links, unknown, appositions(context.document.text, mentions))
            if unknown and self._kind in ("disease", "chemical", None):
                _guess_short_forms(links, unknown - context.long_forms.keys())
        return [links[mention.text] for mention in mentions]

    def aliases(self, canonical_id: str) -> list[str]:
        """Returns every canonical id of the concept that has this one."""
        entry = self._index.entry(canonical_id)
        return list(map(concept_ids.canonical, (entry.id, *entry.other_ids))) if entry else []

    def name_of(self, canonical_id: str) -> str | None:
        """Returns the name of the concept that has this id."""
        entry = self._index.entry(canonical_id)
        return entry.name if entry else None

    def _find_options(self, written: str, spelled_out: str) -> list[_Option]:
        if max(len(written), len(spelled_out)) > _LONGEST_MENTION:
            return []
        found = self._finder.find(written, spelled_out)
        if NO_CONCEPT in found:
            return [_Option(1 / (1 - _SUREST), NO_CONCEPT, "", found[NO_CONCEPT].is_exact)]
        options = []
        for concept_id, features in evidence.describe(found, spelled_out, self._usage).items():
            odds, candidate = evidence.odds(self._model, features), found[concept_id]
            options.append(_Option(odds, concept_id, candidate.entry.name, candidate.is_exact))
        return options

    def _find_choice(self, written: str, spelled_out: str, *favoured: str) -> Link | None:
        """Returns the likeliest link, once the odds of the `favoured` concepts are raised."""
        options = [
            option._replace(odds=option.odds * self._boost) if option.id in favoured else option
            for option in self._options(written, spelled_out)
        ]
        if not options:
            return None
        best, *others = sorted(options, reverse=True)
        score = min(round(best.odds / (1 + sum(option.odds for option in options)), 3), _SUREST)
        unique = best.exact and not any(other.exact for other in others)
        leads = not others or best.odds > _LEAD * others[0].odds
        likely = (score >= self._least and leads) or (unique and not self._standard)
        return Link(best.id, best.name, score, likely, best.exact, unique)

    def _favour_concepts_named_elsewhere(self, links: Links, names: dict[str, str]) -> None:
        """Chooses again for the mentions that can mean what another name in the document does."""
        names_of = collections.defaultdict(set)
        for text, link in links.items():
            if link and link.score > 0.5:
                names_of[link.id].add(names[text].lower())
        for text, name in names.items():
            favoured = [
                option.id
                for option in self._options(text, name)
                if option.id in names_of and names_of[option.id] != {name.lower()}
            ]
            if favoured:
                links[text] = self._choose(text, name, *favoured)


def _guess_from_brackets(links: Links, unknown: set[str], pairs: Iterable[tuple[str, str]]) -> None:
    """Links an unknown name as the one beside it: "everolimus (RAD001)".

    Beside a class, or a name that several concepts have, the other may be only an example.
    """
    for text, other in pairs:
        own = links[text]
        is_name = sum(map(str.isalpha, text)) > 2  # Unlike "NS" or "15gm".
        is_class = text.endswith(_CLASS_ENDINGS)
        if text in unknown and is_name and not is_class and not (own and own.exact):
            _borrow(links, text, links[other])


def _guess_short_forms(links: Links, undefined: set[str]) -> None:
    """Links an unknown, undefined short form as the one mention whose letters can spell it.

    This does not suit symbols: IL-1 does not stand for IL-10.
    """
    if len(links) > _MOST_TO_GUESS_AMONG:
        return
    for short in sorted(undefined):
        if len(short) <= _LONGEST_GUESSED_FORM and not short.islower():
            fitting = {
                link.id: link
                for long, link in links.items()
                if link and link.likely and could_stand_for(short, long)
            }
            if len(fitting) == 1:
                _borrow(links, short, *fitting.values())


def _borrow(links: Links, text: str, other: Link | None) -> None:
    """Gives a mention without a likely link that of another, with a lower score."""
    own = links[text]
    if other and other.likely and not (own and own.likely):
        score = round(_RIGHT_GUESSES * other.score, 3)
        if score >= _LEAST_STANDARD:
            links[text] = Link(other.id, other.name, score)
