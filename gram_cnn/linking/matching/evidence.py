"""Step two: describes what speaks for each candidate, and weighs it.

Each model is a multinomial logit, whose weights experiments/linking_odds.py fits. A candidate's
odds are against "none of these", so the probabilities of a mention's candidates sum to less than 1.
"""

import functools
import math
from collections.abc import Mapping
from pathlib import Path

from gram_cnn.files import delimited
from gram_cnn.linking.concept import Source
from gram_cnn.linking.matching.candidates import Candidate, Candidates, Claim, Match
from gram_cnn.linking.matching.search import is_number
from gram_cnn.linking.matching.usage import Usage
from gram_cnn.linking.names import plain, words_in

Features = dict[str, float]

WEIGHTS = Path(__file__).with_name("odds.tsv")  # A row for each feature, a column for each model.
NAMED_ELSEWHERE = "named elsewhere"  # The feature of a concept that the document has two names for.


@functools.cache
def weights(model: str) -> Mapping[str, float]:
    """Returns a model's weight for each feature."""
    header, *rows = (cells for _, cells in delimited.read(WEIGHTS, separator="\t"))
    column = header.index(model)
    return {row[0]: float(row[column]) for row in rows}


def odds(model: str, features: Features) -> float:
    """Returns the odds that a model gives these features."""
    weight = weights(model).get
    return math.exp(sum([weight(name, 0) * value for name, value in features.items()]))


def describe(found: Candidates, text: str, usage: Usage) -> dict[str, Features]:
    """Returns the features of each candidate for a mention, whose short forms are spelled out."""
    words = words_in(plain(text))
    likenesses = [c.by_like_names[0][1].score for c in found.values() if c.by_like_names]
    long_form_is_known = any(c.by_name or c.by_like_names for c in found.values())
    described = {}
    for concept_id, candidate in found.items():
        features = _of_concept(candidate, words, usage)
        features["rival"] = len(found) > 1
        if candidate.by_name:
            features |= _of_match(candidate.by_name, "name")
        if candidate.by_short_form:
            features |= _of_match(candidate.by_short_form, "short")
            if not (candidate.by_name or candidate.by_like_names):
                features["short against long" if long_form_is_known else "short alone"] = 1
        if candidate.by_like_names:
            features |= _of_like_names(candidate, words, max(likenesses))
        if candidate.by_parts is not None:
            features["parts"] = 1
            features["parts unlike"] = 4 * (1 - candidate.by_parts)
            features["parts exact"] = candidate.is_exact
        described[concept_id] = features
    return described


def _of_concept(candidate: Candidate, words: list[str], usage: Usage) -> Features:
    entry = candidate.entry
    own_words = _words_of(entry.name)
    agreement = 2 * len(own_words.intersection(words)) / (len(own_words) + len(set(words)) or 1)
    features = {
        "corpora": bool(usage),
        "documents": math.log1p(usage.documents(entry.id)),
        "papers": math.log1p(entry.traits.papers),
        "minor": entry.traits.minor,
        "own name agrees": agreement,
    }
    names = candidate.by_name.claim.names if candidate.by_name else []
    if any(name.source == Source.NARROWER for name in names):
        features["parent's name agrees"] = agreement
        features["parent's subtypes"] = math.log1p(entry.traits.subtypes)
    return features


def _of_claim(claim: Claim, route: str) -> Features:
    features = {route: 1.0, f"{route} rivals": math.log(claim.rivals)}
    for name in claim.names:
        features[f"{route} from {name.source}"] = 1
    if claim.all_uses:
        features[f"{route} in corpora"] = 1
    if claim.uses:
        features[f"{route} used"] = 1
        features[f"{route} uses"] = math.log(claim.uses)
        features[f"{route} share of uses"] = claim.uses / claim.all_uses
    return features


def _of_match(match: Match, route: str) -> Features:
    features = _of_claim(match.claim, route)
    features[f"{route} reordered"] = not match.in_order
    if match.trimmings:
        features[f"{route} trimmed {min(match.trimmings, 2)}"] = 1
    if match.letters < 5:  # Few letters mean many things.
        features[f"{route} of {max(match.letters, 2)} letters"] = 1
    if spellings := [name.spelling for name in match.claim.names if name.spelling]:
        features["same spelling"] = match.text in spellings
        features["same but for case"] = match.text.lower() in map(str.lower, spellings)
        features["symbol for a word"] = match.text.islower() and all(map(str.isupper, spellings))
    return features


def _of_like_names(candidate: Candidate, words: list[str], best_score: float) -> Features:
    claim, (score, _, missing, spare, swapped) = candidate.by_like_names[0]
    own_words = _words_of(candidate.entry.name)
    return _of_claim(claim, "like") | {
        "like names": math.log(len(candidate.by_like_names)),
        "like unlike": 4 * (1 - score),
        "like behind": 4 * (best_score - score),
        "like best": score == best_score,
        "like one word": len(words) == 1,
        "like one word of several": len(words) == 1 and bool(spare),
        "like swapped": swapped,
        "like missing": bool(missing),
        "like missing weight": max(missing.values(), default=0) / 5,
        "like missing last": words[-1] in missing,
        "like missing number": any(map(is_number, missing)),
        "like missing in own name": not own_words.isdisjoint(missing),
        "like spare": bool(spare),
        "like spare weight": max(spare.values(), default=0) / 5,
        "like spare number": any(map(is_number, spare)),
        "like spare in own name": not own_words.isdisjoint(spare),
        "like both differ": bool(missing and spare),
        "like own name within": own_words.issubset(words),
    }


@functools.lru_cache(maxsize=1 << 12)
def _words_of(name: str) -> frozenset[str]:
    return frozenset(words_in(plain(name)))
