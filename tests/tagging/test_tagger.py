"""Tagging through Python and the command line."""

import dataclasses
import itertools
import json
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pandas
import pytest
import synthetic
from synthetic import spans

import gram_cnn
from gram_cnn import Document, GramCnnError, Mention, formats
from gram_cnn.core.document import Passage
from gram_cnn.models import model_folder
from gram_cnn.tagging.mentions import repair_brackets
from gram_cnn.text import batches

SENTENCE = "Mutations in BRCA1 cause breast cancer."


def test_finds_the_mentions_of_unseen_documents(tagger):
    gold = synthetic.corpus(20, seed=3)
    tagged = list(tagger.tag(document.text for document in gold))
    assert list(map(spans, tagged)) == list(map(spans, gold))
    assert all(0.5 < m.confidence < 1 for document in tagged for m in document.entities)


def test_every_input_has_a_result_in_order(tagger):
    texts = ["", "BRCA1", "  ", "\0\ud800", SENTENCE, SENTENCE]
    assert [(d.id, d.text) for d in tagger.tag(texts)] == list(zip("123456", texts, strict=True))
    assert list(tagger.tag([])) == []
    assert [d.entities for d in tagger.tag([""])] == [[]]
    assert [d.text for d in tagger.tag(SENTENCE)] == [SENTENCE]
    with pytest.raises(TypeError, match="Item 2 is a bytes"):
        list(tagger.tag(["", b""]))


@pytest.mark.parametrize("dtype", [object, "str", "string"])
def test_a_pandas_column_tags_as_it_is(tagger, dtype):
    column = pandas.Series([SENTENCE, None, float("nan")], index=[9, 4, 7], dtype=dtype)
    assert [(d.text, len(d.entities)) for d in tagger.tag(column)] == [
        (SENTENCE, 2),
        *[("", 0)] * 2,
    ]
    with pytest.raises(TypeError, match="whole DataFrame"):
        tagger.tag(column.to_frame("abstract"))


def test_a_tagged_document_knows_its_sentences_but_is_not_bound_by_them(tagger):
    empty, document = tagger.tag(["", f" {SENTENCE}  It is rare."])
    assert empty.sentences == document.marked_sentences == []
    assert [document.text[s.start : s.end] for s in document.sentences] == [SENTENCE, "It is rare."]
    (again,) = tagger.tag([dataclasses.replace(document, text=f"It is rare. {SENTENCE}")])
    assert [(s.start, s.end) for s in again.sentences] == [(0, 11), (12, 12 + len(SENTENCE))]


def test_an_endless_input_is_read_lazily(tagger):
    assert len(next(tagger.tag(itertools.repeat(SENTENCE))).entities) == 2


def test_results_are_the_same_alone_together_and_from_threads(tagger, texts):
    together = list(map(spans, tagger.tag(texts * 400)))
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(lambda text: spans(next(tagger.tag([text]))), texts))
    assert together == alone * 400


def test_results_do_not_depend_on_what_was_tagged_before(texts):
    fresh, used = gram_cnn.load(), gram_cnn.load()
    list(
        used.tag(
            ["Wilson disease (BRCA1) in p53 (gout).", *(t.upper() for t in texts), *texts[::-1]]
        )
    )
    for one, other in zip(fresh.tag(texts), used.tag(texts), strict=True):
        assert spans(one) == spans(other) != []
        expected = pytest.approx([m.confidence for m in one.entities], abs=1e-4)
        assert [m.confidence for m in other.entities] == expected


def test_a_call_can_be_stopped_within_a_document(tagger):
    stop = threading.Event()
    stop.set()
    assert list(tagger.tag([f"{SENTENCE} " * 50_000], stop=stop)) == []


def test_nothing_is_cut_from_a_huge_sentence_or_word(tagger):
    text = "no change was seen in " * 10_000 + "A" * 100_000 + " in patients with Wilson disease"
    (document,) = tagger.tag([text])
    assert spans(document)[-1] == (len(text) - 14, len(text), "Disease")


def test_windows_give_the_tags_of_the_whole_sentence(tagger, texts, monkeypatch):
    text = " ".join(texts * 4).replace(".", ",")
    (windowed,) = tagger.tag([text])
    monkeypatch.setattr(batches, "MAX_SENTENCE", 10_000)
    assert spans(windowed) == spans(next(tagger.tag([text]))) != []


def test_mentions_never_cross_a_passage(tagger):
    text = "We studied breast cancer in two families."
    (document,) = tagger.tag([Document("7", text, passages=[Passage(0, 17), Passage(18, 41)])])
    assert all(m.end <= 17 or m.start >= 18 for m in document.entities)
    assert spans(next(tagger.tag([text]))) == [(11, 24, "Disease")]


def test_typography_changes_offsets_only(tagger):
    (document,) = tagger.tag(["Mutations in TNF\u2011α cause cystic\u00a0\ufb01brosis."])
    assert [m.text for m in document.entities] == ["TNF\u2011α", "cystic\u00a0\ufb01brosis"]


