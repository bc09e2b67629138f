"""Reads MeSH, Mondo, NCBI Taxonomy and Cellosaurus as the concepts of each kind."""

import collections
import re
from collections.abc import Collection, Iterable, Iterator

import orjson

from experiments.vocabularies import sources
from experiments.vocabularies.sources import Heading, listed
from gram_cnn.linking.concept import Concept, Source, Traits
from gram_cnn.linking.names import Words, plain, squeezed, words_of
from gram_cnn.linking.standard import PEPTIDE

# The names that the training corpora give each canonical id.
Annotated = dict[str, collections.Counter[str]]

# Diseases and mental disorders; behavioural and neurobehavioural symptoms, and anxiety.
DISEASE_TREES = ("C", "F03", "F01.145.126", "F01.700", "F01.470.132")
_PEPTIDE_TREES = ("D12.644", "D12.776", "D08.811", "D06.472.699", "D23.529")
_ANTIBODY_DRUGS = "D12.776.124.486.485.114.224"
_DRUG_CLASSES = "D27"

# Texts shorten these names to their first word: "cardiovascular", "MELAS".
_DISEASE_OF = re.compile(
    r"(?i:[a-z]+(?:al|ar|ic|ive|ory|ous|ac) (?:disease|disorder)s?)|[A-Z]{4,} Syndrome"
)
_TWO_NAMES = re.compile(r"([\w-]+) \(([a-z]{6,})\)|([A-Z][A-Z\d]{2,}) - (.+)")
_OF_ONE_SPECIES = re.compile(r"(?:protein|RNA), [A-Za-z]|, (?:human|mouse|rat)$")
_SALT = re.compile(
    r"(?i)(\w{6,}) (?:(?:di)?hydrochloride|mesylate|besylate|maleate|tartrate|sodium|calcium"
    r"|potassium|bromide|succinate|fumarate|citrate|sulfate|phosphate|acetate|tosylate)"
)
_CODE = re.compile(r"(\w[\w -]*\d\w*) (?:compound|peptide)|[a-z]+side ([A-Z]\w+\d)")
_CLASS = re.compile(r"([^,]+) (?:Agent|Drug)s?")
_ACTION = re.compile(r"([^,]+?)(?: Receptor)?[ -](Agonist|Antagonist|Blocker)s?")
_TRANSMITTER = re.compile(r"^(?:Adrenergic|Histamine|Serotonin) (?=\S*(?:\d|alpha|beta))")
_DRUG_NAME = re.compile(r"[\w(\[][\w ()\[\]'+.,-]{4,59}")  # The table also holds scraps of markup.
_LONGEST_NAME = 45  # Characters. Texts seldom use longer synonyms.
_LONG_FORMULA = re.compile(r".{42}|(?=.{28}).*(?:\(.*\d|\d.*\()")
_BINOMIAL = re.compile(r"([A-Z])[a-z]+ ([a-z]{3,})")
# NCBI numbered the much-studied organisms first. Later ones ship only from these divisions.
_LAST_EARLY_TAXON, _LAST_EARLY_INVERTEBRATE = 150_000, 80_000
_WHOLE_DIVISIONS = ("Bacteria", "Mammals", "Primates", "Rodents")
_CATALOGUE_NAME = re.compile(r".{11}|[A-Z]{2,4}\d{4}|.*\di|.*i\d{3}")


def _concept(heading: Heading) -> Concept:
    """Returns a heading without the entry terms that only invert another: "Tumor, Breast"."""
    synonyms = sorted(heading.synonyms, key=lambda name: ", " in name)
    upright = {words_of(plain(name)) for name in synonyms if ", " not in name}
    kept = [name for name in synonyms if ", " not in name or words_of(plain(name)) not in upright]
    traits = Traits(minor=heading.is_supplementary)
    return Concept(f"MESH:{heading.id}", heading.name, tuple(kept), traits=traits)


def add_names(concept: Concept, source: Source, names: Iterable[str]) -> None:
    """Gives a concept more names."""
    concept.looser.setdefault(source, []).extend(names)


def diseases(also: Collection[str]) -> list[Concept]:
    """Returns MeSH's diseases and the headings that `also` names, with Mondo's names for them."""
    entry_terms = sources.disease_entry_terms()
    concepts = {}
    for heading in sources.headings():
        if heading.under(*DISEASE_TREES) or heading.name in also:
            more = [term for term in entry_terms[heading.name.lower()] if len(term) > 3]
            concept = _concept(heading._replace(synonyms=(*heading.synonyms, *more)))
            shortened = [name for name, _ in concept.names() if _DISEASE_OF.fullmatch(name)]
            add_names(concept, Source.RELATED, [name.split()[0] for name in shortened])
            concepts[heading.id] = concept
    _add_mondo(concepts)
    for concept in concepts.values():  # "Mpox (monkeypox)" and "T2DM - type 2 diabetes" are two.
        pairs = filter(None, (_TWO_NAMES.fullmatch(name) for name, _ in concept.names()))
        add_names(concept, Source.RELATED, [half for p in pairs for half in p.groups() if half])
    return list(concepts.values())


