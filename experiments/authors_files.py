"""Shows how the authors' NCBI files differ from the corpus, and what that does to a score.

Usage: python -m experiments.authors_files [--data=DIR] [MODEL...]

Each model tags both forms of the test text, and each result is scored against both sets of spans.
"""

import collections
import dataclasses
import re

import gram_cnn
from experiments import corpora, download, running
from gram_cnn import Document
from gram_cnn.core.document import Span
from gram_cnn.scoring import Counts

RAW = corpora.CORPORA["ncbi"]
AUTHORS = corpora.AUTHORS_NCBI

_UNCOUNTED = re.compile(r"\s|``|''|\"")  # NLTK adds spaces, and rewrites quotation marks.


def _squeezed(text: str) -> str:
    return _UNCOUNTED.sub("", text)


@dataclasses.dataclass
class Placed:
    """Documents laid on the raw text. Offsets count the characters that both forms share.

    Attributes:
        extents: Where each document lies.
        cuts: Where a word ends.
    """

    mentions: set[Span]
    extents: list[Span]
    cuts: set[int]

    def holds(self, span: Span) -> bool:
        return any(start <= span[0] < end for start, end in self.extents)


def place(documents: list[Document], whole_text: str) -> Placed:
    """Finds each document, in order, in the squeezed text of the raw corpus."""
    placed = Placed(set(), [], {0})
    end = 0
    for document in documents:
        text = _squeezed(document.text)
        start = whole_text.index(text, end)
        for mention in document.entities:
            first = start + len(_squeezed(document.text[: mention.start]))
            placed.mentions.add((first, first + len(_squeezed(mention.text))))
        end = start
        for word in document.text.split():
            end += len(_squeezed(word))
            placed.cuts.add(end)
        placed.extents.append((start, end))
    return placed


def differences(raw: Placed, authors: Placed) -> collections.Counter[str]:
    """Sorts the mentions that only one side has."""

    def overlapping(span: Span, others: set[Span]) -> int:
        return sum(start < span[1] and span[0] < end for start, end in others)

    found = collections.Counter({"Same span in both": len(raw.mentions & authors.mentions)})
    for span in authors.mentions - raw.mentions:
        covered = overlapping(span, raw.mentions)
        if covered == 0:
            found["Only the authors mark it"] += 1
        elif covered == 1:
            found["The authors' span has other ends"] += 1
        else:
            found["The authors join two mentions"] += 1
    for span in raw.mentions - authors.mentions:
        if not authors.holds(span):
            found["In a sentence that the authors' file lacks"] += 1
        elif not overlapping(span, authors.mentions):
            found["Only the corpus marks it"] += 1
    return found


def cuts_at_mentions(documents: list[Document], raw: Placed, authors: Placed) -> tuple[int, int]:
    """Counts the ends of mentions inside a token of NLTK's, and those at which the authors cut."""
    import nltk

    tokenised = []
    for document in documents:
        passages = (document.text[passage.start : passage.end] for passage in document.passages)
        tokens = [token for passage in passages for token in nltk.word_tokenize(passage)]
        tokenised.append(Document(document.id, " ".join(tokens)))
    whole_text = "".join(_squeezed(document.text) for document in documents)
    edges = {edge for span in raw.mentions for edge in span}
    inside_tokens = edges - place(tokenised, whole_text).cuts
    return len(inside_tokens), len(inside_tokens & authors.cuts)


def _f1(predicted: Placed, gold: Placed) -> str:
    guesses = set(filter(gold.holds, predicted.mentions))
    wanted = set(filter(predicted.holds, gold.mentions))
    right = len(guesses & wanted)
    return f"{100 * Counts(right, len(guesses) - right, len(wanted) - right).f1:.2f}"


def main(models: list[str]) -> None:
    download.fetch_nltk(corpora.data_folder())
    raw_documents, authors_documents = RAW.read(RAW.test), AUTHORS.read(AUTHORS.test)
    whole_text = "".join(_squeezed(document.text) for document in raw_documents)
    raw, authors = place(raw_documents, whole_text), place(authors_documents, whole_text)
    running.print_table(["Test mentions", "Count"], differences(raw, authors).most_common())

    inside, cut = cuts_at_mentions(raw_documents, raw, authors)
    print(f"\n{inside} ends of mentions lie inside a token of NLTK's. The authors cut at {cut}.")
    learned = {d.text for d in AUTHORS.read(AUTHORS.train, AUTHORS.dev)}
    repeated = sum(d.text in learned for d in authors_documents if d.entities)
    print(f"Test sentences with a mention that are also in their other two files: {repeated}.")

    rows = []
    for model in models:
        tagger = gram_cnn.load(model)
        for form, documents in (("Raw", raw_documents), ("The authors'", authors_documents)):
            predicted = place(list(tagger.tag(documents)), whole_text)
            rows.append([model, form, _f1(predicted, raw), _f1(predicted, authors)])
    if rows:
        print("\nExact F1, on the sentences that both the text and the spans cover:")
        running.print_table(["Model", "Text", "The corpus's spans", "The authors' spans"], rows)


if __name__ == "__main__":
    running.start(main)
