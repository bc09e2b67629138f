"""A paper that several searches found counts once."""

import itertools

import pytest

import gram_cnn
from gram_cnn import Document, Mention, formats

TITLE = "Colchicine prevents gout flares through IL-1β"
ABSTRACT = (
    "We gave colchicine or placebo to four hundred adults who were starting allopurinol. "
    "Flares were fewer with the drug, and diarrhoea was its only frequent harm."
)
OTHER = (
    "Our correspondents doubt whether serum urate should guide dosing in gout, citing older "
    "cohorts. Those studies measured nothing beyond baseline, so their conclusion seems premature."
)


def paper(title=TITLE, abstract=ABSTRACT, **citation):
    text = f"{title}. {abstract}".strip(". ")
    names = {"gout": "Disease", "diarrhoea": "Disease", "placebo": "Chemical"}
    mentions = [
        Mention(text.index(name), text.index(name) + len(name), name, type)
        for name, type in names.items()
        if name in text
    ]
    return Document("1", text, mentions, metadata={"title": title, **citation})


@pytest.mark.parametrize(
    ("first", "second", "papers"),
    [
        (paper(pmid="7"), paper("", pmid=7), 1),
        (paper(doi="10.1/AB"), paper(abstract="", doi="https://doi.org/10.1/ab"), 1),
        (paper(pmid="7", year="2020"), paper(TITLE.upper(), doi="10.1/a", year=2020), 1),
        (paper(year="2020"), paper(f"[{TITLE.replace('β', ' beta')}]", "", year="2020"), 1),
        (paper(pmid="7"), paper(), 1),
        (paper("Gout", year="2020"), paper("Gout", year="2020"), 1),
        (paper(year="2020"), paper(year="2021"), 2),
        (paper(pmid="7", year="2020"), paper(pmid="8", year="2020"), 2),
        (paper(doi="10.1/a", year="2020"), paper(doi="10.1/b", year="2020"), 2),
        (paper(pmid="7", doi="10.1/a"), paper(pmid="8", doi="10.1/a"), 2),
        (paper("Reply", year="2020"), paper("Reply", OTHER, year="2020"), 2),
        (paper("Reply", year="2020"), paper("Reply", "", year="2020"), 2),
        (paper(doi="10.1/meeting"), paper("Urate targets", OTHER, doi="10.1/meeting"), 2),
        (paper("", pmid="7"), paper("", OTHER, pmid="7"), 2),  # Two parts of one paper.
        (paper(pmid="0", doi="NA"), paper(pmid="0", doi="NA"), 2),
    ],
)
def test_which_records_are_one_paper(first, second, papers):
    totals = gram_cnn.summarize([first, second]).totals
    assert (totals.documents, totals.repeats) == (papers, 2 - papers)


def test_ids_join_copies_in_any_order_and_the_one_with_an_abstract_counts():
    copies = [paper(abstract="", pmid="7"), paper(abstract="", pmid="7", doi="10.1/a")]
    copies.append(paper("", f"{TITLE}. {ABSTRACT}", doi="10.1/a"))
    for order in itertools.permutations(copies):
        counts = {c.name: c.mentions for c in gram_cnn.summarize(order).concepts()}
        assert counts == {"gout": 1, "diarrhoea": 1, "placebo": 1}


def test_the_command_merges_searches_and_says_so(cli, tmp_path):
    formats.write([paper(abstract="", pmid="7", year="2020")], tmp_path / "a.jsonl")
    formats.write([paper(year="2020"), paper("Reply", OTHER)], tmp_path / "b.jsonl")
    result = cli("summarize", "a.jsonl", "b.jsonl", "--output=review.html", cwd=tmp_path)
    assert "Repeats merged, as each paper is counted once: 1." in result.stderr
    page = (tmp_path / "review.html").read_text("utf-8")
    assert "Concepts in 2 documents" in page
    assert "https://pubmed.ncbi.nlm.nih.gov/7/" in page  # The copy that was kept had no PMID.