def _add_mondo(concepts: dict[str, Concept]) -> None:
    """Gives a heading the names of the Mondo term that equals it, and of that term's children."""
    mondo = orjson.loads(sources.path("vocabularies/mondo.json").read_bytes())
    by_words: dict[Words, Concept] = {
        words_of(plain(name)): concept
        for concept in concepts.values()
        for name in (*concept.synonyms, concept.name)
    }

    def references(term: dict, namespace: str) -> list[str]:
        return [ref["id"] for ref in term.get("xrefs", ()) if ref["namespace"] == namespace]

    def equals(term: dict) -> list[Concept]:
        stated = [concepts[code] for code in references(term, "MESH") if code in concepts]
        alike = by_words.get(words_of(plain(term.get("name", ""))))
        return stated or ([alike] if alike else [])

    equal_to = {term["id"]: equals(term) for term in mondo}
    for term in mondo:
        synonyms = [name for name in term.get("synonyms", ()) if len(name) <= _LONGEST_NAME]
        names = [term.get("name", ""), *synonyms]
        for concept in equal_to[term["id"]]:
            add_names(concept, Source.RELATED, names)
            concept.other_ids += tuple(f"OMIM:{code}" for code in references(term, "OMIM"))
        if equal_to[term["id"]]:
            continue
        # MeSH may have the term under one of its synonyms. An acronym is too little to go by.
        phrases = [words for words in map(words_of, map(plain, names)) if len(words) > 1]
        owners = {by_words[words].id: by_words[words] for words in phrases if words in by_words}
        if len(owners) == 1:
            add_names(owners.popitem()[1], Source.RELATED, names)
        for parent in term.get("relations", {}).get("is_a", ()):
            for concept in equal_to.get(parent, ()):
                add_names(concept, Source.NARROWER, names)
                concept.traits = concept.traits._replace(subtypes=concept.traits.subtypes + 1)


def chemicals(annotated: Annotated, also: Collection[str]) -> list[Concept]:
    """Returns MeSH's chemicals and drugs, without its records for single genes' products.

    Args:
        also: The ids or names of records to keep, though all their names are long formulas.
    """
    concepts = []
    for heading in sources.headings():
        is_chemical = heading.under("D") and not _OF_ONE_SPECIES.search(heading.name)
        if is_chemical or heading.id in annotated:
            concept = _concept(heading)
            if heading.is_supplementary and heading.name not in also:
                # A record whose own name is a long formula goes by its first shorter one.
                names = [name for name, _ in concept.names() if not _LONG_FORMULA.match(name)]
                if names:
                    concept.name, concept.synonyms = names[0], tuple(names[1:])
                elif heading.id not in annotated and heading.id not in also:
                    continue
            if heading.under(*_PEPTIDE_TREES) and not heading.under(_ANTIBODY_DRUGS):
                concept.traits = concept.traits._replace(group=PEPTIDE)
            add_names(concept, Source.RELATED, _shorter_names(heading))
            concepts.append(concept)
    _add_drug_names(concepts)
    return concepts


def _shorter_names(heading: Heading) -> Iterator[str]:
    """Yields the names that texts use for a salt, a code or a class of drug."""
    if salt := _SALT.fullmatch(heading.name):  # MeSH files imatinib as Imatinib Mesylate.
        yield salt[1]
    elif code := _CODE.fullmatch(heading.name):
        yield code[1] or code[2]
    if heading.under(_DRUG_CLASSES) and not heading.is_supplementary:
        for name in (heading.name, *heading.synonyms):
            if action := _CLASS.fullmatch(name):
                yield action[1]
            elif action := _ACTION.fullmatch(name):
                yield from _names_of_action(*action.groups())


def _names_of_action(target: str, action: str) -> Iterator[str]:
    """Yields such as "H1 receptor blockers" for the target "Histamine H1" and "Antagonist"."""
    nouns = ["agonists"] if action == "Agonist" else ["antagonists", "blockers", "blocking agents"]
    for each in dict.fromkeys([target, _TRANSMITTER.sub("", target)]):
        for noun in nouns:
            yield from (f"{each} {noun}", f"{each} receptor {noun}")


