"""Compression, archives, kinds of file that are refused, and the limit on a document."""

import bz2
import gzip
import io
import json
import lzma
import tarfile
import tracemalloc
import zipfile

import pytest

from gram_cnn import formats
from gram_cnn.core.errors import InputError
from gram_cnn.formats.machinery import source

BIOC = json.dumps({"id": "7", "passages": [{"offset": 0, "text": "Gout."}]})
JATS = "<article><body><p>Flu.</p></body></article>"


def tar(files, mode="w:gz"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name, content in files.items():
            data = content if isinstance(content, bytes) else content.encode()
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return buffer.getvalue()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("suffix", "pack"),
    [(".gz", gzip.compress), (".xz", lzma.compress), (".bz2", bz2.compress), (".gz", bytes)],
)
def test_compression_is_told_by_content(read, suffix, pack):
    for name in (f"a.txt{suffix}", "a.txt"):
        assert [(d.id, d.text) for d in read(pack(b"Gout."), name)] == [("a", "Gout.")]


@pytest.mark.parametrize("suffix", [".gz", ".xz", ".bz2", ".zst"])
def test_what_is_written_compressed_is_read_back_or_said_to_be_cut_short(read, tmp_path, suffix):
    path = tmp_path / f"o.jsonl{suffix}"
    formats.write(read("Gout. " * 99), path)
    packed = path.read_bytes()
    assert len(packed) < 200
    assert [d.text for d in formats.read(path)] == ["Gout. " * 99]
    with pytest.raises(InputError, match="cut short"):
        read(packed[:-5], path.name)


@pytest.mark.parametrize("pack", [tar, zipped, lambda files: tar(files, "w:xz")])
def test_members_of_any_format(read, report, tmp_path, pack):
    files = {
        "./c/x.txt": "ABC1 binds.",
        "c/1.json": BIOC,
        "PMC5/a.nxml": JATS,
        "PMC5/table.xlsx": "",
        "c/paper.pdf": "%PDF-",
        "__MACOSX/c/._1.json": "\0",
        "c/2.json.gz": gzip.compress(BIOC.encode()),
        "inner.zip": zipped({"n.lines": "Pox."}),
        "../../y.txt": "Far.",
        "./c/x.a1": "T1\tGene 0 4\tABC1",
    }
    documents = read(pack(files), "corpus", report=report)
    assert [(d.id, d.text, len(d.entities)) for d in documents] == [
        ("7", "Gout.", 0),
        ("PMC5/a", "Flu.", 0),
        ("7", "Gout.", 0),
        ("inner/n-1", "Pox.", 0),
        ("c/x", "ABC1 binds.", 1),
        ("y", "Far.", 0),
    ]
    assert report["PDF files passed over, as they cannot be read"] == 1
    bare = formats.read(tmp_path / "corpus", annotations=False)
    assert sorted(d.id for d in bare) == sorted(d.id for d in documents)
    assert formats.format_of(tmp_path / "corpus") == "bioc-json"


@pytest.mark.parametrize("pack", [tar, zipped])
def test_a_bad_member_costs_only_itself(read, pack):
    errors = []
    files = {"a.json": BIOC[:-9], "b.json": BIOC, "d/c.txt": "x", "d/c.ann": "\nT1\tG 0 1\ty"}
    assert len(read(pack(files), "in.bin", on_error=errors.append)) == 1
    places = [(error.path.partition("in.bin")[2], error.line) for error in errors]
    assert places == [("/a.json", 1), ("/d/c.ann", 2)]


@pytest.mark.parametrize("length", [520, 1024, 1100, 1540])
def test_a_tar_archive_cut_anywhere_says_so(read, length):
    with pytest.raises(InputError, match="cut short"):
        read(tar({"a.json": BIOC, "b.json": BIOC}, "w")[:length], "a.tar")


def test_archives_without_input_or_end(read, tmp_path):
    with pytest.raises(InputError, match="holds no input file; PDF files"):
        read(zipped({"a.pdf": "%PDF-"}), "a.zip")
    with pytest.raises(InputError, match="cut short"):
        read(zipped({"a.json": BIOC})[:-30], "a.zip")
    deep = zipped({"a.json": BIOC})
    for _ in range(3):
        deep = zipped({"a.zip": deep})
    with pytest.raises(InputError, match="deep"):
        read(deep, "a.zip")


