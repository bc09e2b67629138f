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
    """Stands in for a tagger, and notes how many texts each call was given."""

    def __init__(self, *mentions):
        self.mentions, self.batches = mentions, []

    def tag(self, texts):
        texts = list(texts)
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


def test_pipe_gives_the_tagger_one_stream():
    nlp = pipeline((13, 18, "Gene", 0.6))
    docs = nlp.pipe([TEXT, "", TEXT, TEXT, TEXT], batch_size=3)
    assert [len(doc.ents) for doc in docs] == [1, 0, 1, 1, 1]
    assert nlp.get_pipe("gram_cnn").tagger.batches == [5]


def test_new_tokens_take_the_annotations_of_the_token_that_they_were_part_of():
    nlp = pipeline((0, 5, "Gene", 0.9), (6, 11, "Gene", 0.9))
    doc = spacy.tokens.Doc(
        nlp.vocab,
        ["BRCA1/BRCA2", "mutants", "die"],
        tags=["NNP", "NNS", "VBP"],
        pos=["PROPN", "NOUN", "VERB"],
        morphs=["Number=Sing", "Number=Plur", "Tense=Pres"],
        lemmas=["BRCA1/BRCA2", "mutant", "die"],
        heads=[1, 2, 2],
        deps=["compound", "nsubj", "ROOT"],
    )
    assert [(t.lemma_, t.tag_, t.pos_, str(t.morph), t.dep_, t.head.i) for t in nlp(doc)] == [
        ("BRCA1", "NNP", "PROPN", "Number=Sing", "compound", 3),
        ("/", "NNP", "PROPN", "Number=Sing", "dep", 0),
        ("BRCA2", "NNP", "PROPN", "Number=Sing", "dep", 0),
        ("mutant", "NNS", "NOUN", "Number=Plur", "nsubj", 4),
        ("die", "VBP", "VERB", "Tense=Pres", "ROOT", 4),
    ]


def test_new_tokens_take_no_sentence_start_or_entity_from_their_neighbours():
    nlp = pipeline((4, 9, "Gene", 0.9))
    words, starts = ["See", "BRCA1/BRCA2", ".", "Paris"], [True, False, False, True]
    doc = nlp(spacy.tokens.Doc(nlp.vocab, words, sent_starts=starts, ents=[*"OOO", "B-GPE"]))
    assert [sentence.text for sentence in doc.sents] == ["See BRCA1/BRCA2 .", "Paris"]
    assert [token.ent_type_ for token in doc] == ["", "Gene", "", "", "GPE"]
    assert not any(map(doc.has_annotation, ["TAG", "POS", "MORPH", "LEMMA", "DEP"]))


@pytest.mark.filterwarnings("error")
def test_joined_documents_keep_their_details():
    nlp = pipeline((13, 18, "Gene", 0.6, "G1"), (13, 18, "Chemical", 0.9, "C1"))
    joined = spacy.tokens.Doc.from_docs(list(nlp.pipe([TEXT, TEXT])))
    found = [(span.text, span._.confidence, span._.concept_id) for span in joined.spans["gram_cnn"]]
    assert found == [("BRCA1", 0.6, "G1"), ("BRCA1", 0.9, "C1")] * 2


def test_evaluate_scores_the_entities():
    nlp = pipeline((13, 18, "Gene", 0.9))
    gold = {"entities": [(13, 18, "Gene"), (25, 29, "Disease")]}
    scores = nlp.evaluate([spacy.training.Example.from_dict(nlp.make_doc(TEXT), gold)])
    assert (scores["ents_p"], scores["ents_r"], scores["ents_per_type"]["Gene"]["f"]) == (1, 0.5, 1)


def test_a_mention_inside_another_reaches_the_group():
    doc = pipeline((0, 13, "Protein", 0.9), (0, 4, "Gene", 0.9))("IL-2 receptor binds.")
    assert [span.text for span in doc.spans["gram_cnn"]] == ["IL-2 receptor", "IL-2"]
    assert [span.text for span in doc.ents] == ["IL-2 receptor"]


def test_terms_need_no_vocabulary_and_an_organism_decides_the_gene(tmp_path):
    (tmp_path / "mine.csv").write_text("term,type,id\ngout,Disease,D1\n")
    for config, ids in [
        ({"terms": str(tmp_path / "mine.csv")}, ["", "D1"]),
        ({"link": "standard", "organism": 10090}, ["NCBIGene:12189"]),
    ]:
        nlp = spacy.blank("en")
        nlp.add_pipe("gram_cnn", config=config).tagger = Fixed((13, 18, "Gene", 0.9))
        assert [span.kb_id_ for span in nlp(TEXT).ents] == ids
