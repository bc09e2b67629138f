"""Lists, wrapped lines, broken words, initials and text of one case."""

import textwrap

import pytest

from gram_cnn import Document
from gram_cnn.models.config import TextConfig
from gram_cnn.text import tokens
from gram_cnn.vectors import store

PROSE = (
    "Women with metastatic breast cancer and type 2 diabetes mellitus were given Herceptin at the "
    "General Hospital for twelve weeks, and Crohn disease was seen in none of them."
)


def sentences(text):
    return [text[s.start : s.end] for s in tokens.sentences(Document("", text))]


@pytest.fixture(scope="module")
def vectors():
    return store.read(store.BUNDLED)


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "items",
    [
        ["Diagnoses:", "asthma", "gout", "hypertension", "lung cancer"],
        ["type 2 diabetes", "chronic obstructive pulmonary disease", "lung cancer", "gout"],
        ["- metformin for as long as it is tolerated", "- aspirin once a day after a meal"],
        ["lung cancer", "breast cancer", "Both were treated in the north of the country."],
        ["Wilson disease", "Patients were seen at two hospitals in the north of the country."],
        ["BRCA1\tbreast cancer\tgermline", "TP53\tlung cancer\tsomatic"],
    ],
)
def test_each_item_of_a_list_stands_alone(items, end):
    assert sentences(end.join(items)) == items


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("width", [25, 30, 40, 60, 72, 80])
def test_wrapped_prose_is_one_sentence(width, end):
    text = end.join(textwrap.wrap(PROSE, width))
    assert sentences(text) == [text]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("metho-\ntrexate", ["methotrexate"]),
        ("hyper-\r\n  tension", ["hypertension"]),
        ("CYCLO-\nPHOSPHAMIDE", ["CYCLOPHOSPHAMIDE"]),
        ("dia\u00ad\nbetes", ["diabetes"]),
        ("zorbu-\ntinavimab", ["zorbutinavimab"]),
        ("insulin-\ndependent", ["insulin", "-", "dependent"]),
        ("zorbutinib-\ntreated", ["zorbutinib", "-", "treated"]),
        ("BRCA1-\ndeficient", ["BRCA1", "-", "deficient"]),
        ("non-\nHodgkin", ["non", "-", "Hodgkin"]),
    ],
)
def test_a_word_broken_across_lines_is_one_token(text, words, vectors):
    found = tokens.tokenize([Document("", text)], TextConfig(), vectors)
    assert found.columns["words"][:].tolist() == words
    assert (found.starts[0], found.ends[-1], len(found.bounds)) == (0, len(text), 2)


@pytest.mark.parametrize(
    "parts",
    [
        ["Infection with S. Typhimurium is common.", "It is seldom fatal."],
        ["Wild-type S. Enteritidis and E. Coli were grown."],
        ["H. Pylori Eradication in Adults"],
        ["They had hepatitis B.", "Patients with hepatitis C.", "None had both."],
        ["We compared groups A and B.", "Results were alike."],
        ["LIPIDS OF M. TUBERCULOSIS (FIG. 2).", "THEY ARE LONG."],
        ["lipids of m. tuberculosis, e.g. waxes (fig. 2).", "they are long."],
        ["They lacked protein S.", "Thrombosis followed."],
        ["It needs proteins C and S.", "Warfarin lowers both."],
        ["We measured hemoglobin S.", "Anemia was rare."],
        ["Cells passed from G1 to S.", "This took an hour."],
        ["Cells stopped in G2/M.", "Western blots show it."],
        ["Platelets fell to 90 x 109/L.", "Bleeding followed."],
        ["The U.S. Preventive Services Task Force met.", "Dr. J. Riordan spoke."],
        ["they lacked vitamin d.", "rickets followed."],
        ["THEY LACKED PROTEIN S.", "THROMBOSIS FOLLOWED."],
    ],
)
def test_initials_and_text_of_one_case(parts):
    assert sentences(" ".join(parts)) == parts


@pytest.mark.parametrize("gap", [" ", ""])
@pytest.mark.parametrize(
    "parts",
    [
        ["It eased nasal symptoms.;", "Eighty subjects took part.;", "24 left.;", "both agreed."],
        ["Itch fell (P<.05).;", "IgE did not."],
        ["Is it safe?;", "We gave 5 mg i.v.;", "The dose held in hepatitis B.;", "None died."],
        ["it eased nasal symptoms.;", "eighty subjects took part."],
        ["It eased nasal symptoms.", "METHODS: A trial.", "Eighty subjects took part."],
        ["We gave it (5 mg b.i.d.; n = 8; Acme Inc.; San Diego) for p.Phe508del."],
    ],
)
def test_the_joined_sections_of_an_abstract_are_sentences(parts, gap):
    assert sentences(gap.join(parts)) == parts