def _add_drug_names(concepts: list[Concept]) -> None:
    """Adds each brand or other name that stands for one generic name, which one concept has."""
    owners: dict[str, Concept] = {}
    for source in (Source.RELATED, Source.SYNONYM, Source.NAME):  # A later one is preferred.
        for concept in reversed(concepts):
            owners |= {squeezed(plain(n)): concept for n, its in concept.names() if its == source}
    generics = collections.defaultdict(set)
    for name, generic in sources.table("drug_names.tsv.xz"):
        generics[name].add(generic)
    for name, (generic, *others) in generics.items():
        owner = owners.get(squeezed(plain(generic)))
        is_upright = ", " not in name
        if owner and not others and is_upright and _DRUG_NAME.fullmatch(name):
            add_names(owner, Source.RELATED, [name])


def species(annotated: Annotated) -> list[Concept]:
    """Returns the taxa that biomedical texts are likely to name."""
    in_mesh: dict[str, list[str]] = collections.defaultdict(list)
    for heading in sources.descriptors():
        # Of several ids for one heading, only one that the corpora confirm is taken.
        used = [taxon for taxon in heading.taxa if taxon in annotated]
        if used or len(heading.taxa) == 1:
            taxon = max(used, key=lambda each: annotated[each].total(), default=heading.taxa[0])
            in_mesh[taxon] += [heading.name, *heading.synonyms]
    mesh_names = {heading.name for heading in sources.descriptors()}

    concepts = {}
    for taxon, _, division, name, cell in list(sources.table("taxa.tsv.xz"))[1:]:
        is_common = taxon in in_mesh or taxon in annotated or name in mesh_names
        if is_common or _is_likely(taxon, division, [name, *listed(cell)]):
            others = [other for other in listed(cell) if len(other) <= _LONGEST_NAME]
            synonyms = tuple(
                other for other in others if is_common or not _is_former(other, division)
            )
            traits = Traits(division, minor=not is_common)
            concepts[taxon] = Concept(f"NCBITaxon:{taxon}", name, synonyms, traits=traits)

    # The table has no strains or families. A missing id whose name it does have is an old one.
    taken = {name.lower() for concept in concepts.values() for name, _ in concept.names()}
    usual = {taxon: [_fullest(names)] for taxon, names in annotated.items() if taxon.isdigit()}
    for taxon, names in [*usual.items(), *in_mesh.items()]:
        if taxon not in concepts and names[0].lower() not in taken:
            taken.add(names[0].lower())
            concepts[taxon] = Concept(
                f"NCBITaxon:{taxon}", in_mesh.get(taxon, names)[0], (names[0],)
            )
    for taxon, concept in concepts.items():
        if not concept.traits.minor:
            add_names(concept, Source.RELATED, in_mesh.get(taxon, ()))
            binomials = filter(None, (_BINOMIAL.fullmatch(name) for name, _ in concept.names()))
            initials = [f"{name[1]}. {name[2]}" for name in binomials if name[2] != "virus"]
            add_names(concept, Source.RELATED, initials)
    return list(concepts.values())


def _is_likely(taxon: str, division: str, names: list[str]) -> bool:
    if division == "Viruses" and any(name.endswith("virus") for name in names):
        return True
    last = _LAST_EARLY_INVERTEBRATE if division == "Invertebrates" else _LAST_EARLY_TAXON
    return int(taxon) <= last or division in _WHOLE_DIVISIONS


def _is_former(name: str, division: str) -> bool:
    """Whether a synonym is an older Latin name, outside the microbes, where those stay in use."""
    return division not in ("Bacteria", "Viruses") and bool(_BINOMIAL.match(name))


def _fullest(names: collections.Counter[str]) -> str:
    return max(names, key=lambda n: (bool(_BINOMIAL.fullmatch(n)), len(n) > 4, names[n], n))


def cell_lines() -> list[Concept]:
    """Returns Cellosaurus's cell lines, less the uncited ones that only a catalogue names."""
    concepts: dict[str, Concept] = {}
    for text, curie, name, _, _, papers, *_ in sources.table("cell.ssslm.tsv.gz"):
        prefix, _, code = curie.partition(":")
        if prefix == "cellosaurus":
            concept = concepts.setdefault(code, Concept(f"CVCL:{code}", name))
            if text != name:
                concept.synonyms += (text,)
            if papers:
                concept.traits = Traits(papers=len(listed(papers, ",")))
    return [
        c
        for c in concepts.values()
        if c.traits.papers or (c.synonyms and not _CATALOGUE_NAME.match(c.name))
    ]
