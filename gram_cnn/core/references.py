"""What a mention refers to and how a document is cited, with their public pages."""

import functools
import re
import urllib.parse
from typing import NamedTuple

from gram_cnn.core import concept_ids
from gram_cnn.core.document import Document, Mention

_NCBI = "https://www.ncbi.nlm.nih.gov"
# A bare number could come from any table, so it has no page.
_CONCEPT_PAGES = {
    r"(?:MESH:|MSH:)?(D\d{6}|D\d{9})": "https://meshb.nlm.nih.gov/record/ui?ui={}",
    r"(?:MESH|MSH):(C\d{6}|C\d{9})": "https://meshb.nlm.nih.gov/record/ui?ui={}",
    r"NCBIGENE:(\d+)": _NCBI + "/gene/{}",
    r"NCBITAXON:(\d+)": _NCBI + "/Taxonomy/Browser/wwwtax.cgi?id={}",
    r"(?:DBSNP:)?RS(\d+)": _NCBI + "/snp/rs{}",
    r"CVCL[:_](\w{4})": "https://www.cellosaurus.org/CVCL_{}",
    r"MGI:(\d+)": "https://www.informatics.jax.org/marker/MGI:{}",
    r"RGD:(\d+)": "https://rgd.mcw.edu/rgdweb/report/gene/main.html?id={}",
    r"HGNC:(\d+)": "https://www.genenames.org/data/gene-symbol-report/#!/hgnc_id/HGNC:{}",
    r"O?MIM:(\d{6})": "https://omim.org/entry/{}",
    r"(MONDO|DOID|HP|CHEBI|CL|GO|UBERON):(\d+)": "http://purl.obolibrary.org/obo/{}_{}",
}
_DOCUMENT_PAGES = {
    "pmid": (r"([1-9]\d{0,8})", "https://pubmed.ncbi.nlm.nih.gov/{}/"),
    "pmcid": (r"(?:PMC)?(\d+)", "https://pmc.ncbi.nlm.nih.gov/articles/PMC{}/"),
    "doi": (r"(?:https?://(?:dx\.)?doi\.org/|doi: ?)?(10\.\d+/\S+)", "https://doi.org/{}"),
}
# An id that says which vocabulary it is from, or has the shape that corpora give MeSH's.
_UNIVERSAL = re.compile(r"[A-Z]\w*:.+|[CD]\d{6,}")
_LONGEST_TITLE = 300


class Referent(NamedTuple):
    """A concept, or else a name. Mentions whose referents have one `key` are counted together."""

    key: str
    id: str = ""
    name: str = ""


class Citation(NamedTuple):
    """A document as a reader would look it up. What is unknown is empty."""

    id: str
    title: str
    journal: str
    year: str
    url: str


def referents(mention: Mention) -> tuple[Referent, ...]:
    """The concepts of a mention: several for "breast and ovarian cancer". Without any, its name."""
    if mention.concept_id and (
        concepts := _concepts(mention.type, mention.concept_id, mention.concept_name or "")
    ):
        return concepts
    return (Referent(f"{mention.type}\n{' '.join(mention.text.casefold().split())}"),)


@functools.lru_cache(50_000)
def _concepts(type: str, field: str, names: str) -> tuple[Referent, ...]:
    ids = [part.strip() for part in re.split("[|+,;]", field) if concept_ids.split(part)]
    if len(ids) > 1 and not all(re.search(r"\d", part) for part in ids):
        ids = [field.strip()]  # One id that holds separators, such as tmVar's c|SUB|C|468|T.
    each = names.split("|") if len(ids) > 1 else [names]
    each = each if len(each) == len(ids) else [""] * len(ids)
    concepts = [Referent(_key(type, id), id, name) for id, name in zip(ids, each, strict=True)]
    return tuple({concept.key: concept for concept in concepts}.values())


def _key(type: str, concept_id: str) -> str:
    """Gene 9606 is not species 9606, but D009223 is one disease under any of a corpus's types."""
    plain = concept_id.upper().removeprefix("MESH:")
    return concept_url(plain) or (plain if _UNIVERSAL.fullmatch(plain) else f"{type}\t{plain}")


@functools.lru_cache(50_000)
def concept_url(concept_id: str) -> str:
    """The public page of one concept, or "" if its id is of no well-known vocabulary."""
    for pattern, address in _CONCEPT_PAGES.items():
        if match := re.fullmatch(pattern, concept_id.upper(), re.ASCII):
            return address.format(*match.groups())
    return ""


def cite(document: Document) -> Citation:
    """Describes a document by its metadata. A numeric id alone is no PMID: it may be a count."""

    def field(name: str) -> str:
        value = document.metadata.get(name)
        return " ".join(str(value).split()) if isinstance(value, str | int) else ""

    title, ids = field("title"), {name: field(name) for name in _DOCUMENT_PAGES}
    if not title and document.passages and document.passages[0].kind.lower() == "title":
        title = document.text[document.passages[0].start : document.passages[0].end]
        # A PubTator file has no other place for a PMID, and a count is seldom this high.
        if not any(ids.values()) and re.fullmatch(r"\d{7,8}", document.id):
            ids["pmid"] = document.id
    title = title if len(title) <= _LONGEST_TITLE else title[:_LONGEST_TITLE] + "…"
    return Citation(document.id, title, field("journal"), field("year"), _document_url(ids))


def _document_url(ids: dict[str, str]) -> str:
    for name, (pattern, address) in _DOCUMENT_PAGES.items():
        if match := re.fullmatch(pattern, ids[name], re.ASCII | re.IGNORECASE):
            return address.format(urllib.parse.quote(match[1], errors="replace"))
    return ""
