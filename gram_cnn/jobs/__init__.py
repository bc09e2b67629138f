"""Whole jobs on files: tagging or converting many of them, and evaluating."""
