"""CSV, TSV and spreadsheets, and JSON records with the same columns."""

import datetime
import json

import openpyxl
import pytest

from gram_cnn import formats
from gram_cnn.core.errors import InputError

ROWS = [
    ["PMID", "Title", "Abstract", "Publication Year", "Group"],
    ["7", "Gout.", "Aspirin helps.", "2020", "a"],
    ["8", "Asthma.", "", "", "b"],
]
TEXTS = [("7", "Gout. Aspirin helps."), ("8", "Asthma.")]
METADATA = {"pmid": "7", "title": "Gout.", "year": "2020", "Group": "a"}


def table(rows=ROWS, delimiter=","):
    return "".join(delimiter.join(row) + "\n" for row in rows)


def texts(documents):
    return [(d.id, d.text) for d in documents]


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.txt"])
def test_any_separator_under_any_name(read, name, delimiter, vary):
    documents = read(vary(table(delimiter=delimiter)), name)
    assert (texts(documents), documents[0].metadata) == (TEXTS, METADATA)


@pytest.mark.parametrize(
    "content",
    [
        table([[name.upper() for name in ROWS[0]], *ROWS[1:]]),
        "My search, of May\n\n" + table(),
        "Abstract,,,,\n,,,,\n" + table(),
        "sep=;\n" + table(delimiter=";"),
        table().replace("\n", "\n,,,,\n\n"),
        table().replace("\n", ",,\n"),
        table(delimiter=", "),
        table().replace("7,", "7.0,"),
        table([[f'"{cell}"' for cell in row] for row in ROWS]),
        table([row[::-1] for row in ROWS]),
        table(ROWS[:2]) + "\ufeff" + table([ROWS[0], ROWS[2]]),
    ],
)
def test_as_people_save_them(read, content):
    assert texts(read(content, "a.csv")) == TEXTS


def test_quotes_are_quoting_or_text(read):
    quoted = 'id,text\n1,"He said ""gout"",\nthen left."\n'
    assert texts(read(quoted, "a.csv")) == [("1", 'He said "gout",\nthen left.')]
    raw = 'id\ttext\n1\t"Gout" hurts\n2\t"Asthma\n3\tFlu of 5"\n4\t"a ""b"""\n'
    assert [d.text for d in read(raw, "a.tsv")] == ['"Gout" hurts', '"Asthma', 'Flu of 5"', 'a "b"']


@pytest.mark.parametrize(
    ("row", "problem"),
    [("2,a,b\n", "3 cells"), ('2,"a" b\n', "a quoted cell"), ('2,"a', "cut short")],
)
def test_a_bad_row_costs_only_itself(read, row, problem):
    errors = []
    assert texts(read(f"id,text\n1,x\n{row}", "a.csv", on_error=errors.append)) == [("1", "x")]
    assert [(error.line, problem in error.problem) for error in errors] == [(3, True)]


@pytest.mark.parametrize("name", ["a.tsv", "a.txt", "a.conll"])
def test_a_table_of_patients_is_no_column_file(read, name):
    documents = read("P1\tHe has gout.\tO\nP2\tShe has asthma.\tB\n", name)
    assert texts(documents) == [("P1", "He has gout."), ("P2", "She has asthma.")]
    assert documents[1].metadata["column_3"] == "B"


@pytest.mark.parametrize("cell", ["gout", "has gout", "He\xa0has\xa0gout"])
def test_short_texts_beside_ids_are_not_tokens(read, cell):
    documents = read(f"P1\t{cell}\tO\nP2\t{cell}\tB\n", "a.tsv", text_columns=[2])
    assert texts(documents) == [("P1", cell), ("P2", cell)]


