"""Gives mentions the ids of concepts in a vocabulary."""
