"""Counts the concepts of tagged documents, and the pairs that share a sentence."""

from gram_cnn.summary.results import Summary, summarize
from gram_cnn.summary.tables import Concept, Pair

__all__ = ["Concept", "Pair", "Summary", "summarize"]
