"""How much of each thing the model learns, in each of its two rounds."""

import dataclasses
from collections.abc import Mapping


@dataclasses.dataclass(frozen=True, kw_only=True)
class Round:
    """A pass of training.

    Attributes:
        stride: One in this many of the labelled paragraphs is used.
        plain_words: Of those paragraphs, taken whether or not they were corrected.
        words_per_corpus: Of each annotated corpus but BioRED.
        swaps: How many sentences are made for each kind of name.
        mistaken_share: About this share of the names swapped in are ones that text had corrected.
    """

    stride: int
    plain_words: int
    biored_repeats: int
    words_per_corpus: int
    drills: int
    swaps: Mapping[str, int]
    mistaken_share: float
    flags: tuple[str, ...] = ()


BROAD = Round(
    stride=1,
    plain_words=1_500_000,
    biored_repeats=4,
    words_per_corpus=70_000,
    drills=2500,
    mistaken_share=0,
    swaps={
        "drug class": 9000,
        "brand": 20000,
        "disease": 6000,
        "symptom": 3000,
        "species": 3000,
        "variant": 3000,
        "gene": 12000,
        "cell line": 4000,
        "process": 8000,
        "scale": 3000,
        "code": 2000,
        "bracketed code": 1500,
    },
)
# For what the first round left wrong.
FOCUSED = Round(
    stride=2,
    plain_words=330_000,
    biored_repeats=2,
    words_per_corpus=15_000,
    drills=500,
    mistaken_share=0.6,
    swaps={
        "drug class": 2500,
        "brand": 9000,
        "symptom": 400,
        "variant": 500,
        "gene": 1500,
        "cell line": 500,
        "process": 4000,
        "scale": 400,
        "added code": 3500,
    },
    flags=("--learning_rate=0.0012", "--batch_tokens=3072"),
)
