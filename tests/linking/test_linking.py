import concurrent.futures
import json
import pickle

import pytest

from gram_cnn import linking
from gram_cnn.core.errors import GramCnnError, UsageError

TERMS = """\
id\tname\tsynonyms\talt_ids
X1\tBreast Cancer\tmammary tumor\tOMIM:11
X2\tOvarian Cancer
X3\tCowden Disease\tCD
X4\tCrohn Disease\tCD
X5\tMuscular Dystrophy, Duchenne\tDMD
X6\talpha-Thalassemia
X7\tDiabetes Mellitus, Type 2
X8\tHypocalcemia
X9\tHepatitis C
X10\tWilson disease
X11\tinsulin-dependent diabetes
X12\tmyopathy, acidosis, tics and hypocalcemia
"""


@pytest.fixture
def load(tmp_path):
    def load(terms=TERMS, name="terms.txt", **settings):
        (tmp_path / name).write_text(terms, "utf-8")
        return linking.load(tmp_path / name, **settings)

    return load


@pytest.fixture
def ids(marked):
    def ids(linker, text, type="Disease"):
        return [m.concept_id for m in next(linker.link([marked(text, type)])).entities]

    return ids


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{cancers of the breast}, {Mammary\r\ntumours}, {BREAST CANCER}", ["X1"] * 3),
        ("{α\u2011thalassaemia}, {Crohn’s\u00a0disease}, {dmd}", ["X6", "X4", "X5"]),
        ("{type II diabetes mellitus}, {type 2 diabetes}", ["X7", "X7"]),
        ("{severe Duchenne muscular distrophy}", ["X5"]),
        ("{hypo-\ncalcemia}, {severe hypo-\ncalcemia}, {severe hypo\u00ad\ncalcemia}", ["X8"] * 3),
        ("{insulin-\ndependent diabetes}, {early insulin-\ndependent diabetes}", ["X11"] * 2),
        ("{breast and ovarian cancer}", ["X1|X2"]),
        ("{CD}", [None]),
        ("{CD} is {Crohn disease} ({CD}); {severe CD}", ["X4"] * 4),
        ("Cowden disease (CD) is rare. {CD}", ["X3"]),
        ("{CD}, or {Cowden disease}", ["X3", "X3"]),
        ("{CD}, or {Crohn disease}", ["X4", "X4"]),
        ("{ovarian cancer} ({OVX}) and {OVX}", ["X2"] * 3),
        ("WD (Wilson disease) is rare. {WD}", ["X10"]),
        ("A disorder (Wilson disease, WD). {WD}", ["X10"]),
        ("Two (Wilson disease, WD; Crohn disease, CD). {WD}, {CD}", ["X10", "X4"]),
        ("WD (Crohn disease was absent). {WD}", [None]),
        ("Myopathy, acidosis, tics and {hypocalcemia} (MATH). {MATH}", ["X8", "X12"]),
        ("{coeliac disease} ({CD})", [None, None]),
        ("{lung cancer}, {hypercalcemia}, {hepatitis B}, {asthma}, {cancer}", [None] * 5),
        ("{} {-} {" + "breast cancer " * 10_000 + "}", [None] * 3),
        ("Nothing.", []),
    ],
    ids=lambda value: str(value)[:40],
)
def test_links(load, ids, text, expected):
    assert ids(load(), text) == expected


@pytest.mark.parametrize(
    ("name", "mention"),
    [
        ("Alzheimer disease without neurofibrillary tangles", "neurofibrillary tangles"),
        ("migraine without aura", "migraine with aura"),
        ("migraine with aura", "migraine without aura"),
        ("autosomal dominant Parkinson disease", "autosomal dominant disease"),
        ("X-linked recessive ichthyosis", "X-linked recessive disorder"),
        ("hereditary polyposis colorectal cancer", "hereditary non-polyposis colorectal cancer"),
        ("polyposis", "hereditary nonpolyposis colorectal cancer"),
        ("Hodgkin lymphoma", "non-Hodgkin lymphoma"),
        ("non-small cell lung cancer", "small cell lung cancer"),
        ("spinocerebellar ataxia type 2", "spinocerebellar ataxia type 3"),
    ],
)
def test_a_name_that_says_more_or_the_opposite_is_not_given(load, ids, name, mention):
    assert ids(load(f"X1,{name}\n", threshold=0), f"{{{mention}}}") == [None]


