"""Tagging over HTTP. Needs the `serve` extra."""