def test_an_archive_beside_its_unpacked_folder_is_not_read_twice(tmp_path):
    (tmp_path / "c").mkdir()
    (tmp_path / "c/a.json").write_text(BIOC)
    for name in ("c.tar.gz", "other.tar.gz"):
        (tmp_path / name).write_bytes(tar({"c/a.json": BIOC}))
    assert len(list(formats.read(tmp_path))) == 2


@pytest.mark.parametrize("pack", [tar, zipped])
def test_an_archive_on_standard_input(monkeypatch, pack):
    content = pack({"a.txt": "ABC1", "a.ann": "T1\tG 0 4\tABC1"})
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert [len(d.entities) for d in formats.read("-")] == [1]


def test_memory_does_not_grow_with_a_tar_archives_members(tmp_path):
    peaks = []
    for count in (50, 200, 800):
        (tmp_path / "a.tar").write_bytes(tar({f"{n}.nxml": JATS for n in range(count)}, "w"))
        tracemalloc.start()
        assert sum(1 for _ in formats.read(tmp_path / "a.tar")) == count
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < peaks[1] + 200_000


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b"%PDF-1.7\n\xe2\xe3", "a PDF file"),
        (zipped({"[Content_Types].xml": "", "word/document.xml": ""}), "a Word document"),
        (b"\xd0\xcf\x11\xe0" + bytes(99), "a Word document"),
        (zipped({"mimetype": "application/epub+zip"}), "EPUB"),
        (b"\x89PNG\r\n", "an image"),
        (b"PAR1\x15\x04", "Parquet"),
        ("{\\rtf1\\ansi Gout}", "an RTF file"),
        ("<!DOCTYPE html>\n<html><p>Gout", "an HTML page"),
        ('<?xml version="1.0"?><html><body>Gout', "an HTML page"),
        ("<p>Gout</p>", "an HTML page"),
        ("@article{doe20,\n title = {Gout}}", "a BibTeX file"),
        ("FN Clarivate\nVR 1.0\nPT J\n", "Web of Science"),
        ("%0 Journal Article\n%T Gout\n", "EndNote"),
        ("<TEI><text>Gout</text></TEI>", "its root is 'TEI'"),
    ],
)
@pytest.mark.parametrize("name", ["a.txt", "a"])
def test_a_refusal_names_the_kind_of_file(read, content, kind, name):
    with pytest.raises(InputError, match=kind):
        read(content, name)


@pytest.mark.parametrize(
    ("name", "start", "filler"),
    [
        ("a.txt", "", "gout "),
        ("a.txt", "", "\n"),
        ("a.lines", "", "gout "),
        ("a.jsonl", '{"text": "', "gout "),
        ("a.json", '[{"text": "', "gout "),
        ("a.xml", "<collection><document>", "gout "),
        ("a.nxml", "<article><body>", "<p>a</p>"),
        ("a.conll", "-DOCSTART- O\n", "a O\n\n"),
        ("a.pubtator", "7|t|Gout\n", "7\t0\t4\tGout\tD\n"),
        ("a.nbib", "PMID- 1\nAB  - a\n", "      gout\n"),
        ("a.csv", 'id,text\n1,"', "gout\n"),
    ],
)
def test_a_small_file_that_expands_past_the_limit_is_refused(
    read, monkeypatch, name, start, filler
):
    monkeypatch.setattr(source, "MAX_BYTES", 2_000_000)
    monkeypatch.setattr(source, "MAX_LINES", 20_000)
    # The end is missing: a reader that went on to it would say that the file is cut short.
    packed = gzip.compress((start + filler * 1_000_000).encode(), 1)[:-20]
    with pytest.raises(InputError, match="larger than the limit"):
        read(packed, f"{name}.gz")


def test_the_limit_is_on_a_document_and_not_on_its_file(read, monkeypatch):
    monkeypatch.setattr(source, "MAX_BYTES", 200_000)
    line = "gout " * 200 + "\n"
    assert len(read(tar({"a.lines": line * 500}), "a.tar.gz")) == 500
    assert read(f"text\n{line * 500}", "a.csv", annotated_only=True) == []
