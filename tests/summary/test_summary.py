"""Counts of concepts and pairs, in Python and from the command line."""

import collections
import csv
import functools
import io
import itertools
import json
import math
import os
import random
import re
import tracemalloc

import lxml.html
import openpyxl
import pytest

import gram_cnn
from gram_cnn import Document, GramCnnError, Mention, formats
from gram_cnn.core.document import Passage, Sentence
from gram_cnn.summary import collecting, review, store, tables

TERMS = {
    "Wilson disease": ("Disease", "MESH:D006527", "Hepatolenticular Degeneration"),
    "WD": ("Disease", "MESH:D006527", "Hepatolenticular Degeneration"),
    "copper": ("Chemical", "MESH:D003300", "Copper"),
    "patients": ("Species", "NCBITaxon:9606", "Homo sapiens"),
    "[Tt]remor": ("Disease", None, None),
    "restless legs|RLS": ("Disease", None, None),
    r"G\d+": ("Gene", None, None),
}


def tagged(*texts):
    return [
        Document(
            str(number),
            text,
            [
                Mention(*match.span(), match[0], type, 0.9 if id else 0.4, id, name)
                for pattern, (type, id, name) in TERMS.items()
                for match in re.finditer(pattern, text)
            ],
        )
        for number, text in enumerate(texts, 1)
    ]


CORPUS = tagged(
    "In Wilson disease, copper causes tremor. WD is copper overload, and WD is rare.",
    "Tremor is common. So is tremor. They lack copper.",
    "Nothing here.",
    "Some WD patients hold copper.",
)


def pairs_of(documents):
    return {(p.name_1, p.name_2): p for p in gram_cnn.summarize(documents).pairs()}


def test_concepts_gather_their_spellings_and_names_stand_in_for_ids():
    assert [concept[:7] for concept in gram_cnn.summarize(iter(CORPUS)).concepts()] == [
        ("Chemical", "MESH:D003300", "Copper", 4, 3, 4, "copper"),
        (*TERMS["WD"], 4, 2, 3, "WD | Wilson disease"),
        ("Disease", "", "tremor", 3, 2, 3, "tremor | Tremor"),
        (*TERMS["patients"], 1, 1, 1, "patients"),
    ]


def test_a_pair_has_its_counts_its_measure_and_its_clearest_example():
    pair = next(gram_cnn.summarize(CORPUS).pairs())
    npmi = round(math.log((3 / 7) / (4 / 7 * 3 / 7)) / -math.log(3 / 7), 4)
    example = "WD is copper overload, and WD is rare."
    strength = pytest.approx((1 + npmi) / 2, abs=1e-4)
    assert pair == (*TERMS["copper"], *TERMS["WD"], 3, 2, npmi, strength, example, "1")


def test_counts_are_exact_however_often_rows_go_to_disk(monkeypatch):
    monkeypatch.setattr(collecting, "_BATCH_DOCUMENTS", 25)
    monkeypatch.setattr(collecting, "_BATCHES_TO_COMPRESS", 2)
    rng = random.Random(0)
    genes = [f"G{number}" for number in range(12)]
    corpus = [[rng.choices(genes, k=rng.randrange(5)) for _ in range(4)] for _ in range(60)]
    texts = [" ".join(f"See {' and '.join(words)} here." for words in text) for text in corpus]
    summary = gram_cnn.summarize(tagged(*texts))
    mentions = collections.Counter(word for text in corpus for words in text for word in words)
    assert {c.name: (c.mentions, c.documents) for c in summary.concepts()} == {
        gene: (mentions[gene], sum(any(gene in s for s in text) for text in corpus))
        for gene in genes
    }
    expected = {}
    for pair in map(frozenset, itertools.combinations(genes, 2)):
        if any(hits := [sum(pair <= set(words) for words in text) for text in corpus]):
            expected[pair] = sum(hits), sum(map(bool, hits))
    assert {frozenset((p.name_1, p.name_2)): p[6:8] for p in summary.pairs()} == expected


