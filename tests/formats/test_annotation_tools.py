"""What annotation tools export, and the round of predicting, correcting and reading back."""

import json

import pytest

from gram_cnn import Document, Mention, formats
from gram_cnn.core.document import Passage
from gram_cnn.core.errors import InputError

TEXT = "He has gout."
SPAN = {"start": 7, "end": 11}
REGION = SPAN | {"text": "gout", "labels": ["Disease"]}
RESULT = {"from_name": "label", "to_name": "text", "type": "labels", "value": REGION}
TOKENS = ["He", "has", "gout", "."]
GOUT = [(7, 11, "gout", "Disease")]


def spans(documents):
    return [(m.start, m.end, m.text, m.type) for d in documents for m in d.entities]


def task(*annotations):
    return {"id": 1, "annotations": list(annotations), "predictions": [4], "data": {"text": TEXT}}


@pytest.mark.parametrize(
    "record",
    [
        {"text": TEXT, "label": [[7, 11, "Disease"]], "Comments": []},
        {"text": TEXT, "label": [[7, 11, " Disease "]]},
        {"tokens": TOKENS, "ner_tags": ["O", "O", "B- Disease", "O"]},
        {"data": TEXT, "label": [[7, 11, "Disease"]]},
        {"text": TEXT, "labels": [[7, 11, "Disease"]], "meta": {}},
        {"text": TEXT, "entities": [{"label": "Disease", "start_offset": 7, "end_offset": 11}]},
        {
            "text": TEXT,
            "tokens": [{"text": "He", "start": 0, "end": 2, "id": 0}],
            "spans": [SPAN | {"token_start": 2, "token_end": 2, "label": "Disease"}],
            "answer": "accept",
        },
        task({"result": [RESULT]}),
        task({"result": [RESULT]}, {"result": [RESULT]}, {"result": [], "was_cancelled": True}),
        task({"result": []}, {"result": [RESULT], "ground_truth": True}),
        {"text": TEXT, "id": 1, "label": [REGION], "annotator": 1, "annotation_id": 1},
        {"text": TEXT, "my_labels": [REGION]},
        {"id": "0", "tokens": TOKENS, "ner_tags": ["O", "O", "B-Disease", "O"]},
        {"text": TEXT, "tokens": TOKENS, "tags": ["O", "O", "B-Disease", "O"]},
        {"text": TEXT, "denotations": [{"span": {"begin": 7, "end": 11}, "obj": "Disease"}]},
        [TEXT, {"entities": [[7, 11, "Disease"]]}],
    ],
)
@pytest.mark.parametrize("form", [json.dumps, lambda record: json.dumps([record], indent=1)])
def test_one_mention(read, record, form):
    (document,) = read(form(record), annotated_only=True)
    assert spans([document]) == GOUT
    (bare,) = read(form(record), annotations=False)
    assert (bare.text, bare.entities) == (document.text, [])


def test_json_min_tells_no_mentions_from_no_annotation(read, report):
    done = {"text": "No.", "id": 1, "annotator": 1, "annotation_id": 1, "lead_time": 2.5}
    documents = read(json.dumps([done, {"text": TEXT, "id": 2}]), report=report)
    assert ([d.text for d in documents], report.total()) == (["No."], 1)


def test_label_studio_csv(read):
    cell = json.dumps([REGION]).replace('"', '""')
    assert spans(read(f'id,label,text\n1,"{cell}",{TEXT}\n2,,No.\n', "a.csv")) == GOUT


def test_numbered_tags_need_their_names(read):
    content = json.dumps({"tokens": TOKENS, "ner_tags": [0, 0, 1, 0]})
    with pytest.raises(InputError, match=r"are numbers. Give their names .*tag_names"):
        read(content)
    assert spans(read(content, tag_names=["O", "B-Disease", "I-Disease"])) == GOUT
    with pytest.raises(InputError, match="no name for the tag 1"):
        read(content, tag_names=["O"])


