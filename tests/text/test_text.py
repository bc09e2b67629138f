"""Tokens, sentences, alignment and batches."""

import random
import re

import numpy as np
import pytest

from gram_cnn import Document, Mention, formats
from gram_cnn.core.document import Passage, Sentence
from gram_cnn.models.config import TextConfig
from gram_cnn.text import batches, tokens
from gram_cnn.text.alignment import align
from gram_cnn.text.tagset import TagSet


def token_spans(text):
    return [span for sentence in tokens.sentences(Document("", text)) for span in sentence.tokens]


@pytest.fixture(params=["rules", "nltk"])
def split(request):
    if request.param == "nltk":
        request.getfixturevalue("nltk_data")
    config = TextConfig(splitter=request.param)
    return lambda text, **parts: [
        text[s.start : s.end] for s in tokens.sentences(Document("", text, **parts), config)
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("''ABC1'' or \"ABC2\"", [(2, 6), (13, 17)]),
        ("TNF-α\u00a0and IL6", [(10, 13)]),
        ("IL-2/IL-4", [(0, 2), (3, 4), (5, 7)]),
        ("ABC1-deficient", [(0, 4)]),
        ("No.\r\nABC1", [(5, 9)]),
        ("\U0001f9ec \ud800 ABC1", [(4, 8)]),
    ],
)
def test_offsets_point_into_the_untouched_text(text, expected):
    assert set(expected) <= set(token_spans(text))


def test_every_token_is_spelled_as_in_the_text():
    generator = np.random.default_rng(0)
    text = "".join(generator.choice([*"aab ?.é中\0"], 20_000, p=[0.3, 0.3, 0.2, 0.1, *[0.02] * 5]))
    found = tokens.tokenize([Document("", text)], TextConfig())
    expected = [text[a:b].replace("é", "e") for a, b in zip(found.starts, found.ends, strict=True)]
    assert found.columns["words"][:].tolist() == expected


def test_tokens_match_a_regular_expression(monkeypatch):
    monkeypatch.setattr(tokens, "_SLICE", 16)
    generator = random.Random(0)
    for _ in range(200):
        text = "".join(generator.choices("aB1é中 \n\u00a0.-(_", k=generator.randrange(60)))
        matches = list(re.finditer(r"[^\W_]+|\S", text))
        assert token_spans(text) == [match.span() for match in matches]
        assert tokens.words([text, ""]) == [[m[0].replace("é", "e") for m in matches], []]


def test_typography_reads_as_ascii():
    printed = "NF\u2011κB, Sjo\u0308gren’s cystic \ufb01bro\u00adsis 5\u2009µg Ca²⁺"
    plain = "NF-kappaB, Sjogren's cystic fibrosis 5 microg Ca2+"
    assert tokens.words([printed]) == tokens.words([plain])


def test_sentences(split):
    assert len(split("Kinases, e.g. ABC1, bind (Fig. 2).")) == 1
    assert split("It is\nwrapped. We agree.") == ["It is\nwrapped.", "We agree."]
    assert split("A title\r\n\r\nThe text") == ["A title", "The text"]
    assert split("Gout hurts", passages=[Passage(0, 4), Passage(5, 10)]) == ["Gout", "hurts"]
    assert split("") == split("  ") == []


def test_given_tokens_and_pos_tags_are_kept_on_request():
    given = Sentence(0, 11, [(0, 6), (7, 11)], ["A", "B"])
    document = Document("", "T cell IL-2", sentences=[given])
    assert tokens.sentences(document, TextConfig(keep_tokens=True, pos=True)) == [given]
    assert len(tokens.sentences(document)[0].tokens) == 5


def test_pos_tags_match_the_authors_file(shared, nltk_data):
    if not nltk_data:
        pytest.skip("needs NLTK's own data: set NLTK_DATA")
    documents = list(formats.read(shared / "data/gram-cnn-ncbi/test.eng"))[:100]
    expected = [tag for d in documents for tag in d.sentences[0].pos]
    for document in documents:
        document.sentences[0].pos = None
    found = tokens.tokenize(documents, TextConfig(keep_tokens=True, pos=True))
    assert found.columns["pos"][:].tolist() == expected


def test_alignment_counts_what_tags_cannot_express():
    text = "Breast cancer and preeclampsia. Gout too"
    given = [(0, 13), (7, 13), (21, 30), (18, 36), (31, 37), (0, 13)]
    document = Document("", text, [Mention(a, b, text[a:b], "D") for a, b in given])
    tagset = TagSet(("D",), "iobes")
    result = align([document], tokens.tokenize([document], TextConfig()), tagset)
    assert [tagset.names[tag][0] for tag in result.tags] == list("BEOOOSO")
    assert (result.mentions, result.off_tokens, result.overlapped) == (5, 2, 1)


def test_a_long_training_sentence_is_never_cut_inside_a_mention():
    document = Document("", "a " * 900, [Mention(n, n + 5, "", "D") for n in range(0, 1800, 6)])
    result = align([document], tokens.tokenize([document], TextConfig()), TagSet(("D",), "iob2"))
    assert np.diff(result.bounds).max() <= batches.MAX_SENTENCE
    assert not (result.bounds % 3).any()


def test_batches_trust_each_token_once_and_stay_within_bounds(monkeypatch):
    monkeypatch.setattr(batches, "MAX_WORDS", 600)
    lengths = [1, 512, 513, 3, 2000, 40, 40]
    documents = [Document("", " ".join(f"w{n}x{i}" for i in range(n))) for n in lengths]
    work = list(batches.for_tagging(tokens.tokenize(documents, TextConfig())))
    trusted = np.concatenate([batch.places[batch.trusted] for batch in work])
    assert trusted.tolist() == list(range(sum(lengths)))
    for batch in work:
        assert len(batch.inputs["columns"]["words"][0]) <= 600
