"""brat standoff: NAME.txt holds a document's text, and NAME.ann its annotations.

The BioNLP shared tasks split the same rows between NAME.a1 and NAME.a2.
"""

import bisect
import functools
import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from gram_cnn.core.document import Document, Mention
from gram_cnn.core.errors import RecordError
from gram_cnn.files.compression import extension, unzipped
from gram_cnn.formats.machinery import shapes
from gram_cnn.formats.machinery.companions import namesake
from gram_cnn.formats.machinery.names import UniqueNames
from gram_cnn.formats.machinery.report import UNANNOTATED, Report, one_cell
from gram_cnn.formats.machinery.source import BadRecord, Source, quoted
from gram_cnn.formats.machinery.standoff import assign_ids, locate, sound_mentions
from gram_cnn.formats.texts.plain import save_text

_SPAN = r"\d{1,18} +\d{1,18}"
_MENTION = re.compile(rf"(T\S*)\s+(\S+)\s+({_SPAN}(?: *; *{_SPAN})*)(?:\s(.*))?")
_CONCEPT = re.compile(r"N\S*\s+Reference (\S+) (\S+)(?:\t(.*))?")
_LINE = re.compile("[^\r\n]+")
_OTHER = re.compile(r"([RAMNE#]\S*|\*)\s+\S+.*")
# brat wants DATABASE:ID. This stands for the database of an id that names none.
_NO_DATABASE = "concept:"


def annotation_files(source: Source) -> list[Path]:
    """The .ann file of the document that `source` belongs to, or else its .a1 and .a2."""
    if not source.on_disk:
        return []
    if extension(source.path) not in (".a1", ".a2") and (found := namesake(source.path, ".ann")):
        return [found]
    return [found for suffix in (".a1", ".a2") if (found := namesake(source.path, suffix))]


def _references(row: str) -> list[str]:
    """The ids that a row points at: its arguments, with or without a role before them."""
    head = row.split("\t")[1] if "\t" in row else row.partition(" ")[2]
    words = head.split()
    if row[0] in "AMN#":
        return words[1:2]
    return [word.rpartition(":")[2] for word in (words if row[0] == "E" else words[1:])]


def _readings(text: str, has_mark: bool) -> list[Callable[[int], int]]:
    """Ways to turn an offset into a place in the text, as brat itself counts first.

    An editor or git may have changed the line ends or the byte-order mark since it was annotated.
    """
    crlfs = [found.start() - index for index, found in enumerate(re.finditer("\r\n", text))]
    readings = [lambda offset: offset, lambda offset: offset + bisect.bisect_left(crlfs, offset)]
    return [*readings, lambda offset: offset - 1] if has_mark else readings


def _mention(text: str, place: Callable[[int], int], item: tuple[int, re.Match[str]]) -> Mention:
    line, row = item
    edges = [place(int(number)) for number in re.findall(r"\d+", row[3])]
    spans = list(zip(edges[::2], edges[1::2], strict=True))
    mention = locate(text, spans, (row[4] or "").strip() or None, row[2], line)
    # A row cannot hold a line break, so brat cuts a mention that runs over one.
    gaps = [text[a[1] : b[0]] for a, b in itertools.pairwise(mention.fragments)]
    if all(gap.isspace() and re.search("[\r\n]", gap) for gap in gaps):
        mention.fragments = ()
    mention.metadata = {"brat": {"id": row[1]}}
    return mention


def _layer(annotations: Source, text: str, has_mark: bool) -> tuple[list[Mention], list[str]]:
    """The mentions in one file, and its other rows."""
    rows, others = [], []
    for number, line in annotations.lines():
        line = annotations.decoded(line, number).strip()
        if match := _MENTION.fullmatch(line):
            rows.append((number, match))
        elif _OTHER.fullmatch(line):
            others.append(line)
        elif line and annotations.options.annotations:
            problem = f"expected a row such as 'T1\\tGene 0 4\\tABC1', but found {quoted(line)}."
            raise BadRecord(problem, number)
    makers = [functools.partial(_mention, text, place) for place in _readings(text, has_mark)]
    return sound_mentions(rows, makers, annotations.options)[1], others


