"""The terms of --lexicon, however they were saved."""

import gzip

import pytest

from gram_cnn import GramCnnError
from gram_cnn.training import lexicons

BOTH = ["Wilson disease", "gout"]


@pytest.mark.parametrize(
    ("name", "content", "terms"),
    [
        ("a.txt", '\ufeffgout \r\n\r\n"gout"\tWilson  disease|gout', BOTH),
        ("a.txt", "β-thalassemia", ["beta - thalassemia"]),
        ("a.txt", "Anemia, Sickle\n1,25-D", ["1 , 25 - D", "Anemia , Sickle"]),
        ("a.txt", "1,25-D\n2,4-D", ["1 , 25 - D", "2 , 4 - D"]),
        ("a.tsv", "TP53\tp53\nERBB2\tHER2", ["ERBB2", "HER2", "TP53", "p53"]),
        ("a.csv", 'gout,podagra\n"Anemia, Sickle"', ["Anemia , Sickle", "gout", "podagra"]),
        ("a.tsv", "COVID\tlipid", ["COVID", "lipid"]),
        ("a.txt", "D1,gout", ["gout"]),
        ("a.csv", "\ufeffD1;gout\r\n\r\nD2;Wilson disease\r\n", BOTH),
        ("a.tsv.gz", "MESH:D1\tgout\tWilson disease", BOTH),
        ("a.csv", "Name,Concept ID\ngout,7\nWilson disease,8", BOTH),
        ("a.csv", "code,description,chapter\nM10,gout,XIII", ["gout"]),
        ("a.obo", "[Term]\nid: D:1\nname: gout", ["gout"]),
    ],
)
def test_lists_and_tables(tmp_path, name, content, terms):
    pack = gzip.compress if name.endswith(".gz") else bytes
    (tmp_path / name).write_bytes(pack(content.encode()))
    assert lexicons.read(tmp_path / name) == terms


@pytest.mark.parametrize(("content", "message"), [(b" \n", "no terms"), (b"\xe9", "not utf-8")])
def test_refusals(tmp_path, content, message):
    (tmp_path / "terms.txt").write_bytes(content)
    with pytest.raises(GramCnnError, match=message):
        lexicons.read(tmp_path / "terms.txt")
