"""Marked-up documents, and made-up tables in the layout of the standard ones."""

import gzip
import json
import re

import pytest

from gram_cnn.core.document import Document, Mention
from gram_cnn.linking import standard


@pytest.fixture(scope="session")
def marked():
    """Makes a document whose mentions are in braces, as in `{gout}` or `{Gene:p53}`."""

    def document(text, type="Disease", concept_id=None):
        plain, mentions = "", []
        for place, part in enumerate(re.split("[{}]", text)):
            if place % 2:
                own_type, _, part = part.rpartition(":")
                span = len(plain), len(plain) + len(part)
                mentions.append(Mention(*span, part, own_type or type, concept_id=concept_id))
            plain += part
        return Document("1", plain, mentions)

    return document


def table(text):
    return "".join(line.replace(" ! ", "\t").replace("_", "") + "\n" for line in text.splitlines())


def record(pmid, title, *mentions):
    rows = [
        f"{pmid}\t{title.index(text)}\t{title.index(text) + len(text)}\t{text}\t{type}\t{id}\n"
        for text, type, id in mentions
    ]
    return f"{pmid}|t|{title}\n{pmid}|a|None.\n{''.join(rows)}\n"


TABLES = {
    "mesh": table("""\
D01 ! Hepatolenticular Degeneration ! Wilson Disease ! C10.1 ! _
D02 ! Gout ! _ ! C05.1 ! _
D03 ! Methotrexate ! _ ! D03.1 ! _
D04 ! Humans ! Homo sapiens ! B01.1 ! 9606
D05 ! Mice ! Mouse ! B01.2 ! 10090|10092
D06 ! Salmonella typhimurium ! _ ! B03.1 ! 90371
D07 ! Diabetes Mellitus, Type 1 ! Insulin-Dependent Diabetes ! C19.1 ! _
D08 ! Zinc ! _ ! D01.1 ! _
D09 ! Bradykinin ! _ ! D12.644.456.1 ! _
D10 ! Imatinib Mesylate ! _ ! D02.1 ! _
D12 ! Prunus avium ! _ ! B01.3 ! 140311|23207
D11 ! Proteins ! _ ! D12.776 ! _"""),
    "mesh_supplement": table("""\
C01 ! remdesivir ! _ ! D03
C02 ! PDCD1 protein, human ! programmed death 1 protein, human ! D11"""),
    "mondo": json.dumps(
        [
            {"id": "1", "name": "podagra", "xrefs": [{"namespace": "MESH", "id": "D02"}]},
            {"id": "2", "name": "copper storage", "synonyms": ["Wilson's disease"]},
        ]
    ),
    "hgnc": table("""\
HGNC ID ! Approved symbol ! Approved name ! Alias symbols ! NCBI Gene ID(supplied by NCBI) ! \
UniProt ID(supplied by UniProt) ! Mouse genome database ID(supplied by MGI) ! \
Rat genome database ID(supplied by RGD) ! Previous symbols ! Locus type
HGNC:1 ! TP53 ! tumor protein p53 ! p53, LFS1 ! 7157 ! P1 ! MGI:1 ! RGD:1 ! _ ! protein product
HGNC:2 ! TP53CP ! p53 competing protein ! p53CP ! 57019 ! _ ! _ ! _ ! _ ! unknown
HGNC:3 ! ERBB2 ! erb-b2 receptor 2 ! NEU, HER2 ! 2064 ! P3 ! MGI:3 ! _ ! _ ! protein product
HGNC:4 ! PDCD1 ! programmed cell death 1 ! PD1, PD-1 ! 5133 ! P4 ! _ ! _ ! _ ! protein product
HGNC:5 ! CDKN1A ! CDK inhibitor 1A ! p21, WAF1 ! 1026 ! P5 ! _ ! _ ! _ ! protein product
HGNC:6 ! TCEAL1 ! elongation factor A like 1 ! p21 ! 93380 ! P6 ! _ ! _ ! _ ! protein product
HGNC:7 ! PPP2CB ! phosphatase 2 subunit ! Abeta ! 5516 ! P7 ! _ ! _ ! _ ! protein product
HGNC:8 ! TG ! thyroglobulin ! _ ! 7038 ! P8 ! _ ! _ ! _ ! protein product
HGNC:9 ! MAPK1 ! MAP kinase 1 ! ERK, ERK2 ! 5594 ! P9 ! _ ! _ ! _ ! protein product
HGNC:10 ! MAPK3 ! MAP kinase 3 ! ERK1 ! 5595 ! P10 ! _ ! _ ! _ ! protein product
HGNC:13 ! EIF2AK3 ! eIF2 alpha kinase 3 ! PERK ! 9451 ! P13 ! _ ! _ ! _ ! protein product
HGNC:11 ! KNG1 ! kininogen 1 ! bradykinin ! 3827 ! P11 ! _ ! _ ! _ ! protein product
HGNC:14 ! FLT1 ! fms kinase 1 ! VEGFR1 ! 2321 ! P14 ! _ ! _ ! _ ! protein product
HGNC:12 ! VEGFA ! vascular growth factor A ! _ ! 7422 ! P12 ! _ ! _ ! VEGF ! protein product"""),
    "mgi": "ID\tsymbol\tsynonyms\n1\tTrp53\tp53\n3\tErbb2\t\n9\tCyp2e9\t\n",
    "rgd": "ID\tsymbol\tsynonyms\n1\tTp53\tTrp53;p53\n2\tCyp2e8\t\n",
    "famplex": "ERK,FPLX,ERK\nERK1/2,FPLX,ERK\nVEGF,FPLX,VEGF\n"
    "vascular endothelial growth factor,FPLX,VEGF\np21,UP,P5\np53,UP,P1\n",
    "cellosaurus": table("""\
text ! curie ! name ! predicate ! type ! provenance
HeLa ! cellosaurus:0030 ! HeLa ! rdfs:label ! _ ! pubmed:1,pubmed:2,pubmed:3
T cell ! cl:0000084 ! T cell ! rdfs:label ! _ ! _"""),
    "training": record(1, "Trp53 in mice", ("Trp53", "Gene", "22059"), ("mice", "Species", "10090"))
    + record(
        2,
        "The patients had toe ache",
        ("patients", "Species", "9606"),
        ("toe ache", "Disease", "D02"),
    )
    + record(3, "The royal ailment", ("royal ailment", "Disease", "D02")),
    "labelled": record(
        4, "MX is Trexall", ("MX", "Chemical", "D03"), ("Trexall", "Chemical", "D03")
    )
    + record(5, "gout", ("gout", "Disease", "D01"))
    + record(6, "Rats lack Tp53", ("Tp53", "Gene", "24842")),
    "test": record(3, "The royal ailment"),
}


@pytest.fixture(scope="session")
def tables(tmp_path_factory):
    """A folder that stands in for the downloads."""
    folder = tmp_path_factory.mktemp("tables")
    for row in standard._table():
        path = folder / row["name"]
        path.parent.mkdir(exist_ok=True)
        content = TABLES[row["role"]].encode()
        path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)
    return folder


@pytest.fixture
def cache(tables, tmp_path, monkeypatch):
    """An empty cache, with the made-up tables in place of the downloads."""
    monkeypatch.setenv("GRAM_CNN_DATA", str(tables))
    monkeypatch.setenv("GRAM_CNN_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"
