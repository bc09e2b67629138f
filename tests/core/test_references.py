"""Which mentions are counted together, and where concepts and documents lead."""

import pytest

from gram_cnn import Document, Mention
from gram_cnn.core import references
from gram_cnn.core.document import Passage


def referents(type, concept_id=None, name=None, text="x"):
    return references.referents(Mention(0, 1, text, type, None, concept_id, name))


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        (("Modifier", "D009223"), ("SpecificDisease", "MeSH:D009223"), True),
        (("Chemical", "C012655"), ("Chemical", "MESH:C012655"), True),
        (("CellLine", " CVCL_1452"), ("CellLine", "CVCL:1452"), True),
        (("Gene", "FPLX:AKT"), ("Chemical", "FPLX:AKT"), True),
        (("Variant", "HGVS:KRAS:p.Gly12Asp"), ("Variant", "HGVS:Kras:p.Gly12Asp"), False),
        (("Gene", "9606"), ("Species", "9606"), False),
        (("Gene", "NCBIGene:9606"), ("Gene", "NCBITaxon:9606"), False),
        (("Disease", "-1", None, "Lung\ncancer"), ("Disease", None, None, "lung  CANCER"), True),
        (("Gene", None, None, "insulin"), ("Chemical", None, None, "insulin"), False),
        (("Disease", None, None, "Wheals"), ("Disease", None, None, "wheal"), True),
        (("Disease", None, None, "WHEALS"), ("Disease", None, None, "wheals"), True),
        (("Gene", None, None, "Fas"), ("Gene", None, None, "FA"), False),
        (("Gene", "7157"), ("Gene", None, None, "7157"), False),
    ],
)
def test_what_is_one_concept(first, second, same):
    assert (referents(*first)[0].key == referents(*second)[0].key) == same


def test_a_composite_has_each_concept_and_a_variant_keeps_its_bars():
    parts = referents("Disease", "D1|D2|D1", "Breast|Ovary|Breast")
    assert [part[1:] for part in parts] == [("D1", "Breast"), ("D2", "Ovary")]
    assert len(referents("Gene", "FPLX:AKT|FPLX:ERK")) == 2
    for variant in ("c|SUB|C|468|T", "HGVS:CFTR:c.621+1G>T"):
        assert [part.id for part in referents("Variant", variant)] == [variant]


@pytest.mark.parametrize(
    ("concept_id", "url"),
    [
        ("MESH:D003924", "https://meshb.nlm.nih.gov/record/ui?ui=D003924"),
        ("MESH:C000606551", "https://meshb.nlm.nih.gov/record/ui?ui=C000606551"),
        ("NCBIGene:7157", "https://www.ncbi.nlm.nih.gov/gene/7157"),
        ("NCBITaxon:9606", "https://www.ncbi.nlm.nih.gov/Taxonomy/Browser/wwwtax.cgi?id=9606"),
        ("CVCL:0030", "https://www.cellosaurus.org/CVCL_0030"),
        ("MGI:98834", "https://www.informatics.jax.org/marker/MGI:98834"),
        ("RGD:3889", "https://rgd.mcw.edu/rgdweb/report/gene/main.html?id=3889"),
        ("rs334", "https://www.ncbi.nlm.nih.gov/snp/rs334"),
        ("FPLX:Notch", "https://identifiers.org/fplx:Notch"),
        (
            "HGVS:CFTR:c.621+1G>T",
            "https://www.ncbi.nlm.nih.gov/clinvar/?term=CFTR%5Bgene%5D+c.621%2B1G%3ET",
        ),
        ("7157", ""),
        ("NCBIGene:7157/../x", ""),
        ("javascript:alert(1)", ""),
    ],
)
def test_concept_pages(concept_id, url):
    assert references.concept_url(concept_id) == url


@pytest.mark.parametrize(
    ("metadata", "url"),
    [
        ({}, ""),
        ({"pmid": 7, "doi": "10.1/x"}, "https://pubmed.ncbi.nlm.nih.gov/7/"),
        ({"pmid": "", "pmcid": "PMC12"}, "https://pmc.ncbi.nlm.nih.gov/articles/PMC12/"),
        ({"doi": '10.1/a<b>#"'}, "https://doi.org/10.1/a%3Cb%3E%23%22"),
        ({"PMID": 7.0}, "https://pubmed.ncbi.nlm.nih.gov/7/"),
        ({"pmid": "0", "url": "https://example.org/a?b=1"}, "https://example.org/a?b=1"),
        ({"url": "javascript:alert(1)"}, ""),
        ({"pmid": "javascript:alert(1)", "doi": ["10.1/x"]}, ""),
    ],
)
def test_document_pages(metadata, url):
    assert references.cite(Document("1234567", "Gout.", metadata=metadata)).url == url


def test_a_pubtator_record_is_cited_by_its_title_and_pmid():
    document = Document("10491763", "Gout. Ouch", passages=[Passage(0, 5, "title")])
    citation = references.cite(document)
    assert (citation.title, citation.url) == ("Gout.", "https://pubmed.ncbi.nlm.nih.gov/10491763/")
    document.id = "12"
    assert not references.cite(document).url
