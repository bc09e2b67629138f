"""Marked-up documents."""

import re

import pytest

from gram_cnn.core.document import Document, Mention


@pytest.fixture(scope="session")
def marked():
    """Makes a document whose mentions are in braces, as in `{gout}` or `{Gene:p53}`."""

    def document(text, type="Disease", concept_id=None):
        plain, mentions = "", []
        for place, part in enumerate(re.split("[{}]", text)):
            if place % 2:
                own_type, _, part = part.rpartition(":")
                span = len(plain), len(plain) + len(part)
                mentions.append(Mention(*span, part, own_type or type, concept_id=concept_id))
            plain += part
        return Document("1", plain, mentions)

    return document
