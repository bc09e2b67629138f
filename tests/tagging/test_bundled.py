"""The models in the package."""

import re
from pathlib import Path

import pytest

import gram_cnn
from experiments import corpora
from experiments.recipe import collection
from experiments.recipe.curriculum import recased
from experiments.typography import printed
from gram_cnn import scoring
from gram_cnn.models import model_folder
from gram_cnn.vectors import store

NAMES = ["biomedical", "chemical", "disease", "gene", "jnlpba"]
ABSTRACT = (
    "TNF-alpha and IL-1beta activate NF-kappaB in the T cells of patients with Crohn's disease. "
    "In mice with colitis, infliximab and 5-aminosalicylic acid lowered IFN-gamma and TGF-beta. "
    "PPAR-gamma agonists such as rosiglitazone raised beta-catenin in Caco-2 cells. "
    "Women with Alzheimer's disease or beta-thalassemia had less alpha-tocopherol and IL-10."
)


@pytest.fixture(scope="module")
def bundled():
    return gram_cnn.load(*NAMES)


def test_the_package_holds_only_weights_settings_and_one_set_of_vectors():
    assert model_folder.bundled_names() == NAMES
    for name in NAMES:
        files = {path.name for path in (model_folder.BUNDLED / name).iterdir()}
        assert files == {"model.json", "weights.h5"}
    assert store.BUNDLED.stat().st_size <= 25e6
    assert sum(path.stat().st_size for path in model_folder.BUNDLED.rglob("*")) < 80e6


def test_each_model_finds_its_own_types(bundled):
    (document,) = bundled.tag(["Cisplatin raised p53 in T cells of women with ovarian cancer."])
    assert {(mention.text, mention.type) for mention in document.entities} == {
        ("Cisplatin", "Chemical"),
        ("p53", "Gene"),
        ("p53", "protein"),
        ("women", "Species"),
        ("T cells", "cell_type"),
        ("ovarian cancer", "Disease"),
    }


def test_printed_text_gives_the_mentions_of_its_ascii_form(bundled):
    expected = list(map(printed, bundled.tag([ABSTRACT])))
    scores = scoring.score(expected, bundled.tag(expected))
    assert scores.tp > 30
    assert scores.fp == scores.fn == 0


def test_the_notice_names_every_corpus():
    notice = (Path(__file__).parents[2] / "NOTICE").read_text("utf-8").lower().replace("-", "")
    names = {*collection.TRAINING} - {"cell-lines", "s800"} | {"cellfinder", "species800"}
    assert [name for name in names if name.replace("-", "") not in notice] == []


@pytest.fixture(scope="module")
def biomedical():
    return gram_cnn.load()


@pytest.mark.parametrize(
    "marked",
    [
        "[Patients|Species] with [COVID-19|Disease] were given [remdesivir|Chemical].",
        "She had [ipilimumab|Chemical] and [semaglutide|Chemical], and later [mpox|Disease].",
        "Adults with [type 1 diabetes|Disease] were enrolled.",
        "SHE HAS [BREAST CANCER|Disease] AND TAKES [TAMOXIFEN|Chemical].",
        "[copd|Disease] and [als|Disease] in adults",
        "Diagnoses:\n[asthma|Disease]\n[gout|Disease]\n[lung cancer|Disease]",
        "The trial enrolled only those with advanced [breast\ncancer|Disease] in the past year.",
        "It helped little, and she now takes [metho-\ntrexate|Chemical].",
        "Eggs often carry [S. Typhimurium|Species] in summer.",
        "The genome of [M. tuberculosis|Species]",
        "[BRAF|Gene] [V600E|Variant]",
        "the [MEN1|Gene] gene",
        "Binding of [Zn2+|Chemical] and [Ca(2+)|Chemical] was measured in [HeLa|CellLine] cells.",
        "[NSAIDs|Chemical] cause [ulcers|Disease].",
        "[Non-steroidal anti-inflammatory drugs|Chemical] help.",
        "Half had been given [opioids|Chemical] or [antibiotics|Chemical].",
        "It caused [extrapyramidal side effects|Disease] and [sedation|Disease].",
        "She took [Seroquel|Chemical] and [Ozempic|Chemical].",
        "[Akkermansia muciniphila|Species] and [Roseburia intestinalis|Species] were reduced.",
        "Variants in [GLA|Gene] cause [Fabry disease|Disease].",
        "[AGS|CellLine] cells and [RD|CellLine] cells were transfected.",
        "The variant [p.Gly12=|Variant] in [KRAS|Gene] is silent.",
        "We used [PNGase F|Gene] (P0704S).",
        "We used the Brief Psychiatric Rating Scale.",
        "It inhibits platelet aggregation.",
        "Cholinergic neurons were lost.",
        "The protein binds DNA (Fig. 2).",
        "Reads were called with GATK.",
        "AMD raised its forecast.",
    ],
)
def test_what_the_default_model_finds(biomedical, marked):
    mention = re.compile(r"\[([^]|]+)\|(\w+)]")
    (document,) = biomedical.tag(mention.sub(r"\1", marked))
    assert [(m.text, m.type) for m in document.entities] == mention.findall(marked)


@pytest.mark.parametrize(
    ("name", "corpus", "floor"),
    [
        ("biomedical", "biored", 88.9),
        ("disease", "ncbi", 87.3),
        ("gene", "bc2gm", 89.5),
        ("jnlpba", "jnlpba", 74.5),
        ("chemical", "bc5cdr", 93.3),
    ],
)
def test_each_model_keeps_its_accuracy(name, corpus, floor, shared, monkeypatch):
    monkeypatch.setattr(corpora, "data_folder", lambda: shared)
    corpus, tagger = corpora.CORPORA[corpus], gram_cnn.load(name)
    result = gram_cnn.evaluate(corpus.path(corpus.test), model=tagger, **corpus.test_options())
    assert 100 * result.f1 > floor
    plain = [gram_cnn.Document(d.id, d.text, d.entities) for d in corpus.read(corpus.test)]
    forms = ([recased(d, case) for d in plain] for case in (str, str.upper, str.lower))
    usual, *others = (scoring.score(gold, tagger.tag(gold)).f1 for gold in forms)
    assert min(others) > usual - 0.02
