import gzip

import pytest

from gram_cnn import formats, linking
from gram_cnn.core import concept_ids
from gram_cnn.core.document import Document, Mention
from gram_cnn.core.errors import InputError, UsageError
from gram_cnn.linking.genes import gene_info

METHODS = (
    " Sections were blocked in goat serum and stained with mouse anti-tubulin, then rabbit"
    " anti-mouse IgG. The protein was expressed in E. coli BL21. Cells grew in fetal bovine serum."
)
HEADER = "#tax_id\tGeneID\tSymbol\tLocusTag\tSynonyms\tdescription\tOther_designations\n"
RICE = (
    HEADER
    + "4530\t1\tNEWENTRY\t-\t-\tRecord to support submission of GeneRIFs\t-\n"
    + "39947\t900001\tLOC900001\tOSNPB_01\tHd3a|FT1\tprotein HEADING DATE 3A\t-\n"
    + "39947\t900002\tGID1\t-\t-\tgibberellin receptor GID1\tdwarf protein 1\n"
)


@pytest.fixture(scope="module")
def standard():
    return linking.load("standard")


@pytest.fixture
def genes(standard, marked):
    """Returns a field of each linked mention in a marked-up text, other than the species."""

    def link(text, field="concept_name", linker=standard):
        [document] = linker.link([marked(text, "Gene")])
        return [getattr(m, field) for m in document.entities if m.type != "Species"]

    return link


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{p53}", "TP53"),
        ("{APP} is cleaved.", "APP"),
        ("We measured {insulin} and {Bax}.", "INS; BAX"),
        ("{Trp53} is lost.", "Trp53 (mouse)"),
        ("In mice, {APP} is cleaved.", "App (mouse)"),
        ("Wistar rats had less {APP}.", "App (rat)"),
        (
            "Zebrafish embryos need {sonic hedgehog a} and {Yap1}.",
            "shha (zebrafish); yap1 (zebrafish)",
        ),
        ("{Notch} and {dpp} pattern the Drosophila wing.", "N (fly); dpp (fly)"),
        ("We deleted yeast {ACE2}.", "ACE2 (yeast)"),
        ("{Rad51p} and {cdc20Δ} in budding yeast", "RAD51 (yeast); CDC20 (yeast)"),
        (
            "Fission yeast needs {cdc2}. This yeast has {wee1}.",
            "cdc2 (fission yeast); wee1 (fission yeast)",
        ),
        ("{DAF-16} extends life in C. elegans.", "daf-16 (worm)"),
        ("Arabidopsis {CCA1} and {ein3-1}", "CCA1 (Arabidopsis); EIN3 (Arabidopsis)"),
        ("Dairy cows secrete {leptin}.", "LEP (cattle)"),
        ("Mice that express human {APP} or {hTERT} lose {Bdnf}.", "APP; TERT; Bdnf (mouse)"),
        ("{BDNF} fell in patients, but not in women who had {rat Bdnf}.", "BDNF; Bdnf (rat)"),
        ("{murine double minute 2} rises in patients.", "MDM2"),
        ("{TNF-α} rose in patients with {Species:Helicobacter pylori}.", "TNF"),
        ("{Species:Helicobacter pylori} induces {IL-8} and {TNF-α}.", "CXCL8; TNF"),
        ("An extract of {Species:Salvia miltiorrhiza} lowers {IL-6} and {VEGF}.", "IL6; VEGFA"),
        ("{Species:Helicobacter pylori} activates {STAT3} and {EGFR}.", "STAT3; EGFR"),
        ("{Species:SARS-CoV-2} binds {ACE2}.", "ACE2"),
        ("{ERK1/2} in mice", "Mapk1 (mouse)|Mapk3 (mouse)"),
    ],
)
def test_the_organism_is_that_of_the_text_and_the_words_beside(genes, text, expected):
    assert genes(text) == expected.split("; ")


