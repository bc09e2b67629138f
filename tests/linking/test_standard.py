"""The bundled tables of diseases, chemicals, species and cell lines."""

import collections
import json
import pickle
import statistics

import pytest

from gram_cnn import formats, linking
from gram_cnn.core.concept_ids import matches
from gram_cnn.linking import standard, taxa
from gram_cnn.scoring.concepts import without_concepts

NSAIDS = "Anti-Inflammatory Agents, Non-Steroidal"
DISEASES = [
    ("{WILSON'S DISEASE}, {WD}", ["Hepatolenticular Degeneration"] * 2),
    ("{copd}, {T2DM}", ["Pulmonary Disease, Chronic Obstructive", "Diabetes Mellitus, Type 2"]),
    ("{insulin-\ndependent diabetes mellitus}", ["Diabetes Mellitus, Type 1"]),
    ("{diabetic vascular complications}", ["Diabetic Angiopathies"]),
    (
        "{hereditary non-polyposis colorectal cancer}",
        ["Colorectal Neoplasms, Hereditary Nonpolyposis"],
    ),
    ("{breast and ovarian cancer}", ["Breast Neoplasms|Ovarian Neoplasms"]),
    # The corpora are older than these headings, and give broader ones.
    ("{tardive dyskinesia}, {ischemic stroke}", ["Tardive Dyskinesia", "Ischemic Stroke"]),
    ("{acute mania}, {delusions}, {rhinorrhoea}", ["Mania", "Delusions", "Rhinorrhea"]),
    ("{cognitive impairment}, {somnolence}", ["Cognitive Dysfunction", "Sleepiness"]),
    # A corpus on side effects gives these a cause.
    ("{psychotic symptoms}, {dyskinesia}", ["Psychotic Disorders", "Dyskinesias"]),
    ("{extrapyramidal side effects}", ["Basal Ganglia Diseases"]),
    ("{gluten-related disorders} ({GRDs})", [None, None]),
    ("{uterine fibroids}, {MELAS}", ["Leiomyoma", "MELAS Syndrome"]),
    ("{heart problems}, {neurological conditions}", ["Heart Diseases", "Nervous System Diseases"]),
    # These only look like the names of other diseases.
    ("{compulsions}, {granulocytosis}, {dysplasia}", [None] * 3),
    # MeSH has these, but not as diseases.
    ("{Brief Psychiatric Rating Scale}, {platelet aggregation}, {analgesia}", [None] * 3),
]
CHEMICALS = [
    ("{metho-\r\ntrexate}, {MTX} and {XTM}", ["Methotrexate", "Methotrexate", None]),
    ("{Zn2+}, {imatinib}, {[18F]flutemetamol}", ["Zinc", "Imatinib Mesylate", "flutemetamol"]),
    ("{NSAIDs}, {Non-steroidal anti-inflammatory drugs}", [NSAIDS] * 2),
    (
        "{antipsychotics}, {antihypertensive medication}",
        ["Antipsychotic Agents", "Antihypertensive Agents"],
    ),
    ("{beta-blockers}, {diuretic agents}", ["Adrenergic beta-Antagonists", "Diuretics"]),
    ("{H1-receptor antagonists}, {H1-blocker}", ["Histamine H1 Antagonists"] * 2),
    ("{loratadine syrup}, {Ritalin LA}", ["Loratadine", "Methylphenidate"]),
    ("{haloperidol} ({NS})", ["Haloperidol", None]),
    ("{Seroquel}, {Ozempic}, {Herceptin}", ["Quetiapine Fumarate", "semaglutide", "Trastuzumab"]),
    ("{Ca2+}, {Ca(2+)}, {Fe(III)}", ["Calcium", "Calcium", "Iron"]),
    ("{magnesium antagonists}, {dopamine scavengers}", [None, None]),
    ("{phenol}, {phenols}", ["Phenol", "Phenols"]),
    ("{PBS}, {gout}, {methotrexamine}, {xylazine propionate}", [None] * 4),
]
SPECIES = [
    ("{patients}, {children}, {C57BL/6J mice}, {rats}", [9606, 9606, 10090, 10116]),
    ("{Akkermansia muciniphila}, {Roseburia intestinalis}", [239935, 166486]),
    ("{M. tuberculosis}, {S. Typhimurium}, {E. coli}", [1773, 90371, 562]),
    ("{hepatitis C virus}, {Mycobacterium smegmatis}", [11103, 1772]),
    ("{Entamoeba coli} and {E. coli}", [110766] * 2),
    ("{Withania somnifera} and {W. somnifera}", [126910] * 2),
]


@pytest.fixture(scope="module")
def linker():
    return linking.load("standard")


def linked(linker, document):
    return next(linker.link([document])).entities


def ids(linker, document):
    return [mention.concept_id for mention in linked(linker, document)]


