import gzip

import pytest

from gram_cnn.core.errors import InputError
from gram_cnn.linking import table, vocabulary
from gram_cnn.linking.concept import Concept
from gram_cnn.linking.vocabulary import read_vocabulary

EXPECTED = [("X1", "Gout, Acute", ("podagra", "t(9;22) gout")), ("X2", "Ménière disease", ())]
FORMS = {
    "rows": "X1\tGout, Acute\nX1\tpodagra\nX2\tMénière disease\nX1\tt(9;22) gout\n",
    "columns": "# mine\nX1\tGout, Acute\tpodagra|t(9;22) gout\nX2\tMénière disease\t\n",
    "quoted tsv": '"X1"\t"Gout, Acute"\tpodagra\tt(9;22) gout\nX2\tMénière disease',
    "csv": 'X1,"Gout, Acute",podagra,t(9;22) gout\nX2,Ménière disease,,\n',
    "semicolons": 'X1;Gout, Acute;podagra;"t(9;22) gout"\n;;;\nX2;Ménière disease\n',
    "header": "My terms\n\nPreferred Label,Notes,Concept ID,Synonyms\n"
    '"Gout, Acute","two\nlines",X1,podagra; t(9;22) gout\nMénière disease,,X2\n',
    "ctd": '# The "terms\n# DiseaseName\tDiseaseID\tAltDiseaseIDs\tParentIDs\tSynonyms\n#\n'
    "Gout, Acute\tX1\tY1\tP1\tpodagra|t(9;22) gout\nMénière disease\tX2\t\tP1\t\n",
    "medic": "X1|Y1||Gout, Acute|podagra|t(9;22) gout\nX2||Ménière disease\n",
    "obo": """format-version: 1.4

[Term]
id: X1 ! gout
name: Gout\\, Acute {a:b="x}!", source="me"}
alt_id: Y1
synonym: "podagra" EXACT []
synonym: "arthritis" BROAD []
synonym: "t(9;22) gout" RELATED [PMID:1]

[Term]
id: X3
name: old gout
is_obsolete: true {a:b="x"} ! gone

[Typedef]
id: part_of
name: part of

[Term]
id: X2
name: Ménière disease
""",
}


def read(tmp_path, content, name="terms.txt"):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_vocabulary(tmp_path / name)[0]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_concepts(tmp_path, form):
    concepts = read(tmp_path, FORMS[form])
    assert [(c.id, c.name, tuple(n for n, _ in c.names()[1:])) for c in concepts] == EXPECTED
    assert concepts[0].other_ids == (("Y1",) if "Y1" in FORMS[form] else ())
    assert read(tmp_path, "\ufeff\r\n" + FORMS[form].replace("\n", " \r\n") + "\r\n") == concepts
    assert read(tmp_path, gzip.compress(FORMS[form].encode()), "terms.gz") == concepts


def test_tells_a_header_from_a_row(tmp_path):
    assert read(tmp_path, "synonyms,name,id\na|b,gout,7") == [Concept("7", "gout", ("a", "b"))]
    assert read(tmp_path, "X7,lipid,label") == [Concept("X7", "lipid", ("label",))]


def test_reads_the_columns_that_it_understands_and_names_the_rest(tmp_path):
    (tmp_path / "icd.csv").write_text("code,description,chapter\nM10,Gout,Joints\n")
    assert read_vocabulary(tmp_path / "icd.csv") == (
        [Concept("M10", "Gout")],
        '; ids from "code"; names from "description"; not read: "chapter"',
    )
    (drug,) = read(tmp_path, "drug,rxcui\naspirin,1191\n")
    assert (drug.id, drug.names(), drug.kind()) == ("1191", [("aspirin", "name")], "chemical")
    assert read(tmp_path, "ICD-10;Long_Desc\nM10;Gout\n")[0].kind() == "disease"