def test_several_models_and_a_confidence_floor(tagger, model_dir, texts, tmp_path):
    model = model_folder.load(model_dir)
    model_folder.save(dataclasses.replace(model, types=["Illness", "Protein"]), tmp_path)
    (single,) = tagger.tag(texts[:1])
    floor = sorted(m.confidence for m in single.entities)[1] - 1e-7
    (both,) = gram_cnn.load(model_dir, tmp_path, min_confidence=floor).tag(texts[:1])
    kept = [(m.start, m.end) for m in single.entities if m.confidence >= floor]
    assert [(m.start, m.end) for m in both.entities] == sorted(kept * 2)
    assert len(kept) < len(single.entities)


@pytest.mark.parametrize(
    ("text", "found", "expected"),
    [
        ("poly(A) tail", "poly(A", ["poly(A)"]),
        ("the (R)-form", "R)-form", ["(R)-form"]),
        ("p53 (which is not closed soon)", "p53 (which", []),
        ("poly(A) tail", "poly(A)", ["poly(A)"]),
    ],
)
def test_bracket_repair(text, found, expected):
    mention = Mention(text.index(found), text.index(found) + len(found), found, "X")
    assert [m.text for m in repair_brackets(Document("", text), [mention])] == expected


def test_a_bracket_is_repaired_around_inner_mentions_but_not_for_them():
    text = "poly(A) tail(s) bind"
    found = [Mention(a, b, text[a:b], "X") for a, b in [(0, 14), (0, 6), (8, 12), (16, 20)]]
    repaired = repair_brackets(Document("", text), found)
    assert [m.text for m in repaired] == ["poly(A) tail(s)", "tail", "bind"]


def test_models_that_agree_give_the_surer_mention_once(tagger, model_dir, tmp_path):
    model = model_folder.load(model_dir)
    slope, intercept = model.calibration
    model_folder.save(dataclasses.replace(model, calibration=(slope, intercept - 3)), tmp_path)
    (both,), (single,) = gram_cnn.load(tmp_path, model_dir).tag(SENTENCE), tagger.tag(SENTENCE)
    assert spans(both) == spans(single) != []
    expected = pytest.approx([m.confidence for m in single.entities], abs=1e-5)
    assert [m.confidence for m in both.entities] == expected


def test_a_model_may_keep_to_the_tokens_of_a_column_file(model_dir, tmp_path):
    model = dataclasses.replace(model_folder.load(model_dir), whole_tokens=True)
    model_folder.save(model, tmp_path)
    words = ["Mutations", "in", "BRCA1/p53", "cause", "breast", "cancer", "."]
    (tmp_path / "in.conll").write_text("".join(f"{word} O\n" for word in words))
    (columns,) = formats.read(tmp_path / "in.conll", "conll")
    given, raw = gram_cnn.load(tmp_path).tag([columns, columns.text])
    assert [m.text for m in given.entities] == ["breast cancer"]
    assert "BRCA1" in [m.text for m in raw.entities]


def test_a_moved_model_gives_the_same_tags_in_a_new_process(
    cli, tagger, model_dir, texts, tmp_path
):
    shutil.copytree(model_dir, tmp_path / "moved")
    lines = "\n".join(texts)
    result = cli("tag", "-", "--input_format=lines", "--model=moved", stdin=lines, cwd=tmp_path)
    records = [json.loads(line) for line in result.stdout.splitlines()]
    found = [[(e["start"], e["end"], e["type"]) for e in r["entities"]] for r in records]
    assert found == list(map(spans, tagger.tag(texts)))
    assert result.stderr == ""


def test_a_bad_record_is_reported_and_the_rest_is_tagged(cli, model_dir, tmp_path):
    record = json.dumps({"id": "7", "text": SENTENCE})
    (tmp_path / "in.jsonl").write_text(f"{record}\n{{broken\n{record}\n")
    flags = [f"--model={model_dir}", "--output_format=pubtator"]
    result = cli("tag", tmp_path / "in.jsonl", *flags, status=1)
    assert "in.jsonl:2" in result.stderr
    assert result.stdout.count("7\t13\t18\tBRCA1\tGene") == 2


@pytest.mark.parametrize(
    ("name", "edit", "message"),
    [
        ("weights.h5", lambda data: data[:-9], "weights.h5: damaged"),
        ("model.json", lambda data: data[:-9], "not a valid model description"),
        ("model.json", lambda data: data.replace(b'version": ', b'version": 9'), "newer"),
        ("model.json", lambda data: data.replace(b'"filters": 12', b'"filters": 9'), "do not fit"),
    ],
)
def test_a_damaged_model_is_refused(model_dir, tmp_path, name, edit, message):
    path = shutil.copytree(model_dir, tmp_path / "copy") / name
    path.write_bytes(edit(path.read_bytes()))
    with pytest.raises(GramCnnError, match=message):
        gram_cnn.load(path.parent)


def test_mistakes_on_the_command_line(cli):
    assert "no model at 'nowhere'" in cli("tag", "-", "--model=nowhere", status=1).stderr
    assert "--model is empty" in cli("tag", "-", "--model=", status=2).stderr
    assert "no command" in cli("label", status=2).stderr


@pytest.mark.parametrize("command", ["tag", "train", "evaluate", "convert", "export", "vectors"])
def test_help_imports_nothing_heavy(command):
    arguments = [sys.executable, "-X", "importtime", "-m", "gram_cnn", command, "--help"]
    result = subprocess.run(arguments, capture_output=True, text=True, check=True)
    assert f"gram-cnn {command}" in result.stdout
    assert "tensorflow" not in result.stderr
    assert "nltk" not in result.stderr
