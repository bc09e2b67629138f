"""The parts of the experiments that keep their results honest."""

import collections
import random

import numpy as np
import pytest
import synthetic

from experiments import corpora, download, running
from experiments.recipe import collection, curriculum, names, teaching, templates
from experiments.unlabelled import HeldOut
from gram_cnn import Document, Mention
from gram_cnn.models.config import TextConfig
from gram_cnn.text.alignment import align
from gram_cnn.text.tagset import TagSet
from gram_cnn.text.tokens import tokenize

NAMES = {kind: ["Xyz 1"] for kind in names.CLASSES} | {
    "CellLine": ["HX-12"],
    "Chemical": ["Zorbutinib"],
    "Disease": ["Rare Thing"],
    "Gene": ["ZQ9", "DMD", "IL-2"],
    "Species": ["Bacillus novus"],
}


def test_held_out_sentences_are_found_however_they_are_punctuated():
    held_out = HeldOut(["Short one. The IL-2 gene ( a cytokine ) is active in T cells ."])
    assert "Before. the IL2 gene is elsewhere. Short one." not in held_out
    assert "Before. The IL-2 gene (a cytokine) is active in T-cells. After." in held_out


def test_no_test_document_may_be_learned_under_any_corpus(shared, monkeypatch):
    monkeypatch.setattr(corpora, "data_folder", lambda: shared)
    tests = {name: corpus.read(corpus.test) for name, corpus in corpora.CORPORA.items()}
    tests["nlm-chem"] = collection.NLM_CHEM_TEST.read()
    for name in ("biored", "ncbi", "bc5cdr", "jnlpba"):
        assert not any(collection.may_learn(document.text.upper()) for document in tests[name])
    ids = {d.id for name in ("biored", "ncbi", "bc5cdr") for d in tests[name]}
    overlapping = 0
    for name in ("biored", "bc5cdr", "nlm-gene", "gnormplus", "tmvar3"):
        overlapping += sum(document.id in ids for document in collection.TRAINING[name].read())
        assert not ids.intersection(document.id for document in collection.training(name))
    assert overlapping > 100
    learned, held = (
        {d.id for d in ds} for ds in (collection.training("nlm-chem"), tests["nlm-chem"])
    )
    assert (len(learned), len(held), learned & held) == (25, 25, set())


def test_every_corpus_file_is_pinned():
    pinned = {row.split("\t")[0] for row in download.SOURCES.read_text("utf-8").splitlines()}
    for source in (*collection.TRAINING.values(), *collection.UNSEEN.values()):
        assert {f"{source.folder}/{file}" for file in source.files.split()} <= pinned


def test_a_course_keeps_true_offsets_in_every_variation():
    documents = synthetic.corpus(300)
    course = curriculum.course(
        labelled=documents,
        everyday=[Document("", "We met Ann Smith in Paris.")] * 9,
        gold=[],
        names=NAMES,
        symbols=["AMD"],
        words=6000,
        seed=0,
    )
    mentions = collections.Counter()
    for document in course:
        assert all(document.text[m.start : m.end] == m.text for m in document.entities)
        mentions.update(m.text for m in document.entities)
    assert {"rare thing", "ZQ9", "BREAST CANCER", "brca1"} <= mentions.keys()
    assert "AMD" not in mentions


def test_telling_documents_have_rare_names():
    common = [Document(str(n), "gout", [Mention(0, 4, "gout", "Disease")]) for n in range(99)]
    rare = Document("rare", "kuru", [Mention(0, 4, "kuru", "Disease")])
    chosen = curriculum.telling([*common, rare], 4, random.Random(0))
    assert rare in chosen
    assert len(chosen) == 4


def test_typed_slots_become_mentions():
    filled = list(
        templates.sentences("drills", 200, random.Random(0), symbol=["AMD"], Gene=["ZQ9"])
    )
    for document in filled:
        assert "{" not in document.text
        assert all(document.text[m.start : m.end] == m.text for m in document.entities)
        assert document.text.count("ZQ9") == sum(m.type == "Gene" for m in document.entities)
    assert {m.type for d in filled for m in d.entities} == {"Chemical", "Gene", "Species"}


def test_word_classes_tell_whole_names_from_their_parts():
    bits, gene = names.word_classes(NAMES), 4 * names.CLASSES.index("Gene")
    assert [bits[word] >> gene & 15 for word in ("dmd", "il2", "il", "2")] == [1, 1, 2, 6]


def test_the_teachers_tags_become_mentions(tmp_path):
    documents = synthetic.corpus(5)
    tags = align(
        documents, tokenize(documents, TextConfig()), TagSet(collection.TYPES, "iobes")
    ).tags
    tags[0] = 2  # Inside a mention that never began, so the first text is left out.
    np.savez(tmp_path / "labels.npz", tags=tags)
    texts = [document.text for document in documents]
    found = teaching.labelled(texts, tmp_path / "labels.npz", teaching.STUDENTS["biomedical"])
    assert list(map(synthetic.spans, found)) == list(map(synthetic.spans, documents[1:]))


@pytest.mark.parametrize("flag", ["{}", "--flagfile={}", "--train=other,{}"])
def test_a_result_is_keyed_by_what_its_inputs_hold(tmp_path, flag):
    def key(name, content):
        (tmp_path / name).write_text(content)
        return running.keyed(tmp_path / "run", flag.format(tmp_path / name), "--seed=1")

    assert key("a", "--epochs=1") == key("b", "--epochs=1") != key("a", "--epochs=2")
