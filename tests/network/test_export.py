"""The SavedModel against the tagger."""

import dataclasses
import json
import subprocess
import sys

import numpy as np
import pytest
import tensorflow as tf

import gram_cnn
from gram_cnn import Document, formats, scoring
from gram_cnn.models import model_folder
from gram_cnn.models.config import TextConfig
from gram_cnn.network.model import GramCnn
from gram_cnn.network.tokenizer import Tokenizer
from gram_cnn.text import tokens

ODD = ["gout", "Mutations in TNF‑α cause cystic ﬁbrosis (CF) and CF 中", "with gout " * 200]
SCRIPT = """
import json, sys
import tensorflow as tf

found = tf.saved_model.load(sys.argv[1]).signatures["text"](texts=tf.constant(["He has gout."]))
assert "gram_cnn" not in sys.modules
print(json.dumps([found[name].numpy().tolist() for name in ("document", "start", "end")]))
"""


@dataclasses.dataclass
class Exported:
    model: model_folder.Model
    tagger: object
    signatures: dict

    @classmethod
    def of(cls, source, folder):
        signatures = tf.saved_model.load(folder).signatures
        return cls(model_folder.load(source), gram_cnn.load(source), signatures)

    def mentions(self, texts):
        found = self.signatures["text"](texts=tf.constant(texts, tf.string))
        columns = (found[name].numpy().tolist() for name in ("document", "start", "end", "type"))
        return [(*row, name.decode()) for *row, name in zip(*columns, strict=True)], found


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export") / "biomedical"
    gram_cnn.export(output=folder)
    return folder


@pytest.fixture(scope="module")
def biomedical(saved):
    return Exported.of("biomedical", saved)


