"""Step one: finds the concepts that a mention could name."""

import collections
import dataclasses
import functools
from collections.abc import Iterator
from typing import NamedTuple

from gram_cnn.linking import readings
from gram_cnn.linking.concept import OFFICIAL, Source
from gram_cnn.linking.link import NO_CONCEPT
from gram_cnn.linking.matching.index import Entry, Index, Name, has_likes
from gram_cnn.linking.matching.search import Likeness, NameSearch
from gram_cnn.linking.matching.usage import Usage
from gram_cnn.linking.names import (
    keys_of,
    plain,
    share_a_stem,
    squeezed,
    unbroken,
    words_in,
    words_of,
)

_ACTIONS = frozenset(
    words_in(
        "activator agent agonist analog analogue antagonist antibody blocker channel chelator "
        "derivative donor drug inhibitor ligand lowering metabolite mimetic modulator receptor "
        "scavenger"
    )
)
_SHORTEST_SHORT_FORM = 3  # Two letters mean whatever the document says that they do.


class Claim(NamedTuple):
    """A concept's claim to a name.

    Attributes:
        names: The forms in which the vocabulary lists the name for it, if it does.
        uses: The annotated documents that gave the name this concept.
        all_uses: Those that gave it any concept.
        rivals: How many concepts claim the name, this one included.
    """

    names: list[Name]
    uses: int
    all_uses: int
    rivals: int


class Match(NamedTuple):
    """How a concept was found by a name.

    Attributes:
        text: What was looked up.
        letters: How many letters and digits that has.
        in_order: Whether the name has its letters in order, and not just its words.
        trimmings: How often the mention was trimmed to give the text.
    """

    claim: Claim
    text: str
    letters: int
    in_order: bool
    trimmings: int


@dataclasses.dataclass(slots=True)
class Candidate:
    """A concept, and the ways in which it was found.

    Attributes:
        by_name: By the mention, with its short forms spelled out.
        by_short_form: By the mention as it is written, if that differs.
        by_like_names: By names that are only like the mention, the best first.
        by_parts: For the concepts of a coordination, joined by `|`, the worst part's likeness.
    """

    entry: Entry
    by_name: Match | None = None
    by_short_form: Match | None = None
    by_like_names: list[tuple[Claim, Likeness]] = dataclasses.field(default_factory=list)
    by_parts: float | None = None

    @property
    def is_exact(self) -> bool:
        """Whether the whole mention is one of its names, or lists such names."""
        return self.by_parts == 1 or (self.by_name is not None and not self.by_name.trimmings)


Candidates = dict[str, Candidate]