def test_pairs_of_two_types_come_first_and_the_subject_of_a_search_is_not_buried():
    texts = ["WD needs copper.", "WD is rare.", "We gave copper.", "The patients had WD."] * 30
    texts += ["G1 binds G2."] * 40 + ["G3 causes tremor."] * 3 + ["G4 causes RLS."]
    assert list(pairs_of(tagged(*texts))) == [
        ("Copper", "Hepatolenticular Degeneration"),
        ("tremor", "G3"),
        ("RLS", "G4"),
        ("Hepatolenticular Degeneration", "Homo sapiens"),
        ("G1", "G2"),
    ]


@pytest.mark.parametrize(
    ("between", "count"), [("Disease,Chemical", 2), (["Disease", "Disease"], 1)]
)
def test_between_chooses_the_types_of_pairs_and_keeps_every_concept(between, count):
    summary = gram_cnn.summarize(CORPUS, between=between)
    wanted = sorted(between.split(",") if isinstance(between, str) else between)
    assert [[pair.type_1, pair.type_2] for pair in summary.pairs()] == [wanted] * count
    assert len(list(summary.concepts())) == 4


def test_one_id_under_two_types_is_one_row_and_two_organisms_are_two():
    peptide = (0.9, "MESH:D016229", "Amyloid beta-Peptides")
    mentions = [
        Mention(0, 2, "Aβ", "Chemical", *peptide),
        Mention(3, 8, "Abeta", "Gene", *peptide),
        Mention(9, 11, "Aβ", "Gene", *peptide),
        Mention(12, 15, "App", "Gene", 0.9, "NCBIGene:11820", "App (mouse)"),
        Mention(16, 19, "App", "Gene", 0.9, "NCBIGene:54226", "App (rat)"),
    ]
    summary = gram_cnn.summarize(Document("1", "Aβ Abeta Aβ App App", mentions))
    assert [(c.type, c.name, c.mentions, c.spellings) for c in summary.concepts()] == [
        ("Gene", "Amyloid beta-Peptides", 3, "Aβ | Abeta"),
        ("Gene", "App (mouse)", 1, "App"),
        ("Gene", "App (rat)", 1, "App"),
    ]


def test_a_mention_inside_another_is_no_evidence_of_a_pair():
    (nested, also_apart) = tagged("The G1 receptor needs copper.", "The G1 receptor binds G1.")
    for document in (nested, also_apart):
        document.entities.append(Mention(4, 15, "G1 receptor", "Gene"))
    assert set(pairs_of([nested])) == {("Copper", "G1"), ("Copper", "G1 receptor")}
    assert pairs_of([nested, also_apart])["G1", "G1 receptor"].sentences == 1


def test_what_makes_a_sentence():
    (document,) = tagged("G1 in a title G2 and G3. G4")
    document.passages = [Passage(0, 13), Passage(14, 27)]
    assert list(pairs_of([document])) == [("G2", "G3")]
    document.sentences = [Sentence(0, 13), Sentence(14, 27)]
    assert len(pairs_of([document])) == 3
    (document,) = tagged("G1 has Qq. Rr and G2.")
    document.entities.append(Mention(7, 13, "Qq. Rr", "Gene"))
    assert pairs_of([document])["G1", "G2"].example == document.text


def test_a_list_or_an_abbreviation_makes_no_pair_and_an_endless_sentence_is_cut():
    listed = gram_cnn.summarize(tagged(" ".join(f"G{number}" for number in range(31))))
    assert not list(listed.pairs())
    assert "Sentences with over 30 concepts, which make no pairs: 1." in listed.notes
    assert not pairs_of(tagged("He has restless legs (RLS).", "RLS means restless legs."))
    assert pairs_of(tagged("He has restless legs (tremor)."))
    filler = "word " * 5000
    pairs = pairs_of(tagged(f"{filler}G1 G2 {filler}G3"))
    assert list(pairs) == [("G1", "G2")]
    assert re.fullmatch("….{400,600}G1 G2.{400,1500}…", pairs["G1", "G2"].example)


