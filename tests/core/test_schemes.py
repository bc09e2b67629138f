"""Tag schemes, against a naive reference and in round trips."""

import itertools
import random

import pytest

from gram_cnn.core import schemes


@pytest.mark.parametrize(
    ("tags", "chunks"),
    [
        ("I-G B-G I-G", [(0, 1, "G"), (1, 3, "G")]),
        ("B-cell-line I-cell-line", [(0, 2, "cell-line")]),
        ("B I", [(0, 2, "")]),
        ("B-Gene B-Gene", [(0, 1, "Gene"), (1, 2, "Gene")]),
        ("S-Gene U-Gene", [(0, 1, "Gene"), (1, 2, "Gene")]),
        ("B-G L-G I-G", [(0, 2, "G"), (2, 3, "G")]),
        ("B-G I-D O I-D", [(0, 1, "G"), (1, 2, "D"), (3, 4, "D")]),
        ("b-G i-G o", [(0, 2, "G")]),
        ("", []),
    ],
)
def test_decode(tags, chunks):
    assert schemes.decode(tags.split()) == chunks


def naive_chunks(tags):
    """Every span whose tags all join up, and that joins neither neighbour."""

    def joins(i):
        if not 0 < i < len(tags):
            return False
        return tags[i - 1][0] in "BI" and tags[i][0] in "IE" and tags[i - 1][2:] == tags[i][2:]

    return [
        (a, b, tags[a][2:])
        for a, b in itertools.combinations(range(len(tags) + 1), 2)
        if tags[a] != "O" and not joins(a) and not joins(b) and all(map(joins, range(a + 1, b)))
    ]


def test_every_sequence_of_four_tags_matches_the_reference():
    alphabet = ["O", *(f"{prefix}-{kind}" for prefix in "BIES" for kind in "xy")]
    for tags in itertools.product(alphabet, repeat=4):
        assert schemes.decode(tags) == naive_chunks(tags), tags


@pytest.mark.parametrize("scheme", ["iob2", "iobes"])
def test_round_trip(scheme):
    rng = random.Random(0)
    for _ in range(200):
        edges = sorted(rng.sample(range(13), 6))
        spans = [span for span in itertools.pairwise(edges) if rng.random() < 0.7]
        chunks = [(a, b, rng.choice(["", "G", "cell-line"])) for a, b in spans]
        assert schemes.decode(schemes.encode(chunks, 12, scheme)) == chunks


def test_a_word_is_not_a_tag():
    with pytest.raises(ValueError, match="'NN' is not a tag"):
        schemes.decode(["NN"])
