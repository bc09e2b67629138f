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


@pytest.mark.parametrize(
    ("field", "parts"),
    [
        ("D1| OMIM:2,3;4+5|-1", ["D1", "OMIM:2", "3", "4", "5"]),
        ("p|SUB|V|1764|M", ["p|SUB|V|1764|M"]),
        ("|INS|118_119|A", ["|INS|118_119|A"]),
        ("c|SUB|G|IVS16+1|A,c|DEL|35|G", ["c|SUB|G|IVS16+1|A", "c|DEL|35|G"]),
        ("HGVS:CFTR:c.621+1G>T", ["HGVS:CFTR:c.621+1G>T"]),
        ("HGVS:GBA:p.[Asp448His;His294Gln],rs334", ["HGVS:GBA:p.[Asp448His;His294Gln]", "rs334"]),
        ("HGVS:A:c.1A>G|HGVS:B:c.2del", ["HGVS:A:c.1A>G", "HGVS:B:c.2del"]),
        ("tmVar:p|SUB|V|600|E;RS#:113488022", ["tmVar:p|SUB|V|600|E", "RS#:113488022"]),
    ],
)
def test_a_variant_is_one_id(field, parts):
    assert concept_ids.parts(field) == parts


@pytest.mark.parametrize(
    ("predicted", "gold", "right"),
    [
        ("p|SUB|M|1764|V", "p|SUB|V|1764|M", False),
        ("p|SUB|V|1764|M", "p|SUB|V|1764|M", True),
        ("HGVS:SCN5A:p.Val1764Met", "p|SUB|V|1764|M", True),
        ("HGVS:SCN5A:p.Met1764Val", "p|SUB|V|1764|M", False),
        ("HGVS:SNCA:c.53A>T", "p|SUB|A|53|T", False),
        ("HGVS:CFTR:c.621+1G>T", "c|SUB|G|621+1|T", True),
        ("HGVS:CFTR:p.Gly542Ter", "tmVar:p|SUB|G|542|X", True),
        ("HGVS:CFTR:p.Phe508del", "p|DEL|508|F", True),
        ("HGVS:CFTR:c.1609_1610del", "c|DEL|1609|CA", True),
        ("HGVS:CFTR:c.1609del", "c|DEL|1609|CA", False),
        ("HGVS:GNPTG:p.Gly204ValfsTer17", "p|FS|G|204|V|17", True),
        ("HGVS:Kras:p.Gly12Asp", "HGVS:KRAS:p.Gly12Asp", False),
    ],
)
def test_variants_match_by_their_change(predicted, gold, right):
    assert concept_ids.matches(predicted, gold, strict=True) is right
