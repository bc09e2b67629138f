"""Readers for the corpora whose layouts are their own."""

import collections
import json
from collections.abc import Iterator
from pathlib import Path

from gram_cnn import Document, Mention, formats
from gram_cnn.core.document import moved


def usual(path: Path) -> Iterator[Document]:
    """Reads any format of gram-cnn's, without its few bad records."""
    return formats.read(path, on_error=lambda _: None)


def chemprot(path: Path) -> Iterator[Document]:
    """Reads a table of abstracts, and the table of mentions beside it."""
    mentions = collections.defaultdict(list)
    table = path.with_name(path.name.replace("abstracts", "entities"))
    for row in table.read_text("utf-8").split("\n")[:-1]:
        pmid, _, kind, start, end, text = row.split("\t")
        mentions[pmid].append(Mention(int(start), int(end), text, kind))
    for row in path.read_text("utf-8").split("\n")[:-1]:
        pmid, title, abstract = row.split("\t")
        yield Document(pmid, f"{title} {abstract}", mentions[pmid])


def mutations(path: Path) -> Iterator[Document]:
    """Reads the JSON of `Erechtheus/mutationCorpora`."""
    for record in (each["document"] for each in json.loads(path.read_bytes())["documents"]):
        found = [Mention(m["begin"], m["end"], m["text"], m["type"]) for m in record["entities"]]
        yield Document(record["ID"], record["text"], found)


def in_runs(path: Path, size: int = 9) -> Iterator[Document]:
    """Joins a column file's sentences into stand-ins for the abstracts, which it does not mark."""
    sentences = list(usual(path))
    for at in range(0, len(sentences), size):
        joined = Document(str(at), "")
        for part in sentences[at : at + size]:
            start = len(joined.text)
            joined.text += part.text + " "
            joined.sentences += [moved(sentence, start) for sentence in part.sentences]
            joined.entities += [moved(mention, start) for mention in part.entities]
        yield joined
