"""Corrects the model's mentions in a document.

What must not be found stays for now as a mention of type PROCESS, SCALE or CODE, which marks a
place where `swaps` can put another of its kind.
"""

import re
from collections.abc import Iterator, Set

from experiments.recipe.correction.vocabulary import Group, Vocabulary
from gram_cnn import Document, Mention

PROCESS, SCALE, CODE = NOTHING = "process", "scale", "code"
_TYPES = {
    Group.DRUG_CLASS: "Chemical",
    Group.DISEASE: "Disease",
    Group.SUBSTANCE: "Chemical",
    Group.SYMPTOM: "Disease",
    Group.PROCESS: PROCESS,
    Group.BRAND: "Chemical",
    Group.SPECIES: "Species",
}
_NEAR = 60  # Characters on each side that count as a name's context.

_AS_ADJECTIVE = re.compile(
    r"[ -](?:activit|action|propert|potential|respons|capacit|receptor|system|peptide|neuron)"
)
_MOSTLY_ADJECTIVE = re.compile(
    r"(?i)anti.?(?:inflammatory|viral|bacterial|microbial|oxidant)"
    r"|(?!anti)\w+(?:ergic|emic|inic|genic|ectic|static)"
)
_CLASS_NOUN = re.compile(r" (?:drug|agent|medication)s?\b")
HARM = re.compile(r"(?i)adverse|side.effect|caus(?:e|ing)|complain|incidence|reported|symptom")
_INSTRUMENT = "Scale|Subscale|Inventory|Questionnaire|Checklist|Interview|Index|Survey|Score"
_SCALE_END = re.compile(
    rf" (?:{_INSTRUMENT}|rating scale|inventory|questionnaire)s?\b"
    r"(?: (?:for|of)(?: the)?(?: [A-Z][a-z]+| of)*(?: [A-Z][a-z]+))?"
)
_SCALE_OPENING = re.compile(r"(?:\b[A-Z][\w'’-]*[a-z] (?:and |of )?)*[\w'’-]+$")
_CODE = re.compile(
    r"(?:#|\b[Cc]at(?:alog(?:ue)?)?\.? ?(?:[Nn]o\.?|number):?|RRID:"
    r"|(?:NEB|Bio[Ll]abs|Sigma|Aldrich|Abcam|Invitrogen|Promega|Millipore|Scientific|Cruz)[,;]?) ?"
    r"((?:[a-z]{0,3}-?|[A-Z]|AB_)\d{4,8}[A-Z]?)\b"
)
_VARIANT = re.compile(
    r"\bp\.(\()?(?:[A-Z][a-z]{2}|[A-Z])\d+"
    r"(?:(?:[A-Z][a-z]{2}|[A-Z])?fs(?:(?:\*|Ter|X)(?:\d+|\?))?|[=*?]|del|dup|[A-Z][a-z]{2}|[A-Z])"
    r"(?(1)\))(?!\w)"
)
GENE_BEFORE = re.compile(r"(?i)(?:variants?|mutations?|deletions?|polymorphisms?) in (?:the )?$")
GENE_AFTER = re.compile(r" (?:genes?|mRNA|locus|promoter|encodes)\b")
_SHORT_FORM = re.compile(r" [(\[]([A-Z][A-Za-z-]{0,7}[A-Z]\d*)s?[)\];,]")


def before(document: Document, start: int) -> str:
    """Returns the text just before an offset."""
    return document.text[max(start - _NEAR, 0) : start]


def _mention(document: Document, start: int, end: int, kind: str) -> Mention:
    return Mention(start, end, document.text[start:end], kind)


def _overlapping(document: Document, start: int, end: int) -> list[Mention]:
    return [m for m in document.entities if m.start < end and start < m.end]


def _is_harm(document: Document, name: Mention) -> bool:
    """Whether a word such as `sweating` stands among diseases or side effects."""
    start, end = max(name.start - _NEAR, 0), name.end + _NEAR
    near_disease = any(m.type == "Disease" for m in _overlapping(document, start, end))
    return near_disease or bool(HARM.search(document.text, start, end))


