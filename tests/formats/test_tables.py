"""CSV, TSV and spreadsheets, and JSON records with the same columns."""

import datetime
import io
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
LONG = "Aspirin helps " + "many and " * 20 + "more."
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
    assert report["sheets named 'Sheet' passed over"] == 1
    assert "rows of the sheet 'Results' read with the text from 'Title', 'Abstract'" in str(report)
    sheet["BZ1048576"] = "a stray cell"
    book.save(tmp_path / "b.xlsx")
    (tmp_path / "c.xlsx").write_bytes((tmp_path / "a.xlsx").read_bytes()[:-40])
    for name, problem in ("b.xlsx", "stray cell"), ("c.xlsx", "damaged"):
        with pytest.raises(InputError, match=problem):
            list(formats.read(tmp_path / name))


@pytest.fixture
def workbook(read):
    def run(sheets, **options):
        book, file = openpyxl.Workbook(), io.BytesIO()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(file)
        return read(file.getvalue(), "a.xlsx", **options)

    return run


@pytest.mark.parametrize(
    "notes",
    [
        [["This search was run in May by the library."]],
        [["Notes"], ["This search was run in May."]],
        [["Column", "Description"], ["PMID", "The number of the paper."]],
        [["Title", "Our search for gout"], ["Date", "May"]],
    ],
)
def test_a_read_me_sheet_is_never_the_documents(workbook, notes):
    papers = [["PMID", "Paper", "Abstract (EN)"], [7, "Gout", LONG], [8, "Flu", LONG]]
    assert texts(workbook({"Read me": notes, "Papers": papers})) == [("7", LONG), ("8", LONG)]
    papers[0][2] = "Resumen"
    with pytest.raises(InputError, match=r"sheet 'Papers' may hold documents.*'Resumen'"):
        workbook({"Read me": notes, "Papers": papers})
    assert len(workbook({"Read me": notes, "Papers": papers}, text_columns="Resumen")) == 2


def test_a_smaller_sheet_of_papers_that_is_not_read_is_an_error(workbook):
    first = [["PMID", "Abstract"], *([number, LONG] for number in range(1, 5))]
    second, errors = [["PMID", "Paper", "Resumen"], [9, "Gota", LONG]], []
    assert len(workbook({"A": first, "B": second}, on_error=errors.append)) == 4
    assert ["sheet 'B'" in str(error) for error in errors] == [True]


@pytest.mark.parametrize(
    "header",
    ["Title,Author Abstract", "Title of article,Abstract", "Title,Abstracts", "TI,AB"],
)
def test_titles_and_abstracts_under_other_names(read, header):
    (document,) = read(f"PMID,{header},Notes\n7,On the gout,{LONG},Read it again\n", "a.csv")
    assert (document.text, document.metadata["title"]) == (f"On the gout {LONG}", "On the gout")


@pytest.mark.parametrize("empty_rows", [0, 100])
def test_a_column_with_more_prose_is_never_passed_over(read, empty_rows):
    rows = "P0,Heart,,Seen.\n" * empty_rows + f"P1,Heart,{LONG},Call her again\n"
    with pytest.raises(InputError, match=r"'Report text' may hold text.*'Clinic'"):
        read(f"patient_id,Clinic,Report text,Note\n{rows}", "a.csv")


@pytest.mark.parametrize("name", ["Source text", "Author comments", "Publication summary"])
def test_a_detail_of_a_citation_is_told_from_text(read, name):
    assert read(f"Title,Funding Texts\nGout,{LONG}\n", "a.csv")[0].text == "Gout"
    with pytest.raises(InputError, match=f"'{name}' may hold text"):
        read(f"Title,{name}\nGout,{LONG}\n", "a.csv")


def test_the_report_says_what_was_read(read, report):
    content = f"PMID,Title,References,Remark\n7,On the gout of kings,{LONG},Read it again\n"
    read(content, "a.csv", report=report)
    assert report.lines()[-1] == (
        "rows read with the text from 'Title' (titles only, no abstracts) and the id from 'PMID',"
        " leaving out 'Remark': 1"
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_web_of_science(read, encoding):
    header = ["PT", "TI", "SO", "ID", "AB", "FX", "DI", "PM", "UT"]
    row = ["J", "Gout", "GUT", "PAIN", "It hurts.", LONG, "10.1000/x", "7", "WOS:1", ""]
    (document,) = read(table([header, row], "\t").encode(encoding), "savedrecs.txt")
    assert (document.id, document.text) == ("7", "Gout It hurts.")
    assert document.metadata.items() >= {"pmid": "7", "doi": "10.1000/x", "ID": "PAIN"}.items()


def test_stand_ins_are_no_ids_and_no_abstracts(read):
    rows = "0,NA,A.,NA\nNA,,B.,[No abstract available]\nPUBMED 7,doi:10.1000/x,C.,\n"
    documents = read(f"PubMed ID,DOI,Title,Abstract\n{rows}", "a.csv")
    assert texts(documents) == [("1", "A."), ("2", "B."), ("7", "C.")]
    assert [len(d.metadata) for d in documents] == [1, 1, 3]


@pytest.mark.parametrize("cell", ["31,234,567", "31 234 567", "31.234.567", "PMID: 31234567"])
def test_a_pmid_as_a_spreadsheet_shows_it(read, cell):
    assert read(f"PMID;Title\n{cell};Gout.\n", "a.csv")[0].id == "31234567"


def test_the_rest_of_a_cut_row_is_not_lost_in_silence(read):
    with pytest.raises(InputError, match=r"a.tsv:3: the row's text is in another column"):
        read(f"PMID\tAbstract\n7\tAim: {LONG}\nResults: {LONG}\n", "a.tsv")


def test_a_second_table_with_other_columns_is_refused(read):
    with pytest.raises(InputError, match=r"a.csv:4: another table starts"):
        read(table() + table([row[::-1] for row in ROWS]), "a.csv")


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
