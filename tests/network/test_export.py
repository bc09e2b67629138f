"""The SavedModel, run by a process that never imports this package."""

import json
import subprocess
import sys

import numpy as np
import pytest

import gram_cnn
from gram_cnn import Document
from gram_cnn.models import model_folder
from gram_cnn.text import tokens

SCRIPT = """
import json, sys
import tensorflow as tf

signatures = tf.saved_model.load(sys.argv[1]).signatures
results = []
for request in json.load(sys.stdin):
    inputs = {name: tf.ragged.constant(rows, tf.string, 1).to_tensor()
              for name, rows in request.items() if name != "documents"}
    if "documents" in request:
        tags = signatures["documents"](**inputs, documents=tf.constant(request["documents"]))
    else:
        tags = signatures["serving_default"](**inputs)
    assert ((tags["confidence"] > 0) == (tf.strings.length(tags["tags"]) > 1)).numpy().all()
    results.append([[tag.decode() for tag in row if tag] for row in tags["tags"].numpy()])
assert "gram_cnn" not in sys.modules
print(json.dumps(results))
"""


def request_and_tags(documents, model):
    """The tokens of tagged documents, and their mentions as tags."""
    request, expected = {"tokens": [], "pos": [], "documents": []}, []
    for number, document in enumerate(documents):
        for sentence in tokens.sentences(document, model.text):
            request["tokens"].append([document.text[a:b] for a, b in sentence.tokens])
            request["pos"].append(sentence.pos)
            request["documents"].append(number)
            tags = ["O"] * len(sentence.tokens)
            for mention in document.entities:
                inside = [
                    n
                    for n, (a, _) in enumerate(sentence.tokens)
                    if mention.start <= a < mention.end
                ]
                if inside:
                    ids = model.tagset.encode(len(inside), model.types.index(mention.type))
                    tags[inside[0] : inside[-1] + 1] = [model.tagset.names[n] for n in ids]
            expected.append(tags)
    if not model.text.pos:
        del request["pos"]
    return request, expected


def test_confidences_are_the_taggers(tmp_path):
    import tensorflow as tf

    text = "BRAF V600E was found in mice with melanoma, and vemurafenib shrank their tumours."
    gram_cnn.export(model_folder.DEFAULT, tmp_path / "saved")
    serve = tf.saved_model.load(tmp_path / "saved").signatures["serving_default"]
    result = serve(tokens=tf.constant(tokens.words([text])))
    opening = tf.strings.regex_full_match(result["tags"], "[BS]-.*")
    expected = [mention.confidence for mention in next(gram_cnn.load().tag(text)).entities]
    assert expected
    np.testing.assert_allclose(result["confidence"][opening], expected, atol=1e-4)


@pytest.fixture(params=["default", "floor", "released", "biomedical"])
def folder(request, cli, train_flags, texts, tmp_path):
    if request.param == "floor":
        model = model_folder.load(request.getfixturevalue("model_dir"))
        tagged = request.getfixturevalue("tagger").tag(texts)
        confidences = sorted(m.confidence for document in tagged for m in document.entities)
        widest = int(np.argmax(np.diff(confidences)))
        model.confidence_floor = np.mean(confidences[widest : widest + 2])
        model_folder.save(model, tmp_path / "model")
        kept = gram_cnn.load(tmp_path / "model").tag(texts)
        assert sum(len(document.entities) for document in kept) == len(confidences) - widest - 1
        return tmp_path / "model"
    if request.param == "biomedical":
        return "biomedical"
    if request.param == "default":
        return request.getfixturevalue("model_dir")
    request.getfixturevalue("nltk_data")
    (tmp_path / "terms.txt").write_text("breast cancer\ngout\n")
    flags = ["--preset=released", f"--lexicon={tmp_path}/terms.txt", "--learning_rate=0.005"]
    cli("train", *train_flags, *flags, f"--model_dir={tmp_path}/model")
    return tmp_path / "model"


def test_the_saved_model_gives_the_taggers_tags(cli, folder, texts, tmp_path):
    cli("export", f"--model={folder}", f"--output={tmp_path}/saved")
    model, tagger = model_folder.load(folder), gram_cnn.load(folder)
    odd = ["gout", "Mutations in TNF‑α cause cystic ﬁbrosis (CF) and CF 中", "with gout " * 200]
    whole, whole_tags = request_and_tags(
        tagger.tag([*texts, "Wilson disease (WD). Had WD."]), model
    )
    single, single_tags = request_and_tags(tagger.tag([Document("", text) for text in odd]), model)
    del single["documents"]
    requests = [whole, single, *(dict.fromkeys(single, rows) for rows in ([], [[]]))]
    command = [sys.executable, "-c", SCRIPT, tmp_path / "saved"]
    printed = subprocess.check_output(command, input=json.dumps(requests), text=True, cwd=tmp_path)
    assert json.loads(printed) == [whole_tags, single_tags, [], [[]]]
    assert any(tag != "O" for tags in whole_tags for tag in tags)
    again = cli("export", f"--model={folder}", f"--output={tmp_path}/saved", status=1)
    assert "already exists" in again.stderr