@pytest.mark.parametrize(
    "text",
    [
        "{Species:Mycobacterium tuberculosis} {LipC}",
        "{LipC} and {LipH} are esterases of {Species:Mycobacterium tuberculosis}.",
        "Piglets were weaned, and their {IL-6} was measured.",
        "{Species:Atlantic salmon} make {IGF-1} in the liver.",
        "{Species:HIV-1} {Vpr} and {Tat}",
        "In E. coli, {AcrB} pumps drugs out.",
        "{Species:Candida albicans} needs {RAD51} and {CDC42}.",
        "{GID1} controls height in rice.",
    ],
)
def test_an_organism_without_a_table_gets_no_id(genes, text):
    assert not any(genes(text, "concept_id"))


@pytest.mark.parametrize("repeats", [1, 300])
def test_reagents_and_length_do_not_change_the_organism(genes, repeats):
    text = "Zebrafish larvae lack {Yap1}." + METHODS * 3
    assert set(genes(" ".join([text] * repeats))) == {"yap1 (zebrafish)"}


def test_a_long_article_need_not_name_its_organism_early_or_often(genes):
    filler = "The cells were counted on the next day. " * 300
    text = filler + "{APP} fell. " + (filler + "Rats were weighed and the rats slept. ") * 4
    assert genes(text) == ["App (rat)"]


@pytest.mark.parametrize("organism", ["mouse", "Mice", "Mus musculus", "10090", "NCBITaxon:10090"])
def test_the_given_organism_overrides_the_document(genes, organism):
    linker = linking.load("standard", organism=organism)
    text = "Patients and rats lack {p53}, but not human {APP}."
    assert genes(text, "concept_id", linker) == ["NCBIGene:22059", "NCBIGene:351"]


def test_an_unknown_organism_is_refused_and_one_without_a_table_is_explained(genes, capsys):
    with pytest.raises(UsageError, match=r"moose mouse.* is no organism"):
        linking.load("standard", organism="moose mouse")
    assert genes("{TP53}", linker=linking.load("standard", organism="pig")) == [None]
    assert "The genes of pig will get no ids" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("Abeta|Aβ|amyloid-β|beta-amyloid|Aβ42|Aβ(1–40)|amyloid β peptide|A beta", "MESH:D016229"),
        ("Chemical:Aβ|Chemical:β-amyloid|Chemical:Abeta1-42|Chemical:amyloid beta", "MESH:D016229"),
        ("Ang II|angiotensin II|Chemical:angiotensin II", "MESH:D000804"),
        ("Akt|AKT|p-Akt|phospho-Akt|protein kinase B|PKB", "FPLX:AKT"),
        ("COX|cyclooxygenase", "MESH:D011451"),
        ("NF-κB|NF-kB|nuclear factor kappa B", "MESH:D016328"),
        ("ERK|Phospho-ERK|pERK|p-ERK|extracellular signal-regulated kinase", "MESH:D048049"),
        ("PERK|EIF2AK3|p-PERK", "NCBIGene:9451"),
        ("eIF2α|eIF2-alpha|p-eIF2α|phospho-eIF2α", "NCBIGene:1965"),
        ("APP|hAPP|APPswe", "NCBIGene:351"),
        ("tau|p-tau181|t-tau|phospho-tau", "NCBIGene:4137"),
        ("EIF2A", "NCBIGene:83939"),
        ("eIF2β", "NCBIGene:8894"),
        ("IL-1β|IL1B|interleukin-1 beta", "NCBIGene:3553"),
        ("COX-2|cyclooxygenase-2", "NCBIGene:5743"),
        ("miR-21|microRNA-21|hsa-miR-21-5p", "NCBIGene:406991"),
    ],
)
def test_every_spelling_has_one_id(genes, names, expected):
    found = {name: genes(f"It binds {{{name}}}.", "concept_id")[0] for name in names.split("|")}
    assert found == dict.fromkeys(found, expected)


