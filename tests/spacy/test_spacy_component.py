"""The spaCy component."""

import pickle
import shutil

import pytest
import synthetic

from gram_cnn import Document, Mention

spacy = pytest.importorskip("spacy")
pytest.importorskip("gram_cnn.spacy.component")  # Registers it, as the entry point would.

TEXT = "Mutations in BRCA1 cause gout."


def ents(spans):
    return [(span.start_char, span.end_char, span.label_) for span in spans]


class Fixed:
    """Stands in for a tagger, and notes the size of each batch."""

    def __init__(self, *mentions):
        self.mentions, self.batches = mentions, []

    def tag(self, texts):
        self.batches.append(len(texts))
        for text in texts:
            found = [Mention(a, b, text[a:b], *rest) for a, b, *rest in self.mentions]
            yield Document("", text, found if text else [])


def pipeline(*mentions):
    nlp = spacy.blank("en")
    nlp.add_pipe("gram_cnn").tagger = Fixed(*mentions)
    return nlp


def test_it_finds_what_the_tagger_does_and_survives_saving(model_dir, tagger, texts, tmp_path):
    (tmp_path / "terms.tsv").write_text("D1\tgout\nD2\tasthma\n")
    copy = shutil.copytree(model_dir, tmp_path / "mine")
    nlp = spacy.blank("en")
    nlp.add_pipe("gram_cnn", config={"model": str(copy), "link": str(tmp_path / "terms.tsv")})
    nlp.to_disk(tmp_path / "saved")
    shutil.rmtree(copy)
    nlp = pickle.loads(pickle.dumps(spacy.load(tmp_path / "saved")))
    assert [ents(d.ents) for d in nlp.pipe(texts)] == list(map(synthetic.spans, tagger.tag(texts)))
    gout = spacy.tokens.Doc(nlp.vocab).from_bytes(nlp(TEXT).to_bytes()).ents[1]
    assert (gout.kb_id_, gout._.concept_id, gout._.concept_name) == ("D1", "D1", "gout")
    assert gout._.confidence == pytest.approx(next(tagger.tag(TEXT)).entities[1].confidence)


def test_overlaps_go_to_the_group_and_the_surest_to_ents():
    doc = pipeline((13, 18, "Gene", 0.6), (13, 18, "Chemical", 0.9), (0, 18, "Variant", 0.7))(TEXT)
    assert ents(doc.ents) == [(13, 18, "Chemical")]
    assert [span._.confidence for span in doc.spans["gram_cnn"]] == [0.6, 0.9, 0.7]


def test_a_mention_inside_a_token_keeps_its_offsets_and_other_annotations_stay():
    nlp = pipeline((3, 7, "Gene", 0.9), (8, 11, "Gene", 0.9))
    words = ["An", "ABC1/p53-null", "mouse", ".", "In", "Paris"]
    doc = spacy.tokens.Doc(
        nlp.vocab,
        words,
        heads=[2, 2, 2, 2, 4, 4],
        deps=["det", "amod", "ROOT", "punct", "ROOT", "pobj"],
        ents=["O", "B-ORG", "O", "O", "O", "B-GPE"],
    )
    doc.spans["places"] = [doc[5:6]]
    text, doc = doc.text, nlp(doc)
    assert doc.text == text
    assert [(e.text, e.label_) for e in doc.ents] == [
        *[("ABC1", "Gene"), ("p53", "Gene"), ("Paris", "GPE")]
    ]
    assert [span.text for span in (*doc.spans["places"], *doc.sents)] == [
        *["Paris", "An ABC1/p53-null mouse .", "In Paris"]
    ]
    assert doc[1].head.text == "mouse"


def test_splitting_a_first_token_starts_no_sentence():
    nlp = pipeline((0, 4, "Gene", 0.9))
    nlp.add_pipe("sentencizer", first=True)
    doc = nlp("ABC1-deficient mice died. Others lived.")
    assert (ents(doc.ents), len(list(doc.sents))) == ([(0, 4, "Gene")], 2)


def test_pipe_batches():
    nlp = pipeline((13, 18, "Gene", 0.6))
    docs = nlp.pipe([TEXT, "", TEXT, TEXT, TEXT], batch_size=3)
    assert [len(doc.ents) for doc in docs] == [1, 0, 1, 1, 1]
    assert nlp.get_pipe("gram_cnn").tagger.batches == [3, 2]
