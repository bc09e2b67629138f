"""Round trips, and the report of what a format cannot hold."""

import csv
import dataclasses
import itertools
import json
import random

import pytest
from bioc import biocjson, biocxml

from gram_cnn import Document, GramCnnError, Mention, formats
from gram_cnn.core.document import Passage
from gram_cnn.core.errors import InputError

WORDS = ["ABC1", "α-7", "😀", "a|b", "<i>", "&amp;", '"q"', "x\u00a0y", "#", "e\u0301", "\u2028z"]
NAMES = {
    "jsonl": "o.jsonl.gz",
    "bioc": "o.xml",
    "bioc-json": "o.json",
    "brat": "o",
    "bc2gm": "o.eval",
}


def mention(text, start, end, kind="Gene", **fields):
    return Mention(start, end, text[start:end], kind, **fields)


def random_documents(seed, gaps, count=40):
    rng = random.Random(seed)
    for number in range(count):
        text, words = "", []
        for word in rng.choices(WORDS, k=rng.randint(0, 12)):
            words.append((len(text) + word.startswith("\u2028"), len(text) + len(word)))
            text += word + rng.choice(gaps)
        pairs = list(itertools.combinations_with_replacement(words, 2))
        document = Document(f"d{number:02}", text)
        document.entities = [
            mention(text, a[0], b[1], rng.choice(["G", "cell-line"]), concept_id=concept)
            for a, b in sorted(rng.sample(pairs, min(3, len(pairs))))
            for concept in rng.sample([None, "D1|D2", "OMIM:1"], 1)
        ]
        if len(words) > 2 and rng.random() < 0.5:
            document.passages = [Passage(0, words[0][1], "title"), Passage(words[1][0], len(text))]
        yield document


def there_and_back(documents, folder, format):
    path = folder / NAMES.get(format, f"o.{format}")
    report = formats.write(documents, path, format)
    return list(formats.read(path)), report


def essence(documents, fields=("start", "end", "text", "type", "concept_id")):
    return [
        (d.id, d.text, sorted(repr([getattr(m, f) for f in fields]) for m in d.entities))
        for d in documents
    ]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("format", ["jsonl", "bioc", "bioc-json", "brat", "pubtator", "bc2gm"])
def test_round_trips_keep_text_offsets_types_and_concepts(tmp_path, format, seed):
    line_ends = [] if format in ("pubtator", "bc2gm") else ["\n", "\r\n"]
    documents = list(random_documents(seed, [" ", "  ", "\t", "", *line_ends]))
    back, _ = there_and_back(documents, tmp_path, format)
    fields = [("start", "end", "text")] if format == "bc2gm" else []
    assert essence(back, *fields) == essence(documents, *fields)


@pytest.mark.parametrize("seed", range(3))
def test_column_files_keep_or_count_every_mention(tmp_path, seed):
    documents = list(random_documents(seed, [" ", "", "\n", ". "]))
    back, report = there_and_back(documents, tmp_path, "conll")
    assert len(back) == len(documents)
    for before, after in zip(documents, back, strict=True):
        assert "".join(after.text.split()) == "".join(before.text.split())
        written = {("".join(m.text.split()), m.type) for m in after.entities}
        assert written <= {("".join(m.text.split()), m.type) for m in before.entities}
    lost = sum(len(a.entities) - len(b.entities) for a, b in zip(documents, back, strict=True))
    assert lost == report["overlapping mentions not written"] > 0


def test_a_column_file_keeps_its_rows_and_takes_tags_from_the_mentions(tmp_path):
    rows = "###MEDLINE:5\n\nT cell\tNN\t{}\nacts\tVB\t{}\n\n"
    (tmp_path / "a.conll").write_text(rows.format("B-C", "O"))
    (document,) = formats.read(tmp_path / "a.conll")
    document.entities = [mention(document.text, 7, 10)]
    report = formats.write([document], tmp_path / "b.conll")
    assert report == {"mentions widened to whole tokens": 1}
    assert (tmp_path / "b.conll").read_text() == rows.format("O", "B-Gene")