@pytest.mark.parametrize(
    ("content", "listed"),
    [
        ("patient,complaint\nP1,He has gout.\n", "'patient', 'complaint'"),
        ("id,abstract,text\n1,a,b\n", "both 'abstract' and 'text'"),
        ("id,notes,summary\n1,a,b\n", "both 'notes' and 'summary'"),
        (f"Title,Resumen\nGota,{'muy ' * 40}\n", "'Resumen' may hold text"),
        ("kind,what\ntext,He has gout.\n", "'kind', 'what'"),
        ("7\tGout is bad.\tAspirin helps a lot.\n8\tFlu is too.\tRest helps a lot.\n", "numbers"),
    ],
)
@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
def test_unclear_columns_are_listed(read, content, listed, name):
    with pytest.raises(InputError, match=listed):
        read(content, name)


def test_lines_of_prose_are_not_cut_at_their_commas(read):
    with pytest.raises(InputError, match="input_format='lines'"):
        read("Aspirin, a drug, helps.\nGout, a disease of the joints.\n", "a.csv")
    with pytest.raises(InputError, match="input_format='lines'"):
        read("Aspirin, which helps a lot.\nGout, a disease of the joints.\n", "a.csv")


def test_columns_by_name_or_number(read):
    content = "id,Patient,Complaint,text\n1,P1,He has gout.,x\n"
    (document,) = read(content, "a.csv", id_column="patient", text_columns="complaint")
    assert (document.id, document.text) == ("P1", "He has gout.")
    assert document.metadata == {"Patient": "P1", "source_id": "1", "source_text": "x"}
    assert texts(read(table(ROWS[1:]), "a.csv", text_columns=[2, 3])) == TEXTS
    with pytest.raises(InputError, match=r"no column 'Body'.*'PMID', 'Title'"):
        read(table(), "a.csv", text_columns=["Title", "Body"])


def test_a_workbook(tmp_path, report):
    book = openpyxl.Workbook()
    book.active.append(["About this search"])
    sheet = book.create_sheet("Results")
    for row in [
        ["A title"],
        [],
        ROWS[0],
        [7, *ROWS[1][1:3], 2020, datetime.date(2020, 1, 2)],
        ROWS[2],
    ]:
        sheet.append([None, *row])
    book.save(tmp_path / "a.xlsx")
    documents = list(formats.read(tmp_path / "a.xlsx", report=report))
    assert texts(documents) == TEXTS
    assert documents[0].metadata.items() >= (METADATA | {"Group": "2020-01-02"}).items()
    assert report["sheets passed over, as no column is clearly their text"] == 1
    sheet["XFD1048576"] = "a stray cell"
    book.save(tmp_path / "b.xlsx")
    (tmp_path / "c.xlsx").write_bytes((tmp_path / "a.xlsx").read_bytes()[:-40])
    for name in ("b.xlsx", "c.xlsx"):
        with pytest.raises(InputError, match="Save it as CSV"):
            list(formats.read(tmp_path / name))


def test_json_records_with_a_title_and_an_abstract(read):
    records = [{"pmid": 7, "title": "Gout.", "abstract": "Aspirin helps.", "n": [1]}]
    records.append({"pmid": 8, "title": "Asthma.", "abstract": None})
    documents = read("\n".join(map(json.dumps, records)), "a.jsonl")
    assert texts(documents) == TEXTS
    assert documents[0].metadata == {"pmid": 7, "title": "Gout.", "n": [1]}
    assert [p.kind for p in documents[0].passages] == ["title", "abstract"]
    chosen = read('{"key": "k", "text": "x", "de": "Gicht"}', text_columns=["de"])
    assert texts(chosen) == [("k", "Gicht")]


def test_the_command_passes_the_columns_through(cli, tmp_path):
    (tmp_path / "a.csv").write_text("Nr;Befund;Year\nP1;Gicht;2020\n")
    refused = cli("convert", tmp_path / "a.csv", "--output_format=jsonl", status=1)
    assert "--text_columns from: 'Nr', 'Befund', 'Year'" in refused.stderr
    flags = ["--id_column=Nr", "--text_columns=Befund", "--output_format=jsonl"]
    record = json.loads(cli("convert", tmp_path / "a.csv", *flags).stdout)
    assert record == {"id": "P1", "text": "Gicht", "entities": [], "Nr": "P1", "year": "2020"}
