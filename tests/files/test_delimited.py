"""Delimited text, as people save it."""

import gzip

import pytest

from gram_cnn.core.errors import InputError
from gram_cnn.files import delimited

TABLE = [["id", "name"], ["D1", "Anemia, Sickle Cell"], ["D2", "β-thalassaemia"]]


def cells(path, **options):
    return [row for _, row in delimited.read(path, **options)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize(
    "text",
    [
        'id,name\nD1,"Anemia, Sickle Cell"\nD2,β-thalassaemia',
        'id, name \r\n\r\nD1, "Anemia, Sickle Cell" \r\n,\r\nD2, β-thalassaemia\r\n',
        "id;name\rD1;Anemia, Sickle Cell\rD2;β-thalassaemia\r",
        "sep=|\nid|name\nD1|Anemia, Sickle Cell\nD2|β-thalassaemia\n",
        'id\tname\nD1\t"Anemia, Sickle Cell"\nD2\tβ-thalassaemia\n',
    ],
)
def test_every_way_of_saving_gives_the_same_cells(tmp_path, text, encoding):
    (tmp_path / "t.gz").write_bytes(gzip.compress(text.encode(encoding)))
    assert cells(tmp_path / "t.gz") == TABLE


def test_a_byte_order_mark_outranks_the_encoding_given(tmp_path):
    (tmp_path / "t").write_bytes("1,Sjögren\n".encode("utf-8-sig"))
    assert cells(tmp_path / "t", encoding="cp1252") == [["1", "Sjögren"]]


def test_rows_know_their_first_line(tmp_path):
    (tmp_path / "t").write_text('a,b\n\n1,"x\ny"\n2,z\n')
    assert [number for number, _ in delimited.read(tmp_path / "t")] == [1, 3, 5]


def test_stray_quotes_between_tabs_are_text(tmp_path):
    (tmp_path / "t").write_text('1\t"Silent" stroke\n2\t"Open\n3\tends"\n4\t"never\n')
    assert [name for _, name in cells(tmp_path / "t")] == [
        *('"Silent" stroke', '"Open', 'ends"', '"never')
    ]


def test_the_header_or_the_first_cell_settles_a_tie():
    assert delimited.separator_of(["D1;Anemia, Sickle Cell"]) == ";"
    lines = ["Made in May, 2020", "Checked, twice", "id;name", "D1;Gout, acute"]
    assert delimited.separator_of(lines, lambda row: "id" in row) == ";"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'a,b\n1,"x\n2,y\n', "t:2: the file is cut short, or a quoted cell"),
        (b"a,b\n1,Sj\xf6gren\n", "t:2: this is not utf-8 text"),
        ("a,b\n".encode("utf-16-le"), "t:1: this is not utf-8 text"),
        (gzip.compress(b"a" * 2_000_000), "larger than the limit of 1 MB"),
    ],
    ids=["quote", "cp1252", "no mark", "size"],
)
def test_faults_are_named(tmp_path, data, message):
    (tmp_path / "t").write_bytes(data)
    with pytest.raises(InputError, match=message):
        cells(tmp_path / "t", max_bytes=10**6)