@pytest.mark.parametrize(
    ("type", "text", "expected"),
    [("Disease", *case) for case in DISEASES] + [("Chemical", *case) for case in CHEMICALS],
)
def test_mesh_headings(linker, marked, type, text, expected):
    assert [mention.concept_name for mention in linked(linker, marked(text, type))] == expected


@pytest.mark.parametrize(("text", "expected"), SPECIES)
def test_species(linker, marked, text, expected):
    assert ids(linker, marked(text, "Species")) == [f"NCBITaxon:{taxon}" for taxon in expected]


def test_a_vague_phrase_gets_no_unrelated_concept(linker, marked):
    defects, injury = linked(linker, marked("{developmental defects}, {axonal injury}"))
    assert defects.concept_name != "Communication Disorders"
    assert injury.concept_name != "Basal Ganglia Diseases"


def test_each_type_gets_its_own_kind_of_concept(linker, marked):
    text = "{CellLine:MCF7} {cell_line:HeLa cells} {protein:p53} {Variant:rs334}"
    assert ids(linker, marked(text)) == ["CVCL:0031", "CVCL:0030", "NCBIGene:7157", "rs334"]
    text = "{cell_type:HeLa} {CellLine:T cell} {Anatomy:gout} {Disease:p53}"
    assert ids(linker, marked(text)) == [None] * 4


@pytest.mark.parametrize("name", ["insulin", "amyloid beta", "Abeta42", "angiotensin II"])
def test_a_peptide_has_one_id_as_a_chemical_and_as_a_gene(linker, marked, name):
    as_chemical, as_gene = (ids(linker, marked(f"{{{name}}}", t)) for t in ("Chemical", "Gene"))
    assert as_chemical == as_gene != [None]


def test_names_of_ids(linker):
    assert linker.name_of("d006073") == "Gout"
    assert linker.name_of("NCBITaxon:9606") == linker.name_of("9606", "Species") == "Homo sapiens"
    assert linker.name_of("NCBIGene:7157") == "TP53"


def test_finds_taxa():
    assert taxa.find("4530") == taxa.find("Oryza sativa") == ("4530", "Oryza sativa", "Plants")
    assert taxa.find("pig").id == "9823"
    assert taxa.find("no such beast") is taxa.find("") is None


@pytest.mark.parametrize("kind", ["disease", "chemical"])
def test_a_heading_is_found_by_its_own_name(linker, marked, kind):
    """It also shows that the tables were made with today's keys."""
    rows = list(standard.index(kind).table.starting_with("#D"))[::10]
    names = {concept_id: name for _, concept_id, name, group, *_ in rows if not group}
    missed = [n for each, n in names.items() if ids(linker, marked(f"{{{n}}}", kind)) != [each]]
    assert len(missed) < 0.01 * len(names), missed


def test_the_users_names_come_first_and_the_standard_ones_fill_in(marked, tmp_path):
    (tmp_path / "mine.csv").write_text("MY:1,gout\nMY:2,severe Wilson disease\n-,asthma\n")
    linker = linking.load("standard", tmp_path / "mine.csv")
    document = marked("{gout}, {Wilson disease}, {asthma}, {Gene:p53}")
    assert ids(linker, document) == ["MY:1", "MESH:D006527", None, "NCBIGene:7157"]
    assert ids(pickle.loads(pickle.dumps(linker)), document) == ids(linker, document)
    assert len(pickle.dumps(linker)) < 1000


def test_the_users_corpus_adds_to_the_standard_synonyms(linker, marked):
    corpus = [marked("{royal ailment}", concept_id="MESH:D006073")]
    taught = linking.load("standard", annotated=corpus)
    assert ids(taught, marked("{royal ailment}")) == ["MESH:D006073"]
    assert ids(linker, marked("{royal ailment}")) == [None]


def test_the_command_needs_no_data_and_writes_no_cache(cli, tmp_path, monkeypatch):
    (tmp_path / "gold").write_text("1|t|gout\n1\t0\t4\tgout\tDisease\tD006073\n")
    monkeypatch.delenv("GRAM_CNN_DATA", raising=False)
    for variable in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    result = cli("evaluate", f"--gold={tmp_path / 'gold'}", "--link=standard", "--json")
    assert json.loads(result.stdout)["accuracy"] == 1
    assert not (tmp_path / "home").exists()


def test_the_accuracy_on_biored(linker, shared):
    floors = {"Disease": 0.76, "Chemical": 0.87, "Species": 0.96, "CellLine": 0.82}
    right = collections.defaultdict(list)
    for document in formats.read(shared / "data/biored/BioRED_Test.PubTator"):
        guesses = linked(linker, without_concepts(document))
        for gold, guess in zip(document.entities, guesses, strict=True):
            right[gold.type].append(matches(guess.concept_id, gold.concept_id, linker.aliases))
    for type, floor in floors.items():
        assert statistics.mean(right[type]) >= floor, type
