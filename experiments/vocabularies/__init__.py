"""Derives the tables in gram_cnn/bundled/vocabularies from their open sources."""
