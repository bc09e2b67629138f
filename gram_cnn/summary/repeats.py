"""Finds the papers that were read more than once, as when several searches are merged."""

import collections
import itertools
import operator
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from gram_cnn.summary.store import Store
from gram_cnn.text.folding import fold

_OPENING = 600  # Texts are compared by this many characters from their start.
_MOST_COMPARISONS = 20  # For each record. It keeps a million letters titled "Reply" quick.
# Words of four letters or more that do not tell one title from another.
_STOCK_WORDS = frozenset(
    """abstract abstracts article articles author authors available comment commentary comments
    correction correspondence editor editorial editors erratum from highlights issue letter letters
    replies reply respond response this with""".split()  # noqa: SIM905
)
_NOT_LETTERS = re.compile(r"[\W_]+")
_SHARING_A_KEY = """
    SELECT min(document) OVER (PARTITION BY {0}) AS earliest, document FROM documents
    WHERE {0} != 0 QUALIFY count(*) OVER (PARTITION BY {0}) > 1 ORDER BY earliest, document
"""


class Paper(NamedTuple):
    """A document's citation, and what else tells it from another.

    Attributes:
        source: The number of the input that held it.
        offset, length: Where its text lies in the store.
    """

    id: str
    title: str
    journal: str
    year: str
    url: str
    pmid: str
    doi: str
    source: int
    offset: int
    length: int

    def keys(self) -> list[int]:
        """Hashes of its PMID, its DOI and the letters of its title. What is unknown gives 0."""
        letters = _NOT_LETTERS.sub("", fold(self.title).lower())
        return [hash(key) if key else 0 for key in (self.pmid, self.doi.lower(), letters)]


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}", fold(text).lower()))


def _overlap(first: str, second: str) -> float:
    """The share of the shorter text's words that the other has too."""
    fewer, more = sorted([_words(first), _words(second)], key=len)
    return len(fewer & more) / len(fewer) if fewer else 1.0


def _equal(first: str, second: str) -> bool:
    return bool(first) and first.lower() == second.lower()


def _conflict(first: str, second: str) -> bool:
    return bool(first and second) and not _equal(first, second)


def _is_one_paper(a: Paper, b: Paper, store: Store) -> bool:
    """Decides on two records that share a PMID, a DOI or a title."""
    if _conflict(a.pmid, b.pmid):
        return False
    overlap = _overlap(*(store.text(p.offset, p.offset + min(p.length, _OPENING)) for p in (a, b)))
    if _equal(a.pmid, b.pmid) or _equal(a.doi, b.doi):
        # A file may hold a paper in parts, and all abstracts of a conference may have one DOI.
        return overlap >= 0.5 or (a.source != b.source and _overlap(a.title, b.title) >= 0.5)
    if _conflict(a.doi, b.doi) or _conflict(a.year, b.year):
        return False
    if not (_equal(a.year, b.year) or a.url or b.url):
        return False  # A title alone is no citation: many notes are headed alike.
    if len(_words(a.title) - _STOCK_WORDS) >= 3:
        return overlap >= 0.5
    both_have_abstracts = min(a.length, b.length) > len(a.title) + 100
    return both_have_abstracts and overlap >= 0.9


class Papers:
    """The papers of a store. Of each one's copies the longest stays, and gains the others' ids.

    Attributes:
        repeats: For each copy that is not counted, the one into which it was merged.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._gained: dict[int, dict[str, Any]] = {}
        self.repeats: dict[int, int] = {}
        for key in ("pmid", "doi", "title"):
            rows = store.rows(_SHARING_A_KEY.format(key))
            for _, sharing in itertools.groupby(rows, operator.itemgetter(0)):
                self._merge_among(document for _, document in sharing)

    def __getitem__(self, document: int) -> Paper:
        return Paper(*self._store.papers[document])._replace(**self._gained.get(document, {}))

    def _merge_among(self, documents: Iterable[int]) -> None:
        distinct = collections.deque[int](maxlen=_MOST_COMPARISONS)
        for document in documents:
            while document in self.repeats:
                document = self.repeats[document]
            if document in distinct:
                continue
            paper = self[document]
            twins = (other for other in distinct if _is_one_paper(self[other], paper, self._store))
            twin = next(twins, None)
            if twin is not None:
                distinct.remove(twin)
                document = self._merge(twin, document)
            distinct.append(document)

    def _merge(self, *copies: int) -> int:
        kept, repeat = sorted(copies, key=lambda document: -self[document].length)
        self.repeats[repeat] = kept
        own = self[kept]._asdict()
        for field, value in self[repeat]._asdict().items():
            if field in ("journal", "year", "url", "pmid", "doi") and value and not own[field]:
                self._gained.setdefault(kept, {})[field] = value
        return kept