@pytest.fixture(scope="module")
def nested(model_dir, tagger, texts, tmp_path_factory):
    """The small model with a floor, and a second depth that gives each span the other type."""
    folder, model = tmp_path_factory.mktemp("nested"), model_folder.load(model_dir)
    confidences = sorted(m.confidence for d in tagger.tag(texts) for m in d.entities)
    widest = int(np.argmax(np.diff(confidences[: len(confidences) // 2])))
    model.confidence_floor = float(np.mean(confidences[widest : widest + 2]))
    flat, model.weights, model.depths = model.weights, {}, 2
    model.weights = GramCnn(model).arrays() | flat
    swapped = np.r_[0, 1 + np.roll(np.arange(8), 4)]
    for name in ("scores.kernel", "scores.bias"):
        model.weights[name] = np.concatenate([flat[name], 9 * flat[name][..., swapped]], -1)
    model_folder.save(model, folder / "model")
    gram_cnn.export(folder / "model", folder / "saved")
    exported = Exported.of(folder / "model", folder / "saved")
    kept = {(d.id, m.start) for d in exported.tagger.tag(texts) for m in d.entities}
    assert len(kept) == len(confidences) - widest - 1
    return exported


@pytest.fixture(scope="module")
def with_pos(model_dir, nltk_data, tmp_path_factory):
    """An untrained model of the paper's kind, with a lexicon."""
    folder, model = tmp_path_factory.mktemp("pos"), model_folder.load(model_dir)
    model.text = TextConfig(splitter="nltk", pos=True, long_forms=False, layout=False)
    model.network = dataclasses.replace(model.network, highway=True, late_pos=True)
    model.pos_tags, model.lexicon, model.weights = ["NN", "IN"], ["breast cancer", "gout"], {}
    model.agreement = model.repair_brackets = False
    generator = np.random.default_rng(0)
    shapes = {name: values.shape for name, values in GramCnn(model).arrays().items()}
    model.weights = {name: generator.normal(0, 0.3, shape) for name, shape in shapes.items()}
    model_folder.save(model, folder / "model")
    with pytest.warns(UserWarning, match="no signature `text`"):
        gram_cnn.export(folder / "model", folder / "saved")
    exported = Exported.of(folder / "model", folder / "saved")
    assert set(exported.signatures) == {"serving_default", "documents"}
    return exported


def request_and_tags(documents, model):
    """The tokens of tagged documents, and their outermost mentions as tags."""
    request, expected = {"tokens": [], "pos": [], "documents": []}, []
    for number, document in enumerate(documents):
        for sentence in tokens.sentences(document, model.text):
            request["tokens"].append([document.text[a:b] for a, b in sentence.tokens])
            request["pos"].append(sentence.pos)
            request["documents"].append(number)
            tags = ["O"] * len(sentence.tokens)
            for m in reversed(document.entities):
                inside = [n for n, (a, _) in enumerate(sentence.tokens) if m.start <= a < m.end]
                if inside:
                    ids = model.tagset.encode(len(inside), model.types.index(m.type))
                    tags[inside[0] : inside[-1] + 1] = [model.tagset.names[n] for n in ids]
            expected.append(tags)
    if not model.text.pos:
        del request["pos"]
    return request, expected


def served_tags(signature, documents=None, **rows):
    inputs = {name: tf.ragged.constant(v, tf.string, 1).to_tensor() for name, v in rows.items()}
    if documents:
        inputs["documents"] = tf.constant(documents)
    result = signature(**inputs)
    assert ((result["confidence"] > 0) == (tf.strings.length(result["tags"]) > 1)).numpy().all()
    return [[tag.decode() for tag in row if tag] for row in result["tags"].numpy()]


@pytest.mark.parametrize("name", ["biomedical", "nested", "with_pos"])
def test_tokens_get_the_taggers_tags(request, name, texts):
    exported = request.getfixturevalue(name)
    tagged = exported.tagger.tag([*texts, "Wilson disease (WD). Had WD."])
    inputs, expected = request_and_tags(tagged, exported.model)
    assert served_tags(exported.signatures["documents"], **inputs) == expected
    assert any(tag != "O" for tags in expected for tag in tags)
    inputs, expected = request_and_tags(exported.tagger.tag(ODD), exported.model)
    del inputs["documents"]
    serve = exported.signatures["serving_default"]
    assert served_tags(serve, **inputs) == expected
    for empty in ([], [[]]):
        assert served_tags(serve, **dict.fromkeys(inputs, empty)) == empty


def test_tokens_get_the_taggers_confidences_at_each_depth(nested):
    text = "Mutations in BRCA1 cause breast cancer."
    result = nested.signatures["serving_default"](tokens=tf.constant(tokens.words([text])))
    tags = tf.concat([result["tags"][..., None], result["inner_tags"]], -1)
    confidences = tf.concat([result["confidence"][..., None], result["inner_confidence"]], -1)
    (document,) = nested.tagger.tag(text)
    assert [m.type for m in document.entities] == ["Gene", "Disease", "Disease", "Gene"]
    opening = tf.strings.regex_full_match(tags, "[BS]-.*")
    expected = [m.confidence for m in document.entities]
    np.testing.assert_allclose(confidences[opening], expected, atol=1e-4)


@pytest.mark.parametrize("token", ["He has gout.", "has\u00a0gout", "He\thas"])
def test_a_sentence_passed_as_one_token_is_an_error(biomedical, token):
    with pytest.raises(tf.errors.InvalidArgumentError, match="A token holds a space"):
        biomedical.signatures["serving_default"](tokens=tf.constant([[token]]))


@pytest.mark.parametrize("name", ["biomedical", "nested"])
def test_texts_get_the_taggers_mentions(request, name, texts):
    exported = request.getfixturevalue(name)
    texts = ["", *texts, " \n", "\U0001f9ec TNF-𝛼 and\u00a0IL-1𝛽 cause gout", *ODD, ""]
    tagged = list(exported.tagger.tag(texts))
    mentions, found = exported.mentions(texts)
    assert mentions == [
        (n, m.start, m.end, m.type) for n, d in enumerate(tagged) for m in d.entities
    ]
    expected = [m.confidence for d in tagged for m in d.entities]
    np.testing.assert_allclose(found["confidence"], expected, atol=1e-4)
    for nothing in ([], [""], ["", "  "], ["It is."], [b"\xff\0"]):
        assert exported.mentions(nothing)[0] == []


@pytest.mark.parametrize("filler", ["No change was seen. ", "no change was seen in "])
def test_nothing_is_cut_from_a_very_long_text(nested, filler):
    text = filler * 15_000 + "Mutations in BRCA1 cause breast cancer."
    mentions, _ = nested.mentions(["", text])
    assert (1, len(text) - 14, len(text) - 1, "Disease") in mentions


@pytest.mark.parametrize("layout", [False, True])
def test_the_graph_cuts_tokens_and_sentences_as_python_does(layout):
    pieces = [*"...?;,()”-  ", ". ", ". ", ".; ", "\n\n", "\u2009", "S", "b", "of ", "protein "]
    pieces += ["Fig", "i.v", "Typhi", "This", "Gout", "gout", "mRNA", "12", "METHODS:", "approx"]
    generator = np.random.default_rng(0)
    texts = ["".join(generator.choice(pieces, 30)) for _ in range(150)]
    texts = [case(text) for text in texts for case in (str, str.upper, str.lower)]
    texts += ["Diagnoses:\nasthma\ngout", "They were seen for advanced metastatic breast\ncancer."]
    config = TextConfig(layout=layout)
    expected = tokens.tokenize([Document("", text) for text in texts], config)
    found = Tokenizer(config)(tf.constant(texts))
    origins = expected.origins[found.documents]
    assert (found.starts + origins).numpy().tolist() == expected.starts.tolist()
    assert (found.ends + origins).numpy().tolist() == expected.ends.tolist()
    assert np.flatnonzero(np.diff(found.sentences, prepend=0)).tolist() == [*expected.bounds[:-1]]


def test_texts_score_as_the_tagger_does(biomedical, shared):
    gold = list(formats.read(shared / "data/biored/BioRED_Test.PubTator"))
    found = [Document(d.id, d.text) for d in gold]
    for number, start, end, name in biomedical.mentions([d.text for d in gold])[0]:
        found[number].entities.append(
            gram_cnn.Mention(start, end, gold[number].text[start:end], name)
        )
    ours, taggers = (scoring.score(gold, each).f1 for each in (found, biomedical.tagger.tag(gold)))
    assert abs(ours - taggers) < 0.005


def test_it_runs_without_this_package(saved, tmp_path):
    printed = subprocess.check_output([sys.executable, "-c", SCRIPT, saved], cwd=tmp_path)
    assert json.loads(printed) == [[0], [7], [11]]


def test_the_command_exports_once_and_says_what_is_missing(cli, with_pos, tmp_path):
    model_folder.save(with_pos.model, tmp_path / "model")
    flags = [f"--model={tmp_path}/model", f"--output={tmp_path}/saved"]
    assert "no signature `text`" in cli("export", *flags).stderr
    assert tf.saved_model.contains_saved_model(tmp_path / "saved")
    assert "already exists" in cli("export", *flags, status=1).stderr
