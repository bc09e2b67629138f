"""Tagging on Apache Beam: `gram_cnn.beam.transforms`, and `python -m gram_cnn.beam`."""
