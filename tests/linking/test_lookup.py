import random

from gram_cnn.linking.lookup import Lookup


def test_a_saved_table_answers_as_a_list_of_its_rows_does(tmp_path):
    generator = random.Random(0)

    def key():
        return "".join(generator.choices("ab é", k=generator.randint(1, 6)))

    rows = [[key(), str(number), "x" * 30] for number in range(5000)]
    Lookup.of(rows).save(tmp_path / "table.tsv.zst")
    in_order = sorted(rows, key=lambda row: row[0])
    for table in (Lookup.of(rows), Lookup.open(tmp_path / "table.tsv.zst")):
        for wanted in ["", "zz", "\udc80", *(key() for _ in range(100))]:
            assert table.get(wanted) == [row[1:] for row in rows if row[0] == wanted]
            starting = [row for row in in_order if row[0].startswith(wanted)]
            assert list(table.starting_with(wanted)) == starting


def test_an_empty_table():
    assert Lookup.of([]).get("a") == list(Lookup.of([]).starting_with("")) == []
