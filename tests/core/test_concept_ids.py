import pytest

from gram_cnn.core import concept_ids


@pytest.mark.parametrize(
    ("predicted", "gold", "lenient", "strict"),
    [
        ("D1", " MeSH:D1", True, True),
        ("12", "OMIM:12 ", True, True),
        ("NCBIGene:7157", "7157", True, True),
        ("NCBITaxon:9606", "9606", True, True),
        ("CVCL:0030", "CVCL_0030", True, True),
        ("HP:12", "DOID:12", False, False),
        ("D1", "D1|D2", True, False),
        ("D2|D1", "D1+D2", True, True),
        ("D1|D3", "D1|D2", False, False),
        (None, "-1", True, True),
        ("D1", "-1", False, False),
        (None, "D1", False, False),
        ("D1", "D1|-1", True, True),
    ],
)
def test_matches(predicted, gold, lenient, strict):
    assert concept_ids.matches(predicted, gold) is lenient
    assert concept_ids.matches(predicted, gold, strict=True) is strict


def test_an_alternative_id_counts():
    assert not concept_ids.matches("C1", "OMIM:12")
    assert concept_ids.matches("C1", "OMIM:12", {"C1": ["C1", "12"]}.get, strict=True)