@pytest.mark.parametrize(
    ("record", "problem"),
    [
        (task({"result": [RESULT]}, {"result": []}), "2 annotations that differ"),
        ({"text": TEXT, "label": [[7, 11, "A"]], "spans": [SPAN]}, 'both "label" and "spans"'),
        ({"text": TEXT, "annotations": [SPAN | {"label": 3}]}, "label 3 is a number"),
        ({"text": TEXT, "label": [[7, 99, "A"]]}, "no span of a text"),
        ({"tokens": TOKENS, "ner_tags": ["O"]}, "4 tokens and 1 tags"),
        ({"tokens": TOKENS, "entities": [SPAN]}, "tokens"),
        ({"tokens": TOKENS, "ner": [[2, 2, "A"]]}, "tokens or characters"),
    ],
)
def test_what_has_two_meanings_or_none_is_refused(read, record, problem):
    with pytest.raises(InputError, match=problem):
        read(json.dumps(record))


@pytest.mark.parametrize(
    ("record", "documents"),
    [
        (task(), 0),
        (task({"result": [], "was_cancelled": True}), 0),
        ({"text": TEXT, "spans": [SPAN], "answer": "reject"}, 0),
        ({"text": TEXT, "entities": [], "label": [[7, 11, "A"]]}, 1),
        ({"text": TEXT, "found": [SPAN | {"label": "A"}]}, 1),
        ({"text": TEXT, "found": [[7, 11, "A"]]}, 1),
    ],
)
def test_what_is_not_read_is_counted(read, report, record, documents):
    found = read(json.dumps(record), report=report)
    assert (len(found), spans(found), report.total()) == (documents, [], 1)


def test_a_label_that_is_a_class_stays_the_users_own(read):
    for label in ("positive", 1, ["a", "b"], [0, 1]):
        (document,) = read(json.dumps({"text": TEXT, "label": label}))
        assert (document.entities, document.metadata) == ([], {"label": label})


@pytest.fixture
def tagged():
    text = "😀 Flu.\nHe has\ngout."
    parts = [Passage(0, 6, "title"), Passage(7, len(text))]
    return Document("P1", text, [Mention(2, 5, "Flu", "Gene", 0.5)], parts, [], {"year": "2020"})


def test_the_round_through_label_studio(read, tmp_path, tagged):
    assert formats.write([tagged], tmp_path / "tasks.json", "label-studio") == {}
    assert list(formats.read(tmp_path / "tasks.json")) == [tagged]
    (written,) = json.loads((tmp_path / "tasks.json").read_text())
    (result,) = written["predictions"][0]["result"]
    assert (result["from_name"], result["to_name"], result["type"]) == ("label", "text", "labels")
    result["value"] = {"start": 10, "end": 18, "text": "has\\ngout", "labels": ["Disease"]}
    (back,) = read(json.dumps([written | {"id": 9, "annotations": [{"result": [result]}]}]))
    assert spans([back]) == [(10, 18, "has\ngout", "Disease")]
    assert (back.id, back.passages, back.metadata) == ("P1", tagged.passages, tagged.metadata)


@pytest.mark.parametrize(
    "marked",
    [
        {"label": [[0, 6, "G"], [11, 17, "G"], [24, 28, "D"]]},
        {
            "entities": [
                {"start_offset": start, "end_offset": end, "label": "G"}
                for start, end in [(0, 6), (11, 17), (24, 28)]
            ]
        },
        {"entities": [[0, 5, "G"], [10, 15, "G"], [22, 26, "D"]]},  # spaCy counts characters.
    ],
)
def test_doccano_counts_utf_16_units(read, marked):
    (document,) = read(json.dumps({"text": "TNF-𝛼 and IL-1𝛽 cause gout"} | marked))
    assert [m.text for m in document.entities] == ["TNF-𝛼", "IL-1𝛽", "gout"]


def test_the_round_through_doccano(read, tmp_path, tagged):
    formats.write([tagged, Document("2", "No.")], tmp_path / "o.jsonl", "doccano")
    written, bare = map(json.loads, (tmp_path / "o.jsonl").read_text().splitlines())
    assert (written["label"], written.keys()) == ([[3, 6, "Gene"]], bare.keys())
    (back,) = read(json.dumps(written | {"label": [[15, 19, "Disease"]]}))
    assert spans([back]) == [(14, 18, "gout", "Disease")]
    assert (back.id, back.passages, back.metadata) == ("P1", tagged.passages, tagged.metadata)