def test_a_column_that_groups_rows_holds_no_synonyms(tmp_path):
    concepts = read(tmp_path, "M10,Gout,Joints\nM05,Arthritis,Joints\nJ45,Asthma,Lungs\n")
    assert [concept.synonyms for concept in concepts] == [()] * 3


def test_reads_hgncs_download(tmp_path):
    (gene,) = read(
        tmp_path,
        "HGNC ID\tApproved symbol\tApproved name\tStatus\tPrevious symbols\tAlias symbols\t"
        "Alias names\tChromosome\n"
        'HGNC:1\tERBB2\terb-b2, avian\tApproved\tNGL\tNEU, HER2\t"a, b", "c"\t17q12\n'
        "HGNC:2\tOLD\tsymbol withdrawn\tSymbol Withdrawn\n",
    )
    assert gene.synonyms == ("erb-b2, avian", "NEU", "HER2", "a, b", "c")
    assert (gene.name, gene.looser) == ("ERBB2", {"related": ["NGL"]})


def test_commas_among_synonyms_may_list_or_invert(tmp_path):
    rows = 'id,name,synonyms\n1,gout,"podagra, gouty arthritis"\n2,sickle anemia,"Anemia, Sickle"'
    gout, anemia = read(tmp_path, rows)
    assert gout.looser == {"related": ["podagra", "gouty arthritis"]}
    assert (anemia.synonyms, anemia.looser) == (("Anemia, Sickle",), {})


def test_a_medic_concept_goes_by_its_mesh_id(tmp_path):
    assert read(tmp_path, "12|D1||gout") == [Concept("D1", "gout", (), ("12",), "Disease")]


def test_several_ids_in_a_cell_are_one_concepts(tmp_path):
    assert read(tmp_path, "id,name\nD1|12,gout") == [Concept("D1", "gout", (), ("12",))]


def test_reads_a_type_column(tmp_path):
    assert read(tmp_path, "id,name,type\n7,ABC1,Gene") == [Concept("7", "ABC1", type="Gene")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no concept"),
        ("id\tname\n", "holds no concept"),
        ("X1\tgout\nX2\n", ":2: expected an id and a name"),
        ("gout\nasthma\n", ":1: expected an id and a name"),
        ("acute gout\tX1\n", ":1: (expected an id first|cannot tell the id)"),
        ("aspirin,1191\nibuprofen,5640\n", ":1: expected an id first"),
        ("Nummer,Bezeichnung,Kapitel\nM10,Gicht,Gelenke\n", ":1: cannot tell .* Nummer, Bez"),
        ("medicine,ref\naspirin,1191\n", ":1: cannot tell the id"),
        ("key,label\ngout,Gout\n", ":1: cannot tell the id"),
        ("id,name\nX1,Gout, Acute\n", ":2: this row has 3 cells"),
        ('id,name\nX1,"gout\nX2,asthma\n', ":2: the file is cut short, or a quoted cell"),
        ("X1||gout\nX2||asthma\nX3\n", ":3: expected a MEDIC row"),
        ("[Term]\nname: gout\n", ":1: this .Term. has no id"),
        ("[Term]\nid: X1\nsynonym: gout\n", ":3: a synonym must be in double quotes"),
        ("X1\tMénière".encode("latin-1"), ":1: this is not utf-8"),
    ],
)
def test_bad_files_are_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


def test_a_cut_gzip_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="cut short"):
        read(tmp_path, gzip.compress(b"X1\tgout\n")[:-6], "terms.gz")


def test_too_large_a_vocabulary_is_refused_before_it_is_parsed(tmp_path, monkeypatch):
    monkeypatch.setattr(table, "MOST_ROWS", 100)
    with pytest.raises(InputError, match="at most 100 rows"):
        read(tmp_path, "X1,gout\n" * 101)
    monkeypatch.setattr(vocabulary, "MOST_BYTES", 1_000_000)
    with pytest.raises(InputError, match="1 MB"):
        read(tmp_path, gzip.compress(b"X1,gout\n" * 200_000), "terms.gz")
