"""Fits a model to annotated documents. `trainer.train` is the way in."""