def test_prefers_a_name_to_a_synonym(load, ids):
    other = '[Term]\nid: X2\nname: dementia 1\nsynonym: "Alzheimer disease" RELATED []\n'
    first = "[Term]\nid: X1\nname: Alzheimer disease\n"
    for terms in (other + first, first + other, first + other.replace("RELATED", "EXACT")):
        assert ids(load(terms), "{Alzheimer disease}, {alzheimer's disease}") == ["X1", "X1"]


def test_symbols_keep_their_letters_and_their_case(load, ids):
    linker = load("G1,IL-1 alpha\nG2,IL-1 beta\nG3,Cat\nG4,CAT\nG5,SLC2A4\nG6,TG\n")
    assert ids(linker, "{IL1B} {il-1α} {CAT} {Cat}", "Gene") == ["G2", "G1", "G4", "G3"]
    assert ids(linker, "{IL1} {SLC4A2} {SLC24} {Tg2576}", "Gene") == [None] * 4


def test_scores_are_probabilities_and_the_input_is_left_alone(load, marked, ids):
    source = marked("{breast cancer}, {early breast cancer}, {CD}")
    exact, near, shared = next(load(threshold=0).link([source])).entities
    assert (exact.concept_id, exact.concept_name, near.concept_id) == ("X1", "Breast Cancer", "X1")
    assert 0 < near.concept_score < exact.concept_score < 1 and shared.concept_score < 0.5
    assert {mention.concept_id for mention in source.entities} == {None}
    text = "{breast cancer}, {early breast cancer}, {CD}"
    assert ids(load(threshold=1), text) == ["X1", None, None]


@pytest.mark.parametrize(
    ("terms", "name"),
    [
        ("id,name,type\nD1,DMD,Disease", "terms.csv"),
        ("MONDO:1,DMD", "terms.csv"),
        ("disease_id,name\nD1,DMD", "terms.csv"),
        ("D1,DMD", "Diseases.csv"),
    ],
)
def test_a_mention_gets_no_concept_of_another_kind(load, ids, terms, name):
    assert ids(load(terms, name), "{DMD} {protein:DMD} {Species:DMD}")[1:] == [None, None]
    assert ids(load(terms, name), "{DMD} {Entity:DMD}").count(None) == 0
    assert ids(load(terms, name, types=["gene"]), "{DMD} {Gene:DMD}").index(None) == 0
    assert ids(load(terms, name, types=["gene"]), "{Gene:DMD}") != [None]


def test_the_ending_of_a_name_says_nothing_of_its_kind(load, ids):
    assert ids(load("G1,retinoblastoma\n"), "{retinoblastoma}", "Gene") == ["G1"]


