"""What a mention refers to and how a document is cited, with their public pages."""

import functools
import re
import urllib.parse
from typing import NamedTuple

from gram_cnn.core import concept_ids
from gram_cnn.core.document import Document, Mention

_NCBI = "https://www.ncbi.nlm.nih.gov"
_MESH = "https://meshb.nlm.nih.gov/record/ui?ui={}"
_HGNC = "https://www.genenames.org/data/gene-symbol-report/#!/hgnc_id/HGNC:{}"
_OBO = "http://purl.obolibrary.org/obo/{}_{}"
# Each row has the ways to write an id, its standard form, and its page.
# A bare number could come from any table, so it has no page.
_VOCABULARIES = (
    (r"(?:MESH:|MSH:)?(D\d{6}|D\d{9})", "MESH:{}", _MESH),
    (r"(?:MESH|MSH):(C\d{6}|C\d{9})", "MESH:{}", _MESH),
    (r"(C\d{6}|C\d{9})", "MESH:{}", ""),  # As corpora write MeSH's, but NCI's look the same.
    (r"NCBIGene:(\d+)", "NCBIGene:{}", _NCBI + "/gene/{}"),
    (r"NCBITaxon:(\d+)", "NCBITaxon:{}", _NCBI + "/Taxonomy/Browser/wwwtax.cgi?id={}"),
    (r"(?:dbSNP:)?rs(\d+)", "rs{}", _NCBI + "/snp/rs{}"),
    (r"HGVS:([^:]+):(.+)", "HGVS:{}:{}", _NCBI + "/clinvar/?term={}%5Bgene%5D+{}"),
    (r"FPLX:([\w-]+)", "FPLX:{}", "https://identifiers.org/fplx:{}"),
    (r"CVCL[:_](\w{4})", "CVCL:{}", "https://www.cellosaurus.org/CVCL_{}"),
    (r"MGI:(\d+)", "MGI:{}", "https://www.informatics.jax.org/marker/MGI:{}"),
    (r"RGD:(\d+)", "RGD:{}", "https://rgd.mcw.edu/rgdweb/report/gene/main.html?id={}"),
    (r"HGNC:(\d+)", "HGNC:{}", _HGNC),
    (r"O?MIM:(\d{6})", "OMIM:{}", "https://omim.org/entry/{}"),
    (r"(MONDO|DOID|HP|CHEBI|CL|GO|UBERON):(\d+)", "{}:{}", _OBO),
)
_ID_PATTERNS = [re.compile(row[0], re.ASCII | re.IGNORECASE) for row in _VOCABULARIES]
_NAMES_ITS_VOCABULARY = re.compile(r"[A-Z]\w*:.+|[CD]\d{6,}")
_PLURAL = re.compile(r"[a-z]{3}[^isu]s")  # The end of "wheals", but not of "Kras" or "stress".
_PMID = re.compile(r"([1-9][0-9]{0,8})(?:\.0)?")  # pandas saves 123 as 123.0.
_PMCID = re.compile(r"(?i:PMC)?([1-9][0-9]*)")
_DOI = re.compile(r"(?i:https?://(?:dx\.)?doi\.org/|doi: ?)?(10\.[0-9]+/\S+)")
_YEAR = re.compile(r"([12][0-9]{3})(?![0-9]).*")
_URL = re.compile(r"((?i:https?)://\S+)")
_LONGEST_TITLE = 300


class Referent(NamedTuple):
    """A concept, or else a name. Mentions whose referents have one `key` are counted together."""

    key: str
    id: str = ""
    name: str = ""


class Citation(NamedTuple):
    """A document as a reader would look it up. What is unknown is empty.

    Attributes:
        url: Its page at PubMed, PMC or the DOI, or else the address that its record gave.
    """

    id: str
    title: str
    journal: str
    year: str
    url: str
    pmid: str
    doi: str


def referents(mention: Mention) -> tuple[Referent, ...]:
    """The concepts of a mention: several for "breast and ovarian cancer". Without any, its name."""
    if mention.concept_id:
        concepts = _concepts(mention.type, mention.concept_id, mention.concept_name or "")
        if concepts:
            return concepts
    name = " ".join(mention.text.casefold().split())
    if _PLURAL.fullmatch(name[-5:]):
        name = name[:-1]
    return (Referent(f"{mention.type}/name/{name}"),)


@functools.lru_cache(50_000)
def _concepts(type: str, id_field: str, name_field: str) -> tuple[Referent, ...]:
    ids = concept_ids.parts(id_field)
    names = name_field.split("|") if len(ids) > 1 else [name_field]
    if len(names) != len(ids):
        names = [""] * len(ids)
    concepts = [Referent(_key(type, id), id, name) for id, name in zip(ids, names, strict=True)]
    return tuple({concept.key: concept for concept in concepts}.values())


def _key(type: str, concept_id: str) -> str:
    """Gene 9606 is not species 9606, but D009223 is one disease under any of a corpus's types."""
    standard, _ = _standard_form_and_page(concept_id)
    if standard:
        return standard
    upper = concept_id.upper().removeprefix("MESH:")
    return upper if _NAMES_ITS_VOCABULARY.fullmatch(upper) else f"{type}/id/{upper}"


@functools.lru_cache(50_000)
def _standard_form_and_page(concept_id: str) -> tuple[str, str]:
    for pattern, (_, standard, page) in zip(_ID_PATTERNS, _VOCABULARIES, strict=True):
        if match := pattern.fullmatch(concept_id):
            # Letter case has a meaning only in the names of variants and families.
            keeps_case = standard.startswith(("HGVS", "FPLX"))
            parts = [part if keeps_case else part.upper() for part in match.groups()]
            return standard.format(*parts), page.format(*map(_quoted, parts))
    return "", ""


def concept_url(concept_id: str) -> str:
    """The public page of one concept, or "" if its id is of no well-known vocabulary."""
    return _standard_form_and_page(concept_id)[1]


def cite(document: Document) -> Citation:
    """Describes a document by its metadata. A numeric id alone is no PMID: it may be a count."""
    metadata = {str(name).lower(): value for name, value in document.metadata.items()}

    def field(name: str, pattern: re.Pattern[str] | None = None) -> str:
        if name not in metadata or not isinstance(metadata[name], str | int | float):
            return ""
        text = " ".join(str(metadata[name]).split())
        if pattern is None:
            return "" if text == "nan" else text
        match = pattern.fullmatch(text)
        return match[1] if match else ""

    title, year = field("title"), field("year", _YEAR)
    pmid, pmcid, doi = field("pmid", _PMID), field("pmcid", _PMCID), field("doi", _DOI)
    if not title and document.passages and document.passages[0].kind.lower() == "title":
        title = document.text[document.passages[0].start : document.passages[0].end]
        # A PubTator file has no other place for a PMID, and a count is seldom this high.
        if not (pmid or pmcid or doi) and re.fullmatch("[1-9][0-9]{6,7}", document.id):
            pmid = document.id
    if len(title) > _LONGEST_TITLE:
        title = title[:_LONGEST_TITLE] + "…"
    url = _document_url(pmid, pmcid, doi) or field("url", _URL)
    return Citation(document.id, title, field("journal"), year, url, pmid, doi)


def _document_url(pmid: str, pmcid: str, doi: str) -> str:
    if pmid:
        return f"https://pubmed.ncbi.nlm.nih.gov/{pmid}/"
    if pmcid:
        return f"https://pmc.ncbi.nlm.nih.gov/articles/PMC{pmcid}/"
    return f"https://doi.org/{_quoted(doi)}" if doi else ""


def _quoted(text: str) -> str:
    return urllib.parse.quote(text, errors="replace")
