"""The convert command, and runs over many files."""

import dataclasses
import gzip
import json
import subprocess
import sys
import tracemalloc

import pytest

from gram_cnn import formats
from gram_cnn.jobs.runner import Job

PUBTATOR = "7|t|Gout.\n7|a|Aspirin helps.\n7\t6\t13\tAspirin\tChemical\tD1\n7\tCID\tD1\tD2\n\n"


@pytest.fixture
def inputs(tmp_path):
    folder = tmp_path / "in"
    (folder / "sub").mkdir(parents=True)
    for name in ("a.txt", "aa.lines", "b.txt", "sub/a.txt", "README.md", ".hidden"):
        (folder / name).write_text(name)
    (folder / "ab.jsonl").write_text("")
    return folder


def run(*inputs, output, transform=iter, **fields):
    job = Job(
        output=f"{output}/", output_format="jsonl", load_transform=lambda: transform, **fields
    )
    job.run(inputs)
    return job


def results(folder):
    return {
        path.relative_to(folder).as_posix(): [d.text for d in formats.read(path)]
        for path in folder.rglob("*.jsonl")
    }


def test_standard_input_to_standard_output_and_back(cli):
    records = cli("convert", "-", "--output_format=jsonl", stdin=PUBTATOR).stdout
    assert json.loads(records)["entities"][0]["concept_id"] == "D1"
    back = cli("convert", "--output_format=pubtator", stdin=records)
    assert (back.stdout, back.stderr) == (PUBTATOR, "")


def test_the_extension_picks_the_format_and_losses_are_printed(cli, tmp_path):
    result = cli("convert", "-", f"--output={tmp_path}/o.xml.gz", stdin=PUBTATOR)
    assert b"<text>Aspirin</text>" in gzip.decompress((tmp_path / "o.xml.gz").read_bytes())
    assert "relations and attributes not written: 1" in result.stderr
    assert "--output_format" in cli("convert", "-", status=2).stderr
    assert "I/N" in cli("convert", "-", "--output_format=tsv", "--shard=0/2", status=2).stderr


def test_bad_records_and_files_fail_the_run_but_lose_nothing_else(cli, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "α"}\nnonsense\n{"text": "b"}\n')
    result = cli("convert", "absent", "a.jsonl", "--output_format=lines", cwd=tmp_path, status=1)
    assert result.stdout == "α\nb\n"
    assert "a.jsonl:2: not a line of JSON" in result.stderr
    assert "absent: No such file" in result.stderr


def test_neither_an_input_nor_an_earlier_output_is_lost(cli, tmp_path):
    (tmp_path / "a.txt").write_text(PUBTATOR)
    assert (
        "is an input" in cli("convert", "a.txt", "--output=./a.txt", cwd=tmp_path, status=1).stderr
    )
    cli("convert", "absent", "--output=a.txt", cwd=tmp_path, status=1)
    assert (tmp_path / "a.txt").read_text() == PUBTATOR


@pytest.mark.parametrize("format", ["html", "terminal"])
def test_views(cli, format):
    assert "Aspirin" in cli("convert", "-", f"--output_format={format}", stdin=PUBTATOR).stdout


def test_convert_imports_nothing_heavy():
    heavy = "{'lxml', 'numpy', 'nltk', 'tensorflow', 'tqdm'}"
    code = f"import sys, gram_cnn.commands.convert; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_one_transform_that_reads_ahead_spans_the_files(inputs, tmp_path):
    batches = []

    def transform(documents):
        batches.append(list(documents))
        return (dataclasses.replace(d, text=d.text.upper()) for d in batches[-1])

    run(inputs, output=tmp_path / "out", transform=transform)
    assert [len(batch) for batch in batches] == [4]
    assert results(tmp_path / "out") == {
        "a.jsonl": ["A.TXT"],
        "aa.jsonl": ["AA.LINES"],
        "ab.jsonl": [],
        "b.jsonl": ["B.TXT"],
        "sub/a.jsonl": ["SUB/A.TXT"],
    }


def test_a_rerun_redoes_only_what_changed(inputs):
    def redone(**fields):
        texts = []
        run(
            inputs,
            output=out,
            transform=lambda ds: (texts.append(d.text) or d for d in ds),
            **fields,
        )
        return texts

    out = inputs / "results"
    assert len(redone()) == 4
    assert redone() == []
    (inputs / "b.txt").write_text("edited")
    (out / "sub/a.jsonl").unlink()
    assert redone() == ["edited", "sub/a.txt"]
    assert len(redone(settings="another model")) == 4
    assert len(results(out)) == 5


def test_a_faulty_file_is_never_done(inputs, tmp_path):
    (inputs / "bad.jsonl").write_text('{"text": "good"}\n[]\n')
    many = "".join(f'{{"text": "{n}"}}\n' for n in range(9000))
    (inputs / "cut.jsonl.gz").write_bytes(gzip.compress(many.encode())[:-20])
    for skipped in (0, 5):
        job = run(inputs, output=tmp_path / "out")
        assert (job.faults, job.report["files done by an earlier run, skipped"]) == (3, skipped)
        assert results(tmp_path / "out")["bad.jsonl"] == ["good"]
        assert not (tmp_path / "out/cut.jsonl").exists()


def test_an_interrupted_run_resumes(inputs, tmp_path):
    def interrupted(documents):
        yield from (next(documents) for _ in range(3))
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(inputs, output=tmp_path / "out", transform=interrupted)
    assert "b.jsonl" not in results(tmp_path / "out")
    resumed = run(inputs, output=tmp_path / "out")
    assert resumed.report["files done by an earlier run, skipped"] == 3
    assert len(results(tmp_path / "out")) == 5


def test_results_replace_neither_a_namesakes_result_nor_a_strangers_file(inputs, tmp_path):
    out = tmp_path / "out"
    run(inputs / "a.txt", output=out)
    assert run(inputs / "sub/a.txt", output=out).faults == 1
    (out / "b.jsonl").write_text('{"text": "mine"}')
    assert run(inputs / "b.txt", output=out).faults == 1
    assert sorted(results(out).values()) == [["a.txt"], ["mine"]]


def test_shards_together_do_the_whole_job(inputs, tmp_path):
    run(inputs, output=tmp_path / "whole")
    run(inputs, output=tmp_path / "parts", shard=(2, 2))
    assert len(results(tmp_path / "parts")) == 2
    run(inputs, output=tmp_path / "parts", shard=(1, 2))
    assert results(tmp_path / "parts") == results(tmp_path / "whole")


@pytest.mark.parametrize("format", ["pubtator", "bioc", "bioc-json", "jsonl"])
def test_memory_does_not_grow_with_the_file(tmp_path, format):
    (tmp_path / "one").write_text(PUBTATOR.replace("helps.", "helps. " * 3000))
    (document,) = formats.read(tmp_path / "one")
    formats.write([document] * 1000, tmp_path / "big", format)
    tracemalloc.start()
    try:
        assert sum(1 for _ in formats.read(tmp_path / "big")) == 1000
        assert tracemalloc.get_traced_memory()[1] < (tmp_path / "big").stat().st_size / 3
    finally:
        tracemalloc.stop()