@pytest.mark.parametrize(
    "text",
    [
        "She was positive for {ANA}.",
        "{ASMA} titres were high, and {RF} was negative.",
        "He had the {CHOP} regimen. {CHOP} was stopped.",
        "After six cycles of {MVP} and {ICE} chemotherapy",
        "It has a {Myc} tag.",
        "{MBP}-tagged protein, tagged with {SNAP}",
        "({NEB})",
        "It was cut with EcoRI ({NEB}).",
        "The kit ({MBL}, Nagoya, Japan) and antibodies ({CST}, #9101) were from {ABI}.",
    ],
)
def test_tags_regimens_tests_and_suppliers_are_no_genes(genes, text):
    assert not any(genes(text, "concept_id"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Stress induces {CHOP}.", "DDIT3"),
        ("The tumours were positive for {HER2}.", "ERBB2"),
        ("We typed {APOE} tag SNPs.", "APOE"),
        ("Muscle cells lack nebulin ({NEB}).", "NEB"),
        ("The cells had lost a phosphatase ({PTEN}).", "PTEN"),
        ("The antibody to myelin basic protein ({MBP})", "MBP"),
    ],
)
def test_the_same_names_are_genes_elsewhere(genes, text, expected):
    assert genes(text) == [expected]


def test_a_gene_has_its_other_ids_and_a_name(standard):
    assert "HGNC:11998" in standard.aliases("NCBIGene:7157")
    assert standard.name_of("NCBIGene:11820") == "App (mouse)"


def test_an_annotated_corpus_gives_names(genes, marked):
    corpus = [marked("{guardian}", "Gene", "7157")]
    assert genes("{guardian}") == [None]
    linker = linking.load("standard", annotated=corpus)
    assert genes("{guardian} in mice", linker=linker) == ["Trp53 (mouse)"]


@pytest.mark.parametrize(
    "save", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")]
)
def test_gene_info_adds_an_organism(genes, tmp_path, save):
    path = tmp_path / "Oryza_sativa.gene_info.gz"
    path.write_bytes(gzip.compress(save(RICE)))
    both = linking.load("standard", path)
    text = "{Hd3a} and {dwarf protein 1} of rice"
    assert genes(text, "concept_id", both) == ["NCBIGene:900001", "NCBIGene:900002"]
    assert genes("{GID1} binds gibberellin.", linker=both) == ["GID1 (rice)"]
    assert genes("{TP53} in patients", linker=both) == ["TP53"]
    assert genes("{GID1} and {TP53}", linker=linking.load(path)) == ["GID1 (rice)", None]
    for organism in ("rice", "39947"):
        assert genes("{GID1} in mice", linker=linking.load(path, organism=organism)) == [
            "GID1 (rice)"
        ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (HEADER, "has no genes"),
        (RICE.partition("\n")[2], ":1: expected NCBI's header"),
        (RICE.replace("Symbol", "Name"), ":1: the header has no column symbol"),
        (RICE + "39947\t3\tcut", ":5: expected 7 cells"),
        (HEADER + "".join(f"{taxon}\t1\tA\t-\t-\t-\t-\n" for taxon in "123"), "genes of 3 taxa"),
        (RICE + "39947\t3\tA\t-\t-\t-\t-\n" * 100, "larger than|limit|more than"),
    ],
)
def test_a_bad_gene_info_file_is_refused(tmp_path, monkeypatch, content, message):
    monkeypatch.setattr(gene_info, "MAX_BYTES", 2000)
    path = tmp_path / "my.gene_info"
    path.write_text(content)
    with pytest.raises(InputError, match=message):
        linking.load(path)


def test_accuracy_on_annotated_mentions_has_a_floor(standard, shared):
    gold = list(formats.read(shared / "data/biored/BioRED_Test.PubTator"))
    bare = [
        Document(
            d.id, d.text, [Mention(m.start, m.end, m.text, m.type) for m in d.entities], d.passages
        )
        for d in gold
    ]
    pairs = [
        (guess.concept_id or "", truth.concept_id)
        for document, linked in zip(gold, standard.link(bare), strict=True)
        for truth, guess in zip(document.entities, linked.entities, strict=True)
        if truth.type == "Gene"
    ]
    right = sum(concept_ids.matches(guess, truth) for guess, truth in pairs)
    assert right / len(pairs) > 0.7
    assert right / sum(guess.startswith("NCBIGene") for guess, _ in pairs) > 0.85
