"""The weights of the evidence for an organism and for a gene, from experiments/genes_weights.py."""

import functools
from pathlib import Path

from gram_cnn.files import delimited

Features = dict[str, float]

PATH = Path(__file__).with_name("weights.tsv")


@functools.cache
def weights() -> Features:
    """Returns each feature's weight."""
    return {name: float(weight) for _, (name, weight) in delimited.read(PATH, separator="\t")}


def log_odds(features: Features) -> float:
    """Returns the weighted sum of the features."""
    weight_of = weights()
    return sum([weight_of.get(name, 0) * value for name, value in features.items()])
