"""MEDLINE text and RIS."""

import pytest

from gram_cnn.core.errors import InputError, RecordError

MEDLINE = """PMID- 1
DP  - 2006 Jan 10
TI  - Gout.
LID - 10.1000/x [doi]
AB  - Aspirin
      helps. IL - 6
      DNA - falls.
FAU - Doe, Jane
JT  - Gut
PMC - PMC5

PMID- 2
TI  - [Not Available].
TT  - La goutte.
OAB - It hurts.
"""
RIS = """Provider: A publisher

TY  - JOUR
T1  - Gout.
KW  - one
two
AB  - Aspirin
helps.
AB  - Often.
PY  - 2006/01/10/
JO  - Gut
DO  - https://doi.org/10.1000/x
UR  - https://pubmed.ncbi.nlm.nih.gov/1/
ER  -

2.
TY  - BOOK
TI  - Asthma.
N2  - It hurts.
AN  - 77
ER  -
"""
CITED = {"title": "Gout.", "year": "2006", "journal": "Gut", "pmid": "1", "doi": "10.1000/x"}


@pytest.mark.parametrize("name", ["a.nbib", "a.txt"])
def test_medline(read, name, vary):
    first, second = read(vary(MEDLINE), name)
    assert (first.id, first.text) == ("1", "Gout. Aspirin helps. IL - 6 DNA - falls.")
    assert [(p.start, p.kind) for p in first.passages] == [(0, "title"), (6, "abstract")]
    assert first.metadata == CITED | {"pmcid": "PMC5"}
    assert (second.id, second.text) == ("2", "La goutte. It hurts.")


@pytest.mark.parametrize("name", ["a.ris", "a.txt"])
def test_ris(read, name, vary):
    first, second = read(vary(RIS), name)
    assert (first.id, first.text, first.metadata) == ("1", "Gout. Aspirin helps. Often.", CITED)
    assert (second.id, second.text, second.metadata) == (
        "77",
        "Asthma. It hurts.",
        {"title": "Asthma."},
    )


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (RIS[:-15], r":17: the record is cut short"),
        (RIS.replace("TY  - BOOK\n", ""), r":3: a record that follows"),
        (MEDLINE.replace("hurts", "h\udce9rts").encode(errors="surrogateescape"), r":15: .*utf-8"),
    ],
)
def test_a_bad_record_is_named(read, content, problem):
    with pytest.raises(RecordError, match=problem):
        read(content)


@pytest.mark.parametrize("name", ["a.ris", "a.nbib"])
def test_something_else_under_the_name_is_refused(read, name):
    with pytest.raises(InputError, match="no line starts a record"):
        read("He has gout.", name)
