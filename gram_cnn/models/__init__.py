"""A model's settings, and its folder on disk."""