def _may_replace(group: Group, name: Mention, inner: list[Mention], document: Document) -> bool:
    """Whether a vocabulary's name is trusted over the mentions that the model found within it."""
    match group:
        case Group.DRUG_CLASS:
            is_adjective = _MOSTLY_ADJECTIVE.fullmatch(name.text)
            return not (is_adjective or _AS_ADJECTIVE.match(document.text, name.end))
        case Group.DISEASE | Group.PROCESS:
            return all(mention.type == "Disease" for mention in inner)
        case Group.SYMPTOM:
            return " " in name.text or _is_harm(document, name)
        case Group.SUBSTANCE:
            return not inner
        case _:
            return name.text[0].isupper()


def _from_vocabulary(document: Document, vocabulary: Vocabulary) -> Iterator[Mention]:
    for start, end, group in vocabulary.find(document.text):
        if group is Group.DRUG_CLASS and (noun := _CLASS_NOUN.match(document.text, end)):
            end = noun.end()
        name, inner = (
            _mention(document, start, end, _TYPES[group]),
            _overlapping(document, start, end),
        )
        encloses = all(start <= mention.start and mention.end <= end for mention in inner)
        if encloses and _may_replace(group, name, inner, document):
            yield name


def _from_patterns(document: Document) -> Iterator[Mention]:
    text = document.text
    for ending in _SCALE_END.finditer(text):
        if opening := _SCALE_OPENING.search(before(document, ending.start())):
            start = ending.start() - len(opening[0])
            inner = _overlapping(document, start, ending.end())
            if all(mention.type in ("Disease", PROCESS) for mention in inner):
                yield _mention(document, start, ending.end(), SCALE)
    if "#" in text or "(" in text:
        yield from (_mention(document, *code.span(1), CODE) for code in _CODE.finditer(text))
    if "p." in text:
        yield from (_mention(document, *v.span(), "Variant") for v in _VARIANT.finditer(text))


def _as_genes(document: Document, symbols: Set[str]) -> Iterator[Mention]:
    """Yields the symbols that their context shows to be genes, unless the text defines them."""
    for mention in document.entities:
        if mention.text not in symbols or mention.type == "Gene":
            continue
        is_gene = GENE_AFTER.match(document.text, mention.end) or (
            GENE_BEFORE.search(before(document, mention.start))
            and f"({mention.text})" not in document.text
            and not document.text.startswith((" patient", " cell", " famil"), mention.end)
        )
        if is_gene:
            yield _mention(document, mention.start, mention.end, "Gene")


def _short_forms(document: Document, long_form: Mention) -> Iterator[Mention]:
    """Yields each use of the short form that follows a mention, with the mention's type."""
    short = _SHORT_FORM.match(document.text, long_form.end)
    if short and short[1][0].lower() in (word[:1] for word in long_form.text.lower().split()):
        for use in re.finditer(rf"\b{re.escape(short[1])}s?\b", document.text):
            inner = _overlapping(document, *use.span())
            if all(use.start() <= m.start and m.end <= use.end() for m in inner):
                yield _mention(document, *use.span(), long_form.type)


def _put(document: Document, new: Mention) -> bool:
    """Puts a mention in place of those that it overlaps. Returns whether the labels changed."""
    old = _overlapping(document, new.start, new.end)
    document.entities = [m for m in document.entities if m.end <= new.start or new.end <= m.start]
    document.entities.append(new)
    old_labels = [(m.start, m.end, m.type) for m in old if m.type not in NOTHING]
    return old_labels != ([] if new.type in NOTHING else [(new.start, new.end, new.type)])


def correct(document: Document, vocabulary: Vocabulary, symbols: Set[str]) -> list[Mention]:
    """Corrects a document's mentions in place, and returns those that differ from the model's.

    Args:
        symbols: Those of human genes.
    """
    changed = []
    for proposals in (
        _from_vocabulary(document, vocabulary),
        _from_patterns(document),
        _as_genes(document, symbols),
    ):
        for mention in list(proposals):
            if _put(document, mention):
                changed.append(mention)
                uses = list(_short_forms(document, mention))
                changed += [use for use in uses if _put(document, use)]
    document.entities.sort(key=lambda mention: mention.start)
    return changed
