"""The paragraphs that the model labels: a sample of each source, clear of all that is scored."""

import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from experiments import unlabelled
from experiments.recipe import collection, readers
from experiments.recipe.collection import Source
from experiments.unlabelled import HeldOut

_WORDS_PER_FILE = 1_800_000
_SHORTEST, _LONGEST = 8, 400  # Words in a paragraph.
# A sample would hold too few catalogue numbers and variants, so all paragraphs with one are taken.
_SCARCE = re.compile(r"Cat ?#|NEB|Biolabs|p\.\(?[A-Z][a-z]{2}\d")
# Test sets of linking, and of corpora whose training sets the model learns from.
_TEST_SETS = (
    Source("nlm-gene", "NLMgene_Test.PubTator", {}),
    Source("gnormplus", "GNormPlus_Test.PubTator", {}),
    Source("linnaeus", "Linnaeus_Test.PubTator", {}),
    Source("s800", "SPECIES_Test.PubTator", {}),
    Source("bioid", "BioID_Test_revision.PubTator", {}),
    Source("variants", "SETH-test.json amia-test.json", {}, readers.mutations),
)


def scored_texts(paths: Sequence[Path]) -> HeldOut:
    """Returns the texts of `paths` and of the test sets that `collection.may_learn` lacks."""
    documents = [document for source in _TEST_SETS for document in source.read()]
    documents += [document for path in paths for document in readers.usual(path)]
    # Cohen's searches join an abstract's sections with ".; ".
    return HeldOut(document.text.replace(".; ", ". ") for document in documents)


def _sample(path: Path) -> Iterator[str]:
    lines = list(dict.fromkeys(unlabelled.lines([path])))
    random.Random(0).shuffle(lines)
    taken = 0
    for line in lines:
        words = line.count(" ") + 1
        if _SHORTEST <= words <= _LONGEST and (taken < _WORDS_PER_FILE or _SCARCE.search(line)):
            taken += words
            yield line


def paragraphs(paths: Sequence[Path], scored: HeldOut) -> Iterator[str]:
    """Yields the paragraphs to label, from files with one a line."""
    for path in paths:
        for line in _sample(path):
            if collection.may_learn(line) and line not in scored:
                yield line