def test_several_vocabularies_keep_their_ids(tmp_path, marked, ids, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_text("G1,DMD\nG2,BRCA1\n")
    (tmp_path / "b.csv").write_text("D1,DMD\nD2,gout\n")
    text = "{Gene:BRCA1} {gout}"
    for named in (["a.csv", "b.csv"], ["a.csv,b.csv"], [[tmp_path / "a.csv", "b.csv"]]):
        assert ids(linking.load(*named), text) == ["G2", "D2"]
    chained = linking.load("b.csv").link(linking.load("a.csv").link([marked(text)]))
    assert [mention.concept_id for mention in next(chained).entities] == ["G2", "D2"]

    typed = linking.load("Gene=a.csv", "Disease=b.csv")
    assert ids(typed, "{DMD} {protein:DMD} {Entity:DMD}") == ["D1", "G1", None]
    assert [path.name for path in linking.Settings.of("b.csv,Gene=a.csv").files()] == [
        "b.csv",
        "a.csv",
    ]
    monkeypatch.chdir(tmp_path.parent)
    assert ids(pickle.loads(pickle.dumps(typed)), text) == ["G2", "D2"]


def test_a_corpus_adds_synonyms_and_settles_ties(load, marked, ids):
    corpus = [marked("{BRCA tumour}", concept_id="OMIM:11"), marked("{CD}", concept_id="X3")]
    assert ids(load(annotated=iter(corpus)), "{BRCA tumors}, {CD}") == ["X1", "X3"]
    with pytest.raises(GramCnnError, match="no synonyms"):
        load(annotated=[marked("{gout}", concept_id="Z9")])


def test_learns_which_words_stand_in_for_each_other(load, ids):
    pairs = "".join(f"{o}1,{o} neoplasm,{o} tumor\n" for o in ["lung", "skin", "bone"])
    assert ids(load(pairs + "right1,jaw neoplasm\nwrong1,jaw cyst\n"), "{jaw tumor}") == ["right1"]


def test_an_id_that_came_without_a_score_is_never_replaced(load, marked):
    for text in ("{early breast cancer}", "{breast cancer}"):
        (mention,) = next(load().link([marked(text, concept_id="X2")])).entities
        assert (mention.concept_id, mention.concept_score) == ("X2", None)
        assert mention.concept_name == "Ovarian Cancer"


@pytest.mark.parametrize("header", ["", "id,name\n"])
def test_the_id_that_is_a_dash_means_no_concept(load, ids, header):
    linker = load(header + "-,cancer phobia\n-,gout\nX1,cancer\nX2,gouty arthritis\n", threshold=0)
    assert ids(linker, "{cancer phobia}, {gout}, {severe gout}, {cancer}") == [None] * 3 + ["X1"]


def test_settings_that_need_a_vocabulary_are_refused_without_one(load):
    with pytest.raises(UsageError, match="organism= needs link="):
        linking.load(terms="mine.csv", organism="mouse")
    with pytest.raises(UsageError, match="organism= needs link='standard'"):
        load(organism="mouse")
    with pytest.raises(GramCnnError, match="needs `standard`"):
        linking.load()


def test_settings_name_and_change_every_path():
    settings = linking.Settings.of("standard,Gene=s3://a/b", terms="t.csv", synonyms=["c"])
    moved = settings.with_paths(str.upper)
    assert moved == linking.Settings.of(["standard", "Gene=S3://A/B"], terms="T.CSV", synonyms="C")
    assert [path.name for path in moved.files()] == ["B", "T.CSV", "C"]
    assert settings and not linking.Settings.of()


def test_aliases(load):
    linker = load()
    assert linker.aliases("x1") == linker.aliases("OMIM:11") == ["X1", "11"]
    assert linker.aliases("Z9") == []
    assert (linker.name_of("omim:11"), linker.name_of("Z9")) == ("Breast Cancer", None)


def test_threads_share_a_linker(load, ids):
    linker = load()
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda n: ids(linker, f"{{breast{' ' * n} cancers}}"), range(200))
    assert list(found) == [["X1"]] * 200


def test_the_command_line_links_gold_mentions(cli, tmp_path):
    (tmp_path / "terms.tsv").write_text("code\tdescription\tchapter\nX1\tgout\tM\n")
    (tmp_path / "more.tsv").write_text("X2\tasthma\n")
    rows = ["1\t0\t7\tpodagra\tDisease\tX1", "1\t12\t18\tasthma\tDisease\tX2"]
    (tmp_path / "gold").write_text("\n".join(["1|t|podagra and asthma", *rows]))

    def evaluate(*flags, status=0):
        return cli("evaluate", "--gold=gold", "--json", *flags, status=status, cwd=tmp_path)

    both = evaluate("--link=terms.tsv", "--link=more.tsv")
    assert json.loads(both.stdout)["accuracy"] == 0.5
    assert 'ids from "code"; names from "description"; not read: "chapter"' in both.stderr
    taught = evaluate("--link=terms.tsv,more.tsv", "--link_synonyms=gold")
    assert json.loads(taught.stdout)["accuracy"] == 1
    assert "1 concept, for Gene" in evaluate("--link=Gene=more.tsv").stderr
    assert "Disease" in evaluate("--link=terms.tsv", "--link_types=Gene", status=2).stderr
    assert "absent.tsv" in evaluate("--link=absent.tsv", status=1).stderr
    assert "needs" in evaluate("--predicted=gold", "--link_threshold=1", status=2).stderr
