"""Outputs for the eye, which cannot be read back."""