@pytest.mark.parametrize("format", ["jsonl", "bioc", "bioc-json", "brat", "pubtator", "conll"])
def test_fragments_and_confidence_are_kept_or_counted(tmp_path, format):
    text = "lung and skin cancer"
    original = mention(text, 0, 20, fragments=((0, 4), (14, 20)), confidence=0.987654)
    (back,), report = there_and_back([Document("1", text, [original])], tmp_path, format)
    (found,) = back.entities
    enclosed = report["discontinuous mentions written as their enclosing span"]
    assert found.fragments == (() if enclosed else original.fragments)
    assert found.confidence == (None if report["confidences not written"] else 0.9877)


@pytest.mark.parametrize("format", sorted(set(formats.WRITABLE) & set(formats.READABLE)))
def test_mentions_inside_mentions_are_written_or_counted(tmp_path, format):
    text = "IL-2 receptor deficiency"
    spans = [(0, 24, "Disease"), (0, 13, "Gene"), (0, 4, "Gene"), (0, 4, "Chemical")]
    documents = [Document("1", text, [mention(text, *span) for span in spans])]
    if format in ("csv", "tsv"):
        formats.write(documents, tmp_path / "o", format)
        assert len((tmp_path / "o").read_text().splitlines()) == 5
        return
    (back,), report = there_and_back(documents, tmp_path, format)
    dropped = {
        "text": ("mentions not written", 4),
        "lines": ("mentions not written", 4),
        "conll": ("overlapping mentions not written", 3),
        "bc2gm": ("second types of one span not written", 1),
    }
    if format in dropped:
        description, count = dropped[format]
        assert (report[description], len(back.entities)) == (count, 4 - count)
    else:
        assert [(m.start, m.end, m.type) for m in back.entities] == spans


def test_pubtator_ids_are_spelled_as_ncbi_does(tmp_path):
    ids = ["NCBIGene:672;NCBIGene:675", "NCBITaxon:10090", "CVCL:0030", "MESH:D006073", "rs334"]
    document = Document("1", "x", [mention("x", 0, 1, concept_id=name) for name in ids])
    (back,), _ = there_and_back([document], tmp_path, "pubtator")
    assert [m.concept_id for m in back.entities] == ["672;675", "10090", "CVCL_0030", *ids[3:]]


def test_ids_never_become_paths_and_duplicates_are_kept(tmp_path):
    ids = ["../up", str(tmp_path / "abs"), "..", "", "a", "A", "a", "a-2", "nul", "é" * 300]
    back, _ = there_and_back([Document(i, str(n)) for n, i in enumerate(ids)], tmp_path, "brat")
    assert sorted(d.text for d in back) == list("0123456789")
    assert [path.name for path in tmp_path.iterdir()] == ["o"]


def test_tsv_cells_are_not_formulas(tmp_path):
    text = '=1+1\t"x\n'
    formats.write([Document("@a", text, [mention(text, 0, 8, " -2")])], tmp_path / "o.tsv")
    with (tmp_path / "o.tsv").open() as lines:
        (row,) = csv.DictReader(lines, delimiter="\t")
    assert (row["id"], row["text"], row["type"]) == ("'@a", "'=1+1 \"x ", "' -2")


@pytest.mark.parametrize(("name", "delimiter"), [("o.csv", ","), ("o.tsv", "\t")])
def test_a_table_has_the_metadata_of_every_document(tmp_path, name, delimiter):
    found = [mention("Gout", 0, 4)]
    first = Document("1", "Gout", found, metadata={"year": "2020", "type": "a, b"})
    last = Document("2", "Gout", found, metadata={"=doi": "=1", "list": [1]})
    report = formats.write([first, Document("x", ""), last], tmp_path / name)
    with (tmp_path / name).open() as lines:
        rows = [[row[0], *row[9:]] for row in csv.reader(lines, delimiter=delimiter)]
    assert rows == [
        ["id", "year", "document_type", "'=doi"],
        ["1", "2020", "a, b", ""],
        ["2", "", "", "'=1"],
    ]
    assert report["documents whose metadata was not written"] == 1
    with pytest.raises(InputError, match="a table of mentions"):
        list(formats.read(tmp_path / name))