def _document(identifier: str, texts: Source, files: list[Path]) -> Document:
    document = Document(identifier, texts.whole())
    others = []
    for file in files:
        with texts.beside(file) as annotations:
            try:
                mentions, rest = _layer(annotations, document.text, texts.encoding == "utf-8-sig")
            except BadRecord as fault:
                raise RecordError(annotations.name, fault.line, fault.problem) from None
        document.entities += mentions
        others += rest
    by_id = {shapes.own(m.metadata, "brat")["id"]: m for m in document.entities}

    relations = []
    for row in others:
        concept = _CONCEPT.fullmatch(row)
        mention = by_id.get(concept[1]) if concept else None
        if concept and mention and mention.concept_id is None:
            mention.concept_id = concept[2].removeprefix(_NO_DATABASE)
            mention.concept_name = concept[3] or None
        else:
            relations.append(row)
    if relations:
        referred = {name for row in relations for name in _references(row)}
        anchors = {name: [m.start, m.end] for name, m in by_id.items() if name in referred}
        document.metadata["brat"] = {"relations": relations, "anchors": anchors}
    if not texts.options.annotations:
        document.entities = []
    elif extension(files[-1]) == ".a2":
        triggers = {name for row in relations if row[0] == "E" for name in _references(row)[:1]}
        texts.report.add("triggers of events in .a2 files, read as mentions", len(triggers))
    return document


def read(source: Source) -> Iterator[Document]:
    """Yields the document of which `source` is any file."""
    if not source.on_disk and extension(source.path) != ".txt":
        raise source.error(None, "brat needs a .txt and a .ann file; name their folder.")
    files = annotation_files(source)
    is_text = extension(source.path) not in (".ann", ".a1", ".a2")
    text_file = source.path if is_text else namesake(source.path, ".txt")
    if not text_file:
        source.skip(f"its text, {unzipped(source.path).stem}.txt, is missing.", None)
    elif files:
        if extension(files[0]) == ".ann" and namesake(text_file, ".a1"):
            source.report.add(".a1 and .a2 files passed over, as a .ann file is beside them")
        try:
            with source.beside(text_file) as texts:
                document = _document(source.stem, texts, files)
        except RecordError as error:
            source.options.fail(error)
        else:
            yield document
    elif source.options.annotated_only:
        source.pass_over(UNANNOTATED)
    else:
        source.report.add("texts with no .ann file, read as having no mentions")
        yield Document(source.stem, source.whole())


def _standing(relations: list[str], names: list[str], report: Report) -> list[str]:
    """Leaves out the rows that point at something missing, since brat refuses such a file."""
    present = {*names, *(row.split()[0] for row in relations)}
    while fallen := [row for row in relations if not present.issuperset(_references(row))]:
        report.add("relations and attributes not written, as their target is gone", len(fallen))
        relations = [row for row in relations if present.issuperset(_references(row))]
        present = {*names, *(row.split()[0] for row in relations)}
    return relations


def _rows(document: Document, report: Report) -> Iterator[str]:
    own = shapes.own(document.metadata, "brat")
    relations = [row for row in own.get("relations", []) if row.strip()]
    taken = {name for row in relations for name in (row.split()[0], *_references(row))}
    names = assign_ids(document.entities, "brat", own.get("anchors", {}), taken, "T")
    concept_ids = (f"N{n}" for n in itertools.count(1) if f"N{n}" not in taken)
    for mention, name in zip(document.entities, names, strict=True):
        whole = mention.fragments or [(mention.start, mention.end)]
        spans = [m.span() for span in whole for m in _LINE.finditer(document.text, *span)] or whole
        label = report.without(r"\s", report.label(mention.type), "types")
        offsets = ";".join(f"{start} {end}" for start, end in spans)
        words = " ".join(document.text[start:end] for start, end in spans)
        yield f"{name}\t{label} {offsets}\t{one_cell(words)}"
        if mention.concept_id:
            concept = report.without(r"\s", mention.concept_id, "concept ids")
            if ":" not in concept or concept.startswith(_NO_DATABASE):
                concept = _NO_DATABASE + concept
            concept_name = one_cell(mention.concept_name or "")
            yield f"{next(concept_ids)}\tReference {name} {concept}\t{concept_name}"
    yield from _standing(relations, names, report)


def write_folder(documents: Iterable[Document], folder: Path, report: Report) -> None:
    """Writes a .txt and a .ann file for each document."""
    names = UniqueNames(report)
    for document in documents:
        name = names.take(document.id)
        save_text(document.text, folder / f"{name}.txt")
        save_text("".join(f"{row}\n" for row in _rows(document, report)), folder / f"{name}.ann")
