"""MEDLINE text and RIS."""

import pytest

from gram_cnn import formats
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
URL = {"url": "https://pubmed.ncbi.nlm.nih.gov/1/"}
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
    assert (first.id, first.text, first.metadata) == (
        "1",
        "Gout. Aspirin helps. Often.",
        CITED | URL,
    )
    assert (second.id, second.text, second.metadata) == (
        "77",
        "Asthma. It hurts.",
        {"title": "Asthma."},
    )


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (RIS[:-15], r":17: the record is cut short"),
        (RIS.replace("ER  -\n", "", 1), r":3: the record is cut short"),
        (MEDLINE.replace("\n\nPMID- 2", "PMID- 2").replace("Not Av", ""), r":1: two records run"),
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


def ris(*records):
    return "".join(
        "".join(f"{field[:2]}  - {field[3:]}\n" for field in [*record.split("|"), "ER"]) + "\n"
        for record in records
    )


@pytest.mark.parametrize(
    "content",
    [
        ris("DB x|ID a|AB One.|TY JOUR|TI A.", "DB x|ID b|AB Two.|TY JOUR|TI B."),
        ris("ID a|TI A.|AB One.", "TY JOUR|ID b|TI B.|AB Two."),
        ris("TY  JOUR|ID  a|TI  A.|AB  One.", "TY Journal Article|ID b|TI B.|N2 Two."),
        ris("TY JOUR|ID a|TI A.|AB One.").rstrip() + ris("AB Two.|TY JOUR|ID b|TI B."),
    ],
)
def test_a_ris_record_ends_at_er(read, content):
    assert [(d.id, d.text) for d in read(content)] == [("a", "A. One."), ("b", "B. Two.")]


@pytest.mark.parametrize(
    ("fields", "pmid", "doi"),
    [
        ("DB Scopus|C2 123", "123", None),
        ("C2 123", None, None),
        ("DB Embase|DB Medline|C5 123|AN 2004567", "123", None),
        ("C3 PUBMED 123,EMBASE 456", "123", None),
        ("C3 EMBASE 456", None, None),
        ("DB Ovid MEDLINE(R)|ID 123", "123", None),
        ("DB PubMed|ID 7|AN 123", "123", None),
        ("DB Embase|ID 63456|PM 123 [https://www.ncbi.nlm.nih.gov/pubmed/?term=123]", "123", None),
        ("DB ERIC|ID 123|L3 10.1000/x", None, "10.1000/x"),
        ("UR http://dx.doi.org/10.1000%2Fx", None, "10.1000/x"),
        ("DB Scopus|C2 0|DO NA|ID 0", None, None),
    ],
)
def test_each_database_has_its_own_place_for_ids(read, fields, pmid, doi):
    (document,) = read(ris(f"TY JOUR|TI A.|{fields}"))
    assert (document.metadata.get("pmid"), document.metadata.get("doi")) == (pmid, doi)
    assert document.id != "0"


@pytest.mark.parametrize("parts", [(RIS, MEDLINE), (MEDLINE, RIS), (RIS.rstrip(), MEDLINE)])
def test_ris_and_medline_in_one_file_are_refused(read, parts):
    errors = []
    documents = read("".join(parts), on_error=errors.append)
    assert ["are joined here" in str(error) for error in errors] == [True]
    assert [d.text for d in documents] == [d.text for d in read(parts[0])][: len(documents)]


def test_other_text_after_ris_is_refused(read):
    with pytest.raises(InputError, match="part of no RIS record"):
        read(RIS + "7,Gout,It hurts a lot.\n" * 50)


@pytest.mark.parametrize(
    ("marked", "text"),
    [
        ("Vitamin D<sub>3</sub> in Crohn&#39;s disease", "Vitamin D3 in Crohn's disease"),
        ("CO<inf>2</inf> &amp;amp; &lt;I&gt;E. coli&lt;/I&gt;", "CO2 & E. coli"),
        ("<h4>Aim</h4><jats:p>TNF-&alpha;<br/>acts.</jats:p>", "Aim TNF-α acts."),
        ("p < 0.05, a<b and c>d, Kit<W-sh>, R&D;", "p < 0.05, a<b and c>d, Kit<W-sh>, R&D;"),
    ],
)
def test_markup_is_taken_out(read, marked, text):
    for content, name in (ris(f"TY JOUR|TI {marked}"), "a.ris"), (f'title\n"{marked}"', "a.csv"):
        (document,) = read(content, name)
        assert document.text == document.metadata["title"] == text


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ("Database: Embase\n\n<1>\nUI  - 1\nTI  - Gout.\nAU  - Doe J\n", "Ovid"),
        ("<1. >\nVN  - Ovid Technologies\nDB  - Embase\nTI  - Gout.\n", "Ovid"),
        ("<1>\nUnique Identifier\n  1\nTitle\n  Gout.\n", "Ovid"),
        ("1. Gut. 2020 Jan;1(2):3.\n\nGout.\n\nDoe J(1).\n\nIt hurts.\n\nPMID: 1\n", "PubMed"),
        ("Gut. 2020.\n\nGout.\n\nDOI: 10.1000/x\nPMID: 1 [Indexed for MEDLINE]\n", "PubMed"),
        ("1: Doe J. Gout. Gut. 2020 Jan;1(2):3. doi:\n10.1000/x. PMID: 1.\n", "PubMed"),
        ("Scopus\nEXPORT DATE: 5 May 2024\n\nDoe J.\nGout\n", "Scopus"),
        ("RT Journal Article\nA1 Doe,J\nT1 Gout\nAB It hurts.\n", "RefWorks"),
        ("Reference Type:  Journal Article\nAuthor: Doe, J\nTitle: Gout\n", "EndNote"),
        ("Title: Gout\nAuthors: Doe\n\nTitle: Flu\nAuthors: Roe\n", "a list of references"),
    ],
)
def test_exports_for_the_eye_are_refused_with_the_one_to_choose(read, content, kind, vary):
    with pytest.raises(InputError, match=rf'this is {kind}.*(as RIS or CSV|format "PubMed")'):
        read(vary(content))


@pytest.mark.parametrize(
    ("name", "papers", "pmids", "dois", "addresses"),
    [
        ("abstrackr.csv", 11, 0, 0, 0),
        ("cinahl.ris", 9, 0, 9, 9),
        ("cochrane.csv", 3, 3, 3, 3),
        ("cochrane_endnote.ris", 3, 3, 3, 3),
        ("embase.csv", 10, 10, 10, 10),
        ("embase.ris", 10, 10, 10, 10),
        ("eric_ovid.ris", 10, 0, 0, 0),
        ("pubmed.csv", 10, 10, 10, 0),
        ("scopus.csv", 10, 7, 10, 10),
        ("scopus.ris", 10, 7, 10, 10),
        ("webofscience.ris", 10, 0, 10, 0),
        ("zotero.ris", 10, 0, 10, 10),
    ],
)
def test_real_exports(shared, name, papers, pmids, dois, addresses):
    documents = list(formats.read(shared / "samples/exports" / name))
    assert len(documents) == len({d.id for d in documents}) == papers
    found = [sum(key in d.metadata for d in documents) for key in ("pmid", "doi", "url")]
    assert found == [pmids, dois, addresses]
    assert not any("</" in d.text for d in documents)