class Finder:
    """Looks mentions of one kind up in an index, and in the usage of annotated corpora."""

    def __init__(self, index: Index, usage: Usage, kind: str | None) -> None:
        self._index, self._usage, self._kind = index, usage, kind
        self._entry = functools.lru_cache(maxsize=1 << 13)(index.entry)
        self._like_claims = functools.lru_cache(maxsize=1 << 12)(self._find_like_claims)
        self._part = functools.lru_cache(maxsize=1 << 12)(self._find_part)

    def find(self, written: str, spelled_out: str) -> Candidates:
        """Returns the candidates for a mention, by their ids."""
        text = plain(unbroken(spelled_out, lambda word: self._index.word(word) is not None))
        found: Candidates = {}
        for concept_id, match in self._matches(text).items():
            self._candidate(found, concept_id).by_name = match
        if not any(map(_ends_the_search, found.values())):
            for parts in readings.coordinated(text):
                self._add_coordination(found, parts)
                if any(candidate.by_parts == 1 for candidate in found.values()):
                    break
            else:
                self._add_like_names(found, text)
        if written != spelled_out:
            is_settled = any(map(_has_official_name, found.values()))
            for concept_id, match in self._matches(plain(written)).items():
                if concept_id in found or (not is_settled and self._fits(concept_id, match, text)):
                    self._candidate(found, concept_id).by_short_form = match
        return found

    def _fits(self, concept_id: str, short: Match, long_form: str) -> bool:
        """Whether a short form may name a concept that its long form does not lead to."""
        entry = self._entry(concept_id)
        if entry is None or concept_id == NO_CONCEPT or len(short.text) < _SHORTEST_SHORT_FORM:
            return False
        is_acronym = short.letters < 5 and self._kind in ("disease", "chemical")
        return not is_acronym or short.claim.uses > 1 or share_a_stem(entry.name, long_form)

    def _candidate(self, found: Candidates, concept_id: str) -> Candidate:
        if concept_id not in found:
            found[concept_id] = Candidate(self._entry(concept_id) or Entry(concept_id, ""))
        return found[concept_id]

    def _matches(self, text: str) -> dict[str, Match]:
        """Returns the concepts that have this name, or else the least trimmed form of it."""
        for trimmings, form in enumerate(readings.trimmed(text, self._kind)):
            if matches := dict(self._matches_of_form(form, trimmings)):
                return matches
        return {}

    def _matches_of_form(self, text: str, trimmings: int) -> Iterator[tuple[str, Match]]:
        key = squeezed(text)
        if not key:
            return
        names, uses = self._index.named(key), self._usage.named(key)
        in_order = {name.concept_id for name in names}.union(uses)
        if not any(name.source in OFFICIAL for name in names):  # Else `phenol` is no `Phenols`.
            _, words = keys_of(text)
            names += self._index.worded(words)
            if not uses and " and " not in text:  # "Breast-ovarian cancer" is no coordination.
                uses = self._usage.worded(words)
        for concept_id, claim in _claims(names, uses).items():
            yield concept_id, Match(claim, text, len(key), concept_id in in_order, trimmings)

    @functools.cached_property
    def _search(self) -> NameSearch:
        return NameSearch(self._index, self._usage.names())

    def _add_like_names(self, found: Candidates, text: str) -> None:
        if not has_likes(text, self._kind):
            return
        known = {concept_id for concept_id, candidate in found.items() if candidate.by_name}
        for likeness in self._search.nearest(words_of(text)):
            if known and likeness.missing:
                continue  # It is no closer than what was found.
            if self._kind == "chemical" and _is_other_chemical(likeness):
                continue
            for concept_id, claim in self._like_claims(likeness.name).items():
                if concept_id != NO_CONCEPT and concept_id not in known:
                    self._candidate(found, concept_id).by_like_names.append((claim, likeness))

    def _find_like_claims(self, words: str) -> dict[str, Claim]:
        return _claims(self._index.worded(words), self._usage.worded(words))

    def _add_coordination(self, found: Candidates, parts: list[str]) -> None:
        """Adds the concepts of the parts as one candidate, if each part has one."""
        names, likeness = {}, 1.0
        for part in parts:
            best = self._part(part)
            if best is None:
                return
            names[best.entry.id] = best.entry.name
            likeness = min(likeness, _likeness(best))
        if len(names) > 1:
            ids = sorted(names)
            entry = Entry("|".join(ids), "|".join(names[each] for each in ids))
            candidate = found.setdefault(entry.id, Candidate(entry))
            candidate.by_parts = max(candidate.by_parts or 0, likeness)
            for concept_id in ids if candidate.is_exact else ():
                found.pop(concept_id, None)  # It would be half of the answer.

    def _find_part(self, part: str) -> Candidate | None:
        found: Candidates = {}
        for concept_id, match in self._matches_of_form(plain(part), 0):
            self._candidate(found, concept_id).by_name = match
        if not found:
            self._add_like_names(found, part)
        if NO_CONCEPT in found:
            return None
        return max(found.values(), key=self._rank_of_part, default=None)

    def _rank_of_part(self, candidate: Candidate) -> tuple[float, ...]:
        claim = candidate.by_name.claim if candidate.by_name else candidate.by_like_names[0][0]
        is_own_name = any(name.source == Source.NAME for name in claim.names)
        documents = self._usage.documents(candidate.entry.id)
        return _likeness(candidate), claim.uses, is_own_name, documents


def _claims(names: list[Name], uses: dict[str, int]) -> dict[str, Claim]:
    listed = collections.defaultdict(list)
    for name in names:
        listed[name.concept_id].append(name)
    claimants = dict.fromkeys([*listed, *uses])
    return {
        each: Claim(listed[each], uses.get(each, 0), sum(uses.values()), len(claimants))
        for each in claimants
    }


def _ends_the_search(candidate: Candidate) -> bool:
    """Whether no like name can lead closer, as one can for a trimmed mention or a subtype."""
    if candidate.by_name is None or not candidate.is_exact:
        return False
    claim = candidate.by_name.claim
    return claim.uses > 0 or any(name.source != Source.NARROWER for name in claim.names)


def _has_official_name(candidate: Candidate) -> bool:
    names = candidate.by_name.claim.names if candidate.by_name else []
    return candidate.is_exact and any(name.source in OFFICIAL for name in names)


def _is_other_chemical(likeness: Likeness) -> bool:
    """Whether a name has one word in place of another, or is only what a drug acts on."""
    differs = likeness.swapped > 0 or bool(likeness.missing and likeness.spare)
    return differs or not _ACTIONS.isdisjoint(likeness.missing)


def _likeness(candidate: Candidate) -> float:
    return 1.0 if candidate.by_name else min(candidate.by_like_names[0][1].score, 0.99)