def test_a_citation_goes_through_bioc(tmp_path):
    cited = {"title": "Gout.", "year": "2020", "journal": "Gut", "pmid": "1", "doi": "10.1000/x"}
    (back,), report = there_and_back([Document("1", "Gout.", metadata=cited)], tmp_path, "bioc")
    assert (report, {key: back.metadata[key] for key in cited}) == ({}, cited)


def test_whatever_metadata_the_reader_accepts_can_be_written(tmp_path):
    rng = random.Random(0)
    keys = [
        "id",
        "infons",
        "relations",
        "annotations",
        "sentences",
        "nodes",
        "anchors",
        "locations",
        "offset",
        "length",
        "text",
        "collection",
        "columns",
        "marker",
        "concept_key",
        "type_key",
        "has_text",
        "passages",
        "refid",
        "journal",
    ]

    def junk(depth):
        if depth and rng.random() < 0.7:
            if rng.random() < 0.5:
                return [junk(depth - 1) for _ in range(rng.randint(0, 2))]
            return {key: junk(depth - 1) for key in rng.sample(keys, rng.randint(0, 2))}
        return rng.choice([None, 3, "", "x", True, {}, []])

    for format in ("bioc", "bioc-json", "brat", "pubtator", "conll"):
        lines = []
        for _ in range(1500):
            span = {"start": 0, "end": 1}
            record = {"text": "ab", "entities": [dict(span)], "passages": [span]}
            home = rng.choice([record, span, record["entities"][0]])
            home[format.removesuffix("-json")] = {rng.choice(keys): junk(4)}
            lines.append(json.dumps(record))
        (tmp_path / "a.jsonl").write_text("\n".join(lines))
        errors = []
        documents = list(formats.read(tmp_path / "a.jsonl", on_error=errors.append))
        assert errors and len(documents) + len(errors) == len(lines)
        formats.write(documents, tmp_path / format, format)


def test_biocreative_never_replaces_other_sentences(tmp_path):
    for _ in range(2):
        formats.write([Document("S1", "One")], tmp_path / "o.eval")
    with pytest.raises(GramCnnError, match="holds other sentences"):
        formats.write([Document("S1", "Two", [mention("Two", 0, 3)])], tmp_path / "o.eval")
    assert {p.name: p.read_text() for p in tmp_path.iterdir()} == {"o.in": "S1 One\n", "o.eval": ""}


def test_a_failure_leaves_the_earlier_file(tmp_path):
    def failing():
        yield Document("1", "new")
        raise GramCnnError("stop")

    (tmp_path / "o.jsonl").write_text("old")
    with pytest.raises(GramCnnError):
        formats.write(failing(), tmp_path / "o.jsonl")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("format", ["pubtator", "conll", "brat", "bioc"])
def test_a_users_key_with_the_formats_name_is_counted_or_refused_on_reading(tmp_path, format):
    report = formats.write([Document("1", "x", metadata={format: "mine"})], tmp_path / "o", format)
    assert format == "bioc" or report["documents whose metadata was not written"] == 1
    wrong = {"relations": 3, "marker": 3}
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": "x", format: wrong}))
    with pytest.raises(InputError, match=f'a.jsonl:1: what it holds as "{format}"'):
        list(formats.read(tmp_path / "a.jsonl"))


RELATED = """<collection><source>s</source><date>d</date><key>k</key><infon key="c">1</infon>
<document><id>1</id><infon key="d">2</infon><passage><infon key="type">title</infon>
<infon key="p">3</infon><offset>0</offset><sentence><offset>0</offset><text>AB binds CD.</text>
<annotation id="1"><location offset="0" length="2"/><text>AB</text></annotation>
<annotation id="2"><location offset="9" length="2"/><text>CD</text></annotation>
</sentence></passage>
<relation id="R1"><node refid="1" role="x"/></relation>
<relation id="R2"><node refid="2" role="x"/></relation></document></collection>"""


def retagged(path):
    for d in formats.read(path, annotations=False):
        yield dataclasses.replace(d, entities=[mention(d.text, 3, 8), mention(d.text, 9, 11)])


