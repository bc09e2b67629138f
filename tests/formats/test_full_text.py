"""JATS, and the choice of sections."""

import json

import pytest

from gram_cnn import formats
from gram_cnn.core.errors import InputError, UsageError

JATS = """<article xmlns:xlink="http://www.w3.org/1999/xlink"><front>
<journal-meta><journal-title-group><journal-title>Gut</journal-title></journal-title-group>
</journal-meta><article-meta><article-id pub-id-type="pmc">5</article-id>
<title-group><article-title>On <italic>gout</italic></article-title></title-group>
<contrib-group><contrib><name><surname>Wilson</surname></name></contrib></contrib-group>
<pub-date><year>2020</year></pub-date><abstract><p>TNF-&alpha; &amp; Ca<sup>2+</sup>
  act.</p></abstract></article-meta></front>
<body><p>See BRCA1<sup><xref ref-type="bibr">12</xref></sup>.</p>
<sec><title>2. Materials and Methods</title><sec><title>Results of a pilot</title>
<p>Before<fig><label>Fig. 1</label><caption><p>A cell.</p></caption></fig>after
<inline-formula><alternatives><tex-math>\\documentclass{x}</tex-math><mml:math><mml:mi>x</mml:mi>
</mml:math></alternatives></inline-formula></p></sec></sec>
<sec sec-type="results"><p>Some:<list><list-item><p>one</p></list-item></list></p>
<table-wrap><table><tr><td>ABC1</td><td><p>2</p></td></tr></table></table-wrap></sec></body>
<back><ref-list><ref><element-citation><source>Cell</source><year>1999</year></element-citation>
</ref></ref-list></back></article>
"""
PASSAGES = [
    ("title", "title", "On gout"),
    ("abstract", "abstract", "TNF-α & Ca2+ act."),
    ("introduction", "paragraph", "See BRCA1."),
    ("methods", "heading", "2. Materials and Methods"),
    ("methods", "heading", "Results of a pilot"),
    ("methods", "paragraph", "Before after x"),
    ("figures", "caption", "A cell."),
    ("results", "paragraph", "Some:"),
    ("results", "paragraph", "one"),
    ("tables", "row", "ABC1 2"),
]


def passages(document):
    return [
        (p.metadata["section"], p.kind, document.text[p.start : p.end]) for p in document.passages
    ]


def bioc(*parts):
    offset, found = 0, []
    for section, text in parts:
        annotation = {"infons": {"type": "D"}, "locations": [{"offset": offset, "length": 3}]}
        infons = {"section_type": section}
        found.append(
            {"offset": offset, "text": text, "infons": infons, "annotations": [annotation]}
        )
        offset += len(text) + 1
    return json.dumps({"id": "1", "passages": found})


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("a.nxml", "{}"),
        ("a.xml", '<?xml version="1.0"?>\n<!DOCTYPE article PUBLIC "-//NLM//x" "x.dtd">{}'),
        ("a.txt", "<pmc-articleset>{}</pmc-articleset>"),
    ],
)
def test_jats(read, name, form, vary):
    (document,) = read(vary(form.format(JATS)), name)
    assert (document.id, passages(document)) == ("PMC5", PASSAGES)
    assert document.metadata == {
        "title": "On gout",
        "year": "2020",
        "journal": "Gut",
        "pmcid": "PMC5",
    }


def test_jats_within_a_harvest_and_a_namespace(read):
    article = JATS.replace("<article ", '<article xmlns="https://jats.nlm.nih.gov/ns/" ')
    (document,) = read(f"<OAI-PMH><record><metadata>{article}</metadata></record></OAI-PMH>")
    assert passages(document) == PASSAGES


@pytest.mark.parametrize(
    ("marked", "text"),
    [
        ("EGFR<sup>{2}</sup> acts", "EGFR acts"),
        ("EGFR<sup>{2},{3}</sup> acts", "EGFR acts"),
        ("EGFR<sup>[{2}]</sup>, too", "EGFR, too"),
        ("EGFR{<sup>2</sup>}<sup>,</sup>{<sup>3</sup>} acts", "EGFR acts"),
        ("EGFR{2}–{5} acts.{7} So", "EGFR acts. So"),
        ('EGFR<xref ref-type="table-fn">a</xref>', "EGFR"),
        ("EGFR [{2}, {3}], EGFR{[4]} and ref. {5}", "EGFR [2, 3], EGFR [4] and ref. 5"),
        ("EGFR ({Doe 2001}) and Ca<sup>2+</sup>", "EGFR (Doe 2001) and Ca2+"),
        ('Fig.<xref ref-type="fig">2</xref>', "Fig.2"),
    ],
)
def test_a_citations_number_is_no_part_of_a_name(read, marked, text):
    marked = marked.replace("{", '<xref ref-type="bibr">').replace("}", "</xref>")
    assert read(f"<article><body><p>{marked}</p></body></article>")[0].text == text


def test_sections_of_jats(read):
    (document,) = read(JATS, sections=["Title", "result"])
    assert document.text == "On gout Some: one"
    assert passages(read(JATS, sections="all")[0])[-1] == ("references", "reference", "Cell 1999")
    with pytest.raises(UsageError, match=r"'mehtods'.*choose from title, abstract"):
        read(JATS, sections=["mehtods"])
    with pytest.raises(InputError, match="cut short"):
        read(JATS[:-20])


def test_sections_survive_in_bioc(read, tmp_path):
    assert formats.write(read(JATS), tmp_path / "o.xml") == {}
    assert passages(next(formats.read(tmp_path / "o.xml"))) == PASSAGES


def test_a_table_names_each_mentions_section(read, tmp_path):
    formats.write(read(bioc(("TITLE", "Flu."), ("CONCL", "Pox."))), tmp_path / "o.csv")
    rows = (tmp_path / "o.csv").read_text().splitlines()
    assert [row.split(",")[9:] for row in rows] == [["section"], ["title"], ["conclusions"]]


def test_chosen_sections_of_bioc_keep_their_offsets(read, report):
    content = bioc(("TITLE", "Flu."), ("INTRO", "Pox."), ("RESULTS", "HIV."), ("REF", "ALS."))
    (document,) = read(content, sections=["title", "results"], report=report)
    assert document.text == "Flu.      HIV."
    assert [(m.start, m.text) for m in document.entities] == [(0, "Flu"), (10, "HIV")]
    assert report["mentions in other sections left out"] == 2


def test_reference_lists_of_bioc_are_kept_and_not_tagged(read, tagger, texts):
    content = bioc(("RESULTS", texts[0]), ("REF", texts[0]))
    (usual,) = tagger.tag(read(content, annotations=False))
    (whole,) = tagger.tag(read(content, annotations=False, sections="all"))
    assert usual.text == whole.text == f"{texts[0]} {texts[0]}"
    assert len(whole.entities) == 2 * len(usual.entities) > 0
    assert max(m.end for m in usual.entities) <= len(texts[0])


def test_real_articles_hold_every_paragraph_and_no_markup(shared):
    from lxml import etree

    for path in (shared / "samples/jats").iterdir():
        (document,) = formats.read(path)
        letters = "".join(document.text.split())
        tree = etree.parse(path)
        for text in tree.xpath("(//abstract|//body|//floats-group)//p/text()"):
            assert "".join(text.split()) in letters
        assert "</" not in document.text
        assert {"methods", "results", "figures"} < {part[0] for part in passages(document)}
