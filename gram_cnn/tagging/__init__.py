"""From documents to documents with mentions."""