@pytest.mark.parametrize(
    ("options", "names", "note"),
    [
        ({"keep_types": "Chemical"}, 1, "Types that are not counted: Disease, Species."),
        ({"min_confidence": 0.5}, 3, "Mentions with a confidence under 0.5 are not counted."),
        ({"min_documents": 3}, 1, "Concepts and pairs in fewer than 3 documents are left out."),
    ],
)
def test_filters_are_noted_and_change_no_document(options, names, note):
    summary = gram_cnn.summarize(CORPUS, **options)
    assert len(list(summary.concepts())) == names
    assert note in summary.notes
    assert sum(len(document.entities) for document in CORPUS) == 12


def test_texts_with_no_citation_stay_apart_and_are_noted():
    summary = gram_cnn.summarize(CORPUS * 2)
    assert next(summary.concepts()).documents == 6
    assert (summary.totals.repeats, summary.totals.identical) == (0, 4)


def test_memory_does_not_grow_with_new_names(monkeypatch):
    monkeypatch.setattr(collecting, "_BATCH_DOCUMENTS", 200)
    monkeypatch.setattr(collecting, "_BATCHES_TO_COMPRESS", 2)

    def peak(size):
        tracemalloc.start()
        gram_cnn.summarize(tagged(f"G{2 * n} and G{2 * n + 1}.")[0] for n in range(size))
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(2000) < 2 * peak(400)


def test_a_large_page_keeps_the_commonest_and_says_what_it_leaves_out(monkeypatch, tmp_path):
    monkeypatch.setitem(review.WHOLE, "pairs", 22)
    monkeypatch.setattr(review, "PART", {"concepts": 3, "pairs": 2, "sentences": 10})
    monkeypatch.setattr(review, "OF_EVERY_TYPE", 1)
    texts = [*["WD needs copper."] * 40, *["G1 binds G2."] * 5, *["G1 causes WD."] * 2]
    texts += [f"G{number} causes WD." for number in range(10, 30)]
    gram_cnn.summarize(tagged(*texts), tmp_path / "review.html")
    page = lxml.html.parse(tmp_path / "review.html").getroot()
    data = json.loads(page.get_element_by_id("data").text)
    assert [concept[6] for concept in data["concepts"]] == [62, 40, 7, 5]
    assert [pair[2] for pair in data["pairs"]] == [40, 5]
    assert data["pairsLeftOut"] == [[1, "Gene", 21], [3, "Disease", 1]]
    assert len(data["sentences"]) == 10
    omissions = page.get_element_by_id("omissions").text_content()
    for part in ("4 of the 24 concepts", "2 of the 23 pairs", "10 of the 67 sentences"):
        assert part in omissions


@pytest.mark.parametrize(
    "name", ["=1+1", "{=A1}", "<r><t>x</t></r>", "http://example.org", "SEPT2", "1e5", "TNF-α"]
)
def test_in_a_workbook_text_stays_text(tmp_path, name):
    (document,) = tagged(f"{name} needs copper.")
    document.entities.append(Mention(0, len(name), name, "Gene"))
    gram_cnn.summarize(document, tmp_path / "concepts.xlsx")
    book = openpyxl.load_workbook(tmp_path / "concepts.xlsx")
    (cell,) = (row[2] for row in book["concepts"].rows if row[0].value == "Gene")
    assert (cell.value, cell.data_type, cell.hyperlink) == (name, "s", None)
    header, pair = book["pairs"].values
    assert header == tables.Pair._fields
    assert pair[5:] == (name, 1, 1, 1, 0, document.text, "1")


