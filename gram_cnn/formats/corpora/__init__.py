"""Annotated corpora, and the files of annotation tools."""
