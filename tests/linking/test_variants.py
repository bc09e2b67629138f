import random
import re

import pytest

from gram_cnn import Document, Mention
from gram_cnn.linking.link import Context
from gram_cnn.linking.variants import VariantLinker
from gram_cnn.linking.variants.notation import normal_form

SPELLINGS = {
    "p.Phe508del": "ΔF508|delta F508|F508del|p.(Phe508del)|508delF|deletion of phenylalanine 508",
    "p.Val600Glu": "V600E|p. V600E|Val(600)-->Glu|valine (V) to glutamic acid (E) at codon 600"
    "|glutamate substitution for valine-600|600V/E",
    "p.Gly12=": "p.Gly12=|p.(Gly12=)|p.G12G|Gly12Gly",
    "p.Arg97Ter": "R97X|p.Arg97*|R97stop|p.Arg97Ter",
    "p.Arg97ProfsTer23": "p.Arg97Profs*23|R97PfsX23",
    "p.Ala53Thr": "A53T",
    "p.Gly12Cys": "G12C",
    "p.Met1?": "p.Met1?",
    "c.1799T>A": "c.1799T>A|1799 T→A|T1799A|c.T1799A|NM_004333.4(BRAF):c.1799T>A|c.1799t>a"
    "|T to A transversion at nucleotide 1,799 in exon 15",
    "c.677C>T": "C677T|677C/T",
    "c.-308G>A": "G-308A|−308 G/A",
    "c.621+1G>T": "621 + 1G-->T",
    "c.1677_1678del": "1677delTA|c.1677_1678delTA|1677-1678del|1677-78delTA|1677-8del TA|1677del2",
    "c.888del": "888delC|deletion of C at nucleotide 888|C deletion at 888"
    "|cytosine deletion at the nucleotide position 888",
    "c.76_77insT": "c.76_77insT",
    "c.2183_2184delinsG": "2183AA-->G|c.2183_2184delAAinsG",
    "c.1078_1182del": "105-bp deletion encompassing bases 1078-1182",
    "p.695_725del": "Δ695-725|deletion of amino acids 695-725",
    "p.Met157_Pro162del": "157delMTTTVP|M157_P162del",
    "m.3243A>G": "m.3243A>G",
    None: "Δ32|2238-4del AG|32-bp deletion|deletion of exons 2-7|"
    "G/A|-31TT|Arg104|D6S105|G to C at codon 158|CAG repeat|",
}


@pytest.mark.parametrize(
    ("written", "normal"), [(w, form) for form, all in SPELLINGS.items() for w in all.split("|")]
)
def test_spellings_have_one_form(written, normal):
    assert normal_form(written) == normal


def test_talk_of_genotypes_makes_letters_bases():
    assert normal_form("A118G") == "p.Ala118Gly"
    assert normal_form("A118G", of_genotypes=True) == "c.118A>G"


def test_any_text_gives_a_form_that_is_its_own_or_none():
    generator = random.Random(0)
    pieces = [
        "p.",
        "c.",
        "Arg",
        "stop",
        "del",
        "ins",
        "dup",
        "fs",
        "12",
        "for",
        *"ATGRX7_-+>*=?() ",
    ]
    for _ in range(3000):
        form = normal_form("".join(generator.choices(pieces, k=generator.randint(1, 6))))
        assert form is None or normal_form(form) == form, form


def ids(marked):
    """Links a text in which {braces} hold a linked gene, <angles> an unlinked one, [] a variant."""
    document = Document("1", re.sub(r"[][{}<>]", "", marked))
    for number, found in enumerate(re.finditer(r"[\[{<](.+?)[\]}>]", marked)):
        start = found.start() - 2 * number
        kind = "Variant" if found[0][0] == "[" else "Gene"
        mention = Mention(start, start + len(found[1]), found[1], kind)
        if found[0][0] == "{":
            mention.concept_id = "NCBIGene:1"
            mention.concept_name = found[1] if found[1].isupper() else f"{found[1]} (mouse)"
        document.entities.append(mention)
    variants = [mention for mention in document.entities if mention.type == "Variant"]
    links = VariantLinker().link(variants, Context(document, {}))
    return [link and link.id.removeprefix("HGVS:") for link in links]


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("{CFTR} [ΔF508], [F508del] and [p.Phe508del]", ["CFTR:p.Phe508del"] * 3),
        ("{PRSS1} [R117H] and {CFTR} [R117H]", ["PRSS1:p.Arg117His", "CFTR:p.Arg117His"]),
        (
            "[G12D] and [G13D] mutations in {KRAS}, unlike {TP53}",
            ["KRAS:p.Gly12Asp", "KRAS:p.Gly13Asp"],
        ),
        ("{BRAF} [V600E] was found. {MEK1} is active in [V600E] cells.", ["BRAF:p.Val600Glu"] * 2),
        ("We sequenced {HFE}. Most had [C282Y].", ["HFE:p.Cys282Tyr"]),
        ("{Kras} [G12D]", ["Kras:p.Gly12Asp"]),
        ("[Rs334] is common.", ["rs334"]),
        ("We sequenced {HFE} and {TFR2}. Most had [C282Y].", [None]),
        ("{TNF} rose with <rpoB> [S531L].", [None]),
        ("Most had [C282Y].", [None]),
    ],
)
def test_a_variant_gets_its_gene_or_no_id(marked, expected):
    assert ids(marked) == expected
