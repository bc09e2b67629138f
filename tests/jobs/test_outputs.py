"""Nothing that existed is replaced by less."""

import gzip
import json
import os
import shutil
import subprocess
import sys

import pytest

from gram_cnn import formats
from gram_cnn.core.errors import GramCnnError
from gram_cnn.jobs.guard import protect
from gram_cnn.jobs.runner import Job
from gram_cnn.models import model_folder

SKIPPED = "files done by an earlier run, skipped"
posix = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell and links")


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def records(*texts):
    return "".join(json.dumps({"id": text, "text": text}) + "\n" for text in texts).encode()


def put(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def run(*inputs, output, **fields):
    job = Job(output=output, default_format="jsonl", **fields)
    job.run(inputs)
    return job


def texts(path):
    return [document.text for document in formats.read(path)]


def results(folder):
    return {p.relative_to(folder).as_posix(): texts(p) for p in folder.rglob("*.jsonl")}


def shell(command):
    command = command.replace("gram-cnn", f"'{sys.executable}' -m gram_cnn")
    return subprocess.run(command, shell=True, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("flag", "output"),
    [
        ("--link=terms.tsv", "terms.tsv"),
        ("--link=standard,Disease=terms.tsv", "./terms.tsv"),
        ("--link_synonyms=corpus", "corpus/a.txt"),
        ("--link=standard,rice.gene_info", "rice.gene_info"),
        ("--terms=terms.tsv", "terms.tsv"),
        *(("--model=model", f"model/{name}") for name in [*model_folder.FILES, "metrics.jsonl"]),
    ],
)
def test_tag_refuses_to_replace_what_it_reads(cli, tmp_path, flag, output):
    names = ["terms.tsv", "corpus/a.txt", "corpus/a.ann", "model/model.json", "model/weights.h5"]
    put(tmp_path, dict.fromkeys([*names, output], b"kept"))
    flags = ["--link=standard", "--model=disease", flag, f"--output={output}"]
    refusal = cli("tag", "-", *flags, status=1).stderr
    assert "Choose another --output" in refusal
    assert (tmp_path / output).read_bytes() == b"kept"


def test_vectors_refuses_to_replace_its_input_or_a_models_vectors(cli, tmp_path):
    put(tmp_path, {"glove.txt": b"gout 1 2\n", "m/model.json": b"{}", "m/weights.h5": b""})
    for output in ("glove.txt", "m/weights.h5"):
        cli("vectors", "import", "glove.txt", f"--output={output}", "--overwrite", status=1)
    assert (tmp_path / "glove.txt").read_bytes() == b"gout 1 2\n"
    assert (tmp_path / "m/weights.h5").read_bytes() == b""


@posix
def test_the_guard_sees_through_links_and_leaves_other_files_alone(tmp_path):
    put(tmp_path, {"a.txt": b"Gout", "m/model.json": b"{}", "m/weights.h5": b"", "m/a.jsonl": b""})
    os.symlink("a.txt", "soft")
    os.link("a.txt", "hard")
    os.symlink("m/model.json", "manifest")
    for output in ("soft", "hard", "manifest", model_folder.BUNDLED / "vectors.h5"):
        with pytest.raises(GramCnnError, match="output="):
            protect(output, ["a.txt"])
    run("a.txt", output="m/a.jsonl")
    assert texts("m/a.jsonl") == ["Gout"]


def test_a_result_that_has_become_a_vocabulary_is_not_replaced(tmp_path):
    put(tmp_path, {"a.txt": b"old"})
    run("a.txt", output="out/")
    put(tmp_path, {"a.txt": b"new"})
    assert run("a.txt", output="out/", depends_on=[tmp_path / "out"]).faults == 1
    assert texts("out/a.jsonl") == ["old"]


@posix
@pytest.mark.parametrize(
    "output", ["/dev/stdout >> log", "/dev/stderr 2>> log", "/dev/fd/5 5>> log", "link >> log"]
)
def test_a_log_keeps_its_earlier_lines(tmp_path, output):
    put(tmp_path, {"a.txt": b"Gout", "log": b"earlier\n"})
    os.symlink("/dev/stdout", "link")
    assert shell(f"gram-cnn convert a.txt --output_format=lines --output={output}").returncode == 0
    assert (tmp_path / "log").read_text().startswith("earlier\nGout\n")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_the_log_of_another_process_keeps_its_earlier_lines(cli, tmp_path):
    put(tmp_path, {"a.txt": b"Gout", "log": b"earlier\n"})
    with open("log", "ab") as log:
        output = f"--output=/proc/{os.getpid()}/fd/{log.fileno()}"
        cli("convert", "a.txt", "--output_format=lines", output)
    assert (tmp_path / "log").read_text() == "earlier\nGout\n"


@posix
def test_the_shell_cannot_feed_an_output_back_in(tmp_path):
    put(tmp_path, {"a.jsonl": records("Gout")})
    assert (
        "is an input" in shell("gram-cnn convert a.jsonl --output_format=jsonl >> a.jsonl").stderr
    )
    assert shell("gram-cnn convert . --output_format=jsonl > z.jsonl").returncode == 0
    assert texts("a.jsonl") == texts("z.jsonl") == ["Gout"]


MANY = records(*map(str, range(1500)))
DAMAGED = {
    "a.jsonl": (MANY, MANY[:-10]),
    "a.jsonl.gz": (gzip.compress(MANY), gzip.compress(MANY)[:-1000]),
    "empty.jsonl": (MANY, b""),
    "empty.txt": (b"Gout", b"\n"),
}


@pytest.mark.parametrize("output", ["o.jsonl", "o.jsonl.gz", "o.html", "o.xml", "o.eval", "out/"])
@pytest.mark.parametrize("name", DAMAGED)
def test_an_input_cut_short_leaves_the_earlier_result(tmp_path, name, output):
    whole, damaged = DAMAGED[name]
    put(tmp_path, {name: whole})
    run(name, output=output)
    before = {path: path.read_bytes() for path in tmp_path.glob("o*/*.jsonl")}
    before |= {path: path.read_bytes() for path in tmp_path.glob("o.*")}
    put(tmp_path, {name: damaged})
    try:
        refused = run(name, output=output).faults
    except GramCnnError:  # BioCreative's second file holds other sentences.
        refused = output == "o.eval"
    assert refused
    assert before
    assert before == {path: path.read_bytes() for path in before}


def test_what_could_be_read_goes_beside_the_earlier_result(cli, tmp_path):
    put(tmp_path, {"a.jsonl": records("a"), "b.jsonl": records("b"), "o.incomplete.jsonl": b"mine"})
    run("a.jsonl", "b.jsonl", output="o.jsonl")
    for _ in range(2):
        said = cli("convert", "a.jsonl", "absent", "--output=o.jsonl", status=1).stderr
        assert "o.incomplete-2.jsonl" in said
    assert (texts("o.jsonl"), texts("o.incomplete-2.jsonl")) == (["a", "b"], ["a"])
    assert (tmp_path / "o.incomplete.jsonl").read_bytes() == b"mine"


@pytest.mark.parametrize(("output", "result"), [("o.jsonl", "o.jsonl"), ("o/", "o/a.jsonl")])
def test_a_lasting_bad_record_does_not_hold_back_a_fuller_result(tmp_path, output, result):
    for good in (["a"], ["a", "b"]):
        put(tmp_path, {"a.jsonl": records(*good) + b"[]\n"})
        assert run("a.jsonl", output=output).faults == 1
        assert texts(result) == good


def test_shards_share_a_folder_whose_slash_was_forgotten(cli, tmp_path):
    put(tmp_path, {"in/a.txt": b"a", "in/b.txt": b"b"})
    for shard in ("1/2", "2/2"):
        cli("convert", "in", "--output_format=jsonl", "--output=results", f"--shard={shard}")
    assert results(tmp_path / "results") == {"a.jsonl": ["a"], "b.jsonl": ["b"]}


def test_a_shard_replaces_only_its_own_file(tmp_path):
    put(tmp_path, {"in/a.txt": b"a", "in/b.txt": b"b"})
    for _ in range(2):
        run("in", output="o.jsonl", shard=(1, 2))
    with pytest.raises(GramCnnError, match="file of its own"):
        run("in", output="o.jsonl", shard=(2, 2))
    assert texts("o.jsonl") == ["a"]
    run("in", output="o.jsonl")
    with pytest.raises(GramCnnError, match="file of its own"):
        run("in", output="o.jsonl", shard=(1, 2))
    assert texts("o.jsonl") == ["a", "b"]


def test_of_two_runs_side_by_side_the_first_to_finish_has_the_name(tmp_path):
    put(tmp_path, {"a/part.txt": b"a", "b/part.txt": b"b", "a/first.txt": b"first"})

    def overtaken(documents):
        run("b", output="out/")
        yield from documents

    assert run("a", output="out/", load_transform=lambda: overtaken).faults == 1
    assert results(tmp_path / "out") == {"first.jsonl": ["first"], "part.jsonl": ["b"]}


def test_a_result_belongs_to_its_input_even_against_an_identical_one(cli, tmp_path):
    put(tmp_path, {"a/x.txt": b"same", "b/x.txt": b"same"})
    run("a/x.txt", output="out/")
    assert run("b/x.txt", output="out/").faults == 1
    put(tmp_path, {"b/x.txt": b"edited"})
    said = cli("convert", "b", "--output=out/", "--output_format=jsonl", status=1).stderr
    assert f"is the result of {tmp_path / 'a' / 'x.txt'}" in said
    assert results(tmp_path / "out") == {"x.jsonl": ["same"]}
    assert run("a", output="out/").report[SKIPPED] == 1
    os.remove("out/x.jsonl")
    assert not run("b", output="out/").faults
    assert results(tmp_path / "out") == {"x.jsonl": ["edited"]}


def test_of_two_inputs_with_one_stem_the_second_is_refused(tmp_path):
    put(tmp_path, {"in/a.lines": b"first", "in/a.txt": b"second"})
    for _ in range(2):
        assert run("in", output="out/").faults == 1
        assert results(tmp_path / "out") == {"a.jsonl": ["first"]}


@pytest.mark.parametrize("left", [0, 10, -1])
def test_a_result_that_is_no_longer_whole_is_made_again(tmp_path, left):
    put(tmp_path, {"a.jsonl": records("a", "b")})
    run("a.jsonl", output="out/")
    whole = (result := tmp_path / "out/a.jsonl").read_bytes()
    result.write_bytes(whole[:left])
    assert not run("a.jsonl", output="out/").faults
    assert result.read_bytes() == whole


@pytest.mark.parametrize("shards", [1, 2])
def test_a_moved_folder_is_done_again_and_then_owns_its_results(tmp_path, shards):
    put(tmp_path / "in", {"a.txt": b"a", "b.txt": b"b", "sub/b.txt": b"b"})
    run("in", output="out/")
    before = results(tmp_path / "out")
    shutil.move("in", "moved")
    jobs = [run("moved", output="out/", shard=(i + 1, shards)) for i in range(shards)]
    assert not any(job.faults or job.report[SKIPPED] for job in jobs)
    assert results(tmp_path / "out") == before
    put(tmp_path, {"moved/a.txt": b"edited"})
    assert run("moved", output="out/").report[SKIPPED] == 2
    assert texts("out/a.jsonl") == ["edited"]


def test_inputs_and_results_can_move_together(tmp_path):
    put(tmp_path, {"old/in/a.txt": b"a"})
    run("old/in", output="old/out/")
    os.rename("old", "new")
    assert run("new/in", output="new/out/").report[SKIPPED] == 1


def test_the_next_batch_is_not_taken_for_a_move(tmp_path):
    put(tmp_path, {"monday/part.txt": b"a", "tuesday/part.txt": b"b"})
    run("monday", output="out/")
    shutil.rmtree("monday")
    assert run("tuesday", output="out/").faults == 1
    assert results(tmp_path / "out") == {"part.jsonl": ["a"]}


def test_other_text_on_standard_input_does_not_replace_the_last(cli):
    for text, status in [("a", 0), ("a", 0), ("b", 1)]:
        cli("convert", "--output=out/", "--output_format=jsonl", stdin=text, status=status)
    assert texts("out/stdin.jsonl") == ["a"]


def test_edited_terms_or_other_flags_give_fresh_results(cli, tmp_path):
    def found(*flags):
        cli("tag", "a.txt", "--terms=mine.csv", "--output=out/", *flags)
        (document,) = formats.read("out/a.jsonl")
        return {mention.text: mention.concept_id for mention in document.entities}

    put(tmp_path, {"a.txt": b"Mutations in the Sox2 gene cause zorbling."})
    for concept in ("D1", "D2"):
        put(tmp_path, {"mine.csv": f"term,type,id\nzorbling,Disease,{concept}\n".encode()})
        os.utime("mine.csv", ns=(0, 0))
        assert found()["zorbling"] == concept
    flags = ["--link=standard", "--organism=mouse"]
    assert found(*flags)["Sox2"] == "NCBIGene:20674"
    again = cli("tag", "a.txt", "--terms=mine.csv", "--output=out/", "--workers=3", *flags)
    assert SKIPPED in again.stderr