def test_more_rows_than_a_sheet_holds_are_refused(monkeypatch, tmp_path):
    monkeypatch.setattr(tables, "MOST_EXCEL_ROWS", 3)
    with pytest.raises(GramCnnError, match="there are 4 concepts, and a sheet holds 3"):
        gram_cnn.summarize(CORPUS, tmp_path / "concepts.xlsx")
    assert not list(tmp_path.iterdir())


def test_the_command_writes_tables_whose_cells_are_no_formulas(cli, tmp_path):
    odd = Document("=1", '=G1\t"x",\nG2\x1b', tagged('=G1\t"x",\nG2')[0].entities)
    odd.sentences = [Sentence(0, len(odd.text))]
    formats.write([*CORPUS, odd], path := tmp_path / "mentions.jsonl")
    result = cli("summarize", stdin=path.read_text("utf-8"))
    first = next(csv.DictReader(io.StringIO(result.stdout), delimiter="\t"))
    assert (first["name"], first["mentions"], first["documents"]) == ("Copper", "4", "3")
    assert "counted by name: 5 of 14." in result.stderr
    cli("summarize", path, "--pairs", "--between=Gene,Gene", f"--output={tmp_path}/pairs.CSV")
    (row,) = csv.DictReader(io.StringIO((tmp_path / "pairs.CSV").read_text("utf-8")))
    assert (row["example"], row["example_document"]) == ('\'=G1 "x", G2\ufffd', "'=1")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["good.jsonl", "cut.jsonl", "--output=old.csv"], 1, "cut.jsonl:1"),
        (["plain.txt", "--output=old.csv"], 1, "no mention in the 1 document"),
        (["good.jsonl", "--keep_types=gene", "--output=old.csv"], 1, "cannot keep gene"),
        (["good.jsonl", "--output=good.jsonl", "--output_format=csv"], 1, "is an input"),
        (["good.jsonl", "--output=new.pdf"], 2, "csv, tsv, xlsx, html, not pdf"),
        (["good.jsonl", "--between=Disease", "--output=old.csv"], 2, "takes two types"),
        (["good.jsonl", "--between=Disease,Drug", "--output=old.csv"], 1, "Chemical, Disease"),
        (["good.jsonl", "--output=new/"], 2, "must name a file"),
    ],
)
def test_a_refusal_changes_no_file(cli, tmp_path, arguments, status, message):
    formats.write(CORPUS, tmp_path / "good.jsonl")
    for name, text in {"cut.jsonl": '{"text": "a', "plain.txt": "Gout.", "old.csv": "x"}.items():
        (tmp_path / name).write_text(text)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert message in cli("summarize", *arguments, status=status, cwd=tmp_path).stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_temporary_folder_is_named(monkeypatch):
    full = functools.partial(open, "/dev/full", "r+b")
    monkeypatch.setattr(store.tempfile, "TemporaryFile", full)
    with pytest.raises(GramCnnError, match=r"No space left.*TMPDIR"):
        gram_cnn.summarize(CORPUS * 200)


def test_the_database_can_reach_nothing_outside():
    settings = dict(store.Store().rows("SELECT name, value FROM duckdb_settings()"))
    for name in ("enable_external_access", "autoinstall_known_extensions"):
        assert settings[name] == "false"


def test_filters_that_leave_nothing_give_empty_tables(tmp_path):
    summary = gram_cnn.summarize(CORPUS, tmp_path / "review.html", min_confidence=1)
    assert list(summary.concepts()) == list(summary.pairs()) == []


def test_what_is_no_document_is_refused():
    with pytest.raises(GramCnnError, match="documents or paths"):
        gram_cnn.summarize([{"text": "Gout."}])


def test_the_ncbi_test_set(shared):
    summary = gram_cnn.summarize(shared / "data/ncbi-disease/NCBItestset_corpus.txt")
    (dystrophy,) = (c for c in summary.concepts() if c.concept_id == "D009223")
    assert dystrophy.mentions == 60