@pytest.mark.parametrize(("name", "library"), [("o.xml", biocxml), ("o.json", biocjson)])
def test_tagged_bioc_keeps_its_structure_and_counts_dangling_relations(tmp_path, name, library):
    (tmp_path / "in.xml").write_text(RELATED)
    report = formats.write(retagged(tmp_path / "in.xml"), tmp_path / name)
    collection = library.loads((tmp_path / name).read_text())
    (document,) = collection.documents
    (passage,) = document.passages
    assert (collection.source, collection.infons, document.infons) == ("s", {"c": "1"}, {"d": "2"})
    assert passage.infons == {"type": "title", "p": "3"}
    assert [(a.id, a.text) for a in passage.sentences[0].annotations] == [
        ("3", "binds"),
        ("2", "CD"),
    ]
    assert [relation.id for relation in document.relations] == ["R1", "R2"]
    assert report == {"relations kept, though a mention that they point at is gone": 1}


@pytest.mark.parametrize("annotations", [True, False])
def test_a_bioc_id_used_in_two_passages_keeps_each_relation_at_its_target(tmp_path, annotations):
    passage = (
        '<passage><offset>{0}</offset><text>{1}</text><annotation id="A"><infon key="class">G'
        '</infon><location offset="{0}" length="2"/><text>{1}</text></annotation>'
        '<relation id="R"><node refid="A" role="x"/></relation></passage>'
    )
    body = passage.format(0, "AB") + passage.format(3, "CD")
    (tmp_path / "a.xml").write_text(
        f"<collection><document><id>1</id>{body}</document></collection>"
    )
    (document,) = formats.read(tmp_path / "a.xml", annotations=annotations)
    if not annotations:
        document.entities = [mention(document.text, n, n + 2, "G") for n in (0, 3)]
    assert [m.type for m in document.entities] == ["G", "G"]
    assert formats.write([document], tmp_path / "o.xml") == {}
    for written in biocxml.loads((tmp_path / "o.xml").read_text()).documents[0].passages:
        (annotation,) = written.annotations
        assert annotation.text == written.text
        assert annotation.id == written.relations[0].nodes[0].refid


def test_tagged_brat_keeps_the_rows_whose_mentions_were_found_again(tmp_path):
    (tmp_path / "a.txt").write_text("AB binds CD.")
    (tmp_path / "a.ann").write_text(
        "T1\tG 0 2\tAB\nT2\tG 9 11\tCD\nE1\tG:T1 Theme:T2\nA1\tNegated E1\nA2\tKind T2 x\n"
    )
    report = formats.write(retagged(tmp_path / "a.ann"), tmp_path / "o", "brat")
    written = (tmp_path / "o/a.ann").read_text()
    assert written == "T3\tGene 3 8\tbinds\nT2\tGene 9 11\tCD\nA2\tKind T2 x\n"
    assert report.total() == 2


@pytest.mark.parametrize(
    ("name", "format"),
    [
        ("bioc/CDR_sample.gold.BioC.xml", "bioc"),
        ("bioc/CDR_sample.gold.PubTator", "pubtator"),
        ("bioc/full-text.xml", "bioc"),
        ("bioc/full-text.xml", "bioc-json"),
        ("bioc/pubtator-api.json", "bioc-json"),
        ("brat", "brat"),
    ],
)
def test_real_files_lose_nothing_on_the_way_through_json_lines(shared, tmp_path, name, format):
    documents = list(formats.read(shared / "samples" / name))
    back, report = there_and_back(there_and_back(documents, tmp_path, "jsonl")[0], tmp_path, format)
    assert back == documents
    assert report == {}


@pytest.mark.parametrize(("name", "library"), [("o.xml", biocxml), ("o.json", biocjson)])
def test_the_bioc_package_finds_each_mention_at_its_offsets(tmp_path, name, library):
    documents = list(random_documents(0, [" ", "\r\n"]))
    formats.write(documents, tmp_path / name)
    collection = library.loads((tmp_path / name).read_bytes().decode())
    for ours, theirs in zip(documents, collection.documents, strict=True):
        found = theirs.annotations + [a for p in theirs.passages for a in p.annotations]
        assert sorted((a.total_span.offset, a.text) for a in found) == sorted(
            (m.start, m.text) for m in ours.entities
        )
        assert all(ours.text.startswith(p.text, p.offset) for p in theirs.passages)
