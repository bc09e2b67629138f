"""The sections of an article: their names, and the choice among them."""

import bisect
import re
from collections.abc import Sequence

from gram_cnn.core.document import Document, Mention, Passage
from gram_cnn.core.errors import UsageError, option
from gram_cnn.formats.machinery.report import Report

# Each section, with a pattern for its headings and for the section_type of PMC's BioC.
# Where a heading names two, as "Results and discussion" does, the one that it names first wins.
_SECTIONS = {
    "title": "^title$|^front$",
    "abstract": "^abstract$",
    "introduction": "intro|background",
    "methods": "method|material|experimental|procedures|study design|^subjects",
    "results": "result|findings",
    "discussion": "discuss",
    "conclusions": "concl",
    "case": r"\bcases?\b",
    "figures": "^fig",
    "tables": "^tables?$",
    "supplement": "suppl|supporting info|appendi",
    "references": "^refs?$|^references|bibliograph|literature cited",
    "other": "^other$",
}
# The section_type of PMC's BioC, where it is not the section's name in capitals.
PMC_CODES = {
    "introduction": "INTRO",
    "discussion": "DISCUSS",
    "conclusions": "CONCL",
    "figures": "FIG",
    "tables": "TABLE",
    "supplement": "SUPPL",
    "references": "REF",
}
_NAMED = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _SECTIONS.items()))
_NONE_CHOSEN = "documents with none of the chosen sections"
LEFT_OUT = "passages of other sections left out"


def named(heading: str) -> str | None:
    """The section that a heading, such as "2. Materials and Methods", or a code stands for."""
    found = _NAMED.search(heading.lower().strip("0123456789. "))
    return found and found.lastgroup


def checked(names: Sequence[str] | None) -> tuple[str, ...] | None:
    """A user's choice of sections under their proper names."""
    if names is None:
        return None
    chosen = []
    for name in names:
        if name.lower() == "all":
            return tuple(_SECTIONS)
        if not (section := named(name)):
            problem = f"{option('sections')} names {name!r}, which is no section"
            raise UsageError(f"{problem}; choose from {', '.join(_SECTIONS)}, or all.")
        chosen.append(section)
    return tuple(chosen)


def _section(passage: Passage) -> str:
    given = (passage.metadata or {}).get("section")
    return named(given if isinstance(given, str) else passage.kind) or "other"


def _outside(mentions: list[Mention], passages: list[Passage]) -> list[Mention]:
    ends = [passage.end for passage in passages]
    return [
        mention
        for mention in mentions
        if (index := bisect.bisect_right(ends, mention.start)) == len(ends)
        or mention.end <= passages[index].start
    ]


def outside_untagged(document: Document, mentions: list[Mention]) -> list[Mention]:
    """Leaves out the mentions in passages that are marked `untagged`, as reference lists are."""
    untagged = [p for p in document.passages if p.metadata and p.metadata.get("untagged")]
    return _outside(mentions, untagged) if untagged else mentions


def of_mentions(document: Document) -> list[str]:
    """The section of each mention, or "" if its passage states none."""
    starts = [passage.start for passage in document.passages]
    stated = ["", *(str((p.metadata or {}).get("section", "")) for p in document.passages)]
    return [stated[bisect.bisect_right(starts, mention.start)] for mention in document.entities]


def choose(document: Document, chosen: Sequence[str], report: Report) -> None:
    """Takes out the passages of other sections. Spaces stand in for them, so no offset moves."""
    if not document.passages:
        report.add("documents with no sections, read whole" if document.text else _NONE_CHOSEN)
        return
    kept: list[Passage] = []
    gone: list[Passage] = []
    for passage in document.passages:
        (kept if _section(passage) in chosen else gone).append(passage)
        if passage.metadata:
            passage.metadata.pop("untagged", None)
    if not gone:
        return
    report.add(LEFT_OUT, len(gone))
    report.add(_NONE_CHOSEN, not kept)
    pieces, length = [], 0
    for passage in kept:
        pieces += [" " * (passage.start - length), document.text[passage.start : passage.end]]
        length = passage.end
    mentions = [m for m in _outside(document.entities, gone) if m.end <= length]
    report.add("mentions in other sections left out", len(document.entities) - len(mentions))
    document.text, document.passages, document.entities = "".join(pieces), kept, mentions
    document.sentences = [
        s for s in document.sentences if s.end <= length and document.text[s.start : s.end].strip()
    ]
