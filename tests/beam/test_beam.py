import gzip
import json
import subprocess
import sys
import time
from xml.sax.saxutils import escape

import pytest
from absl.testing import flagsaver

import gram_cnn

beam = pytest.importorskip("apache_beam")

from apache_beam.io.localfilesystem import LocalFileSystem  # noqa: E402
from apache_beam.runners.portability.fn_api_runner import FnApiRunner  # noqa: E402
from apache_beam.testing.util import assert_that, equal_to  # noqa: E402

from gram_cnn import formats  # noqa: E402
from gram_cnn.beam import __main__ as command  # noqa: E402
from gram_cnn.beam import pipeline as ready  # noqa: E402
from gram_cnn.beam.transforms import Link, ReadDocuments, Tag, WriteDocuments  # noqa: E402


class Bucket(LocalFileSystem):
    """Serves local files as bucket://PATH, which only Beam can open."""

    @classmethod
    def scheme(cls):
        return "bucket"

    def match(self, patterns, limits=None):
        results = LocalFileSystem(None).match([p.removeprefix("bucket://") for p in patterns])
        for file in (file for result in results for file in result.metadata_list):
            file.path = f"bucket://{file.path}"
        return results

    def open(self, path, *arguments):
        return super().open(path.removeprefix("bucket://"), *arguments)

    def create(self, path, *arguments):
        return super().create(path.removeprefix("bucket://"), *arguments)

    def rename(self, *lists):
        super().rename(*([path.removeprefix("bucket://") for path in paths] for paths in lists))

    def delete(self, paths):
        LocalFileSystem(None).delete([path.removeprefix("bucket://") for path in paths])


def run(*arguments, prelude="pass"):
    program = f"import runpy, sys; {prelude}; runpy.run_module('gram_cnn.beam', None, '__main__')"
    command = [sys.executable, "-c", program, *arguments]
    result = subprocess.run(command, capture_output=True, text=True, check=False, timeout=600)
    assert "Traceback" not in result.stderr, result.stderr
    return result


def pubmed(articles):
    body = "".join(
        f"<PubmedArticle><MedlineCitation><PMID>{pmid}</PMID><Article><ArticleTitle>A study."
        f"</ArticleTitle><Abstract><AbstractText>{escape(text)}</AbstractText></Abstract>"
        "</Article></MedlineCitation></PubmedArticle>"
        for pmid, text in articles
    )
    return gzip.compress(f"<PubmedArticleSet>{body}</PubmedArticleSet>".encode())


def main(*arguments):
    """Runs the command in this process."""
    with pytest.MonkeyPatch.context() as patch, flagsaver.flagsaver():
        patch.setattr(sys, "argv", ["beam", *arguments])
        patch.setattr(ready.runtime, "only_tagging", lambda: None)
        return command.main()


def mentions(documents):
    fields = ("start", "end", "type", "concept_id")
    return [(d.id, [[getattr(m, name) for name in fields] for m in d.entities]) for d in documents]


def written(folder):
    return mentions(d for path in sorted(folder.glob("*.jsonl")) for d in formats.read(path))


def test_the_ready_pipeline_on_another_file_system(model_dir, tagger, texts, tmp_path, capsys):
    (folder := tmp_path / "in").mkdir()
    for part in range(3):
        (folder / f"{part}.xml.gz").write_bytes(pubmed(enumerate(texts, 1000 * part + 1)))
    (folder / "mixed.jsonl").write_text(f"{{\n{json.dumps({'text': texts[0]})}\n")
    (tmp_path / "terms.tsv").write_text("id\tname\nD1\tgout\n")
    paths = {"input": folder / "*", "output": tmp_path / "out/part", "model": model_dir}
    (tmp_path / "mine.csv").write_text("term,type,id\nstudy,Design,S1\n")
    paths |= {"link": tmp_path / "terms.tsv", "terms": tmp_path / "mine.csv"}
    flags = [f"--{name}=bucket://{path}" for name, path in paths.items()]

    assert main(*flags) == 1
    tagged = tagger.tag(formats.read(folder, on_error=lambda error: None))
    expected = mentions(gram_cnn.linking.load(paths["link"], terms=paths["terms"]).link(tagged))
    assert written(tmp_path / "out") == expected
    assert {"D1", "S1"} <= {span[3] for _, spans in expected for span in spans}
    assert not list(tmp_path.glob("out/.*/*"))  # Object stores have no empty folders.
    total = sum(len(spans) for _, spans in expected)
    assert f"documents: {len(expected)}, mentions: {total}, errors: 1" in capsys.readouterr().err
    error = json.loads((tmp_path / "out/part-errors.json").read_text())
    assert (error["path"], error["line"]) == (f"bucket://{folder}/mixed.jsonl", 1)
    assert "Remove the earlier output" in main(*flags)


def test_a_dask_worker_can_be_killed_in_mid_job(model_dir, tagger, texts, tmp_path):
    distributed = pytest.importorskip("distributed")
    psutil = pytest.importorskip("psutil")
    (folder := tmp_path / "in").mkdir()
    for part in range(4):  # Each is large enough to be a task.
        lines = texts * (ready._TASK_BYTES // sum(map(len, texts)) + 1)
        (folder / f"{part}.lines").write_text("\n".join(lines))
    local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    local["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}  # Its health page.
    with distributed.LocalCluster(n_workers=2, **local) as cluster:
        flags = ["--runner=DaskRunner", f"--dask_client_address={cluster.scheduler_address}"]
        flags += ["--input=in/*", "--output=out/part", f"--model={model_dir}"]
        job = subprocess.Popen([sys.executable, "-m", "gram_cnn.beam", *flags], cwd=tmp_path)
        victim = psutil.Process(cluster.workers[0].pid)
        while not any(".partial-" in file.path for file in victim.open_files()):
            assert job.poll() is None, "the job ended before the worker was seen writing"
            time.sleep(0.02)
        victim.kill()
        assert job.wait(300) == 0
    assert written(tmp_path / "out") == mentions(tagger.tag(formats.read(folder)))
    assert not list(tmp_path.glob("out/.*"))


def test_reads_files_from_another_file_system(tmp_path):
    (tmp_path / "a.txt").write_text("gout")
    (tmp_path / "a.ann").write_text("T1\tDisease 0 4\tgout\n")
    (tmp_path / "b.xml.gz").write_bytes(pubmed([(7, "asthma")]))
    (tmp_path / "cut.xml.gz").write_bytes(pubmed([(8, "lost")])[:30])
    with beam.Pipeline(FnApiRunner()) as pipeline:
        documents, errors = pipeline | ReadDocuments(f"bucket://{tmp_path}/*[nz]")
        ends = documents | beam.Map(lambda document: (document.id, document.text.split()[-1]))
        assert_that(ends, equal_to([("a", "gout"), ("7", "asthma")]), "documents")
        paths = errors | "paths" >> beam.Map(lambda error: error["path"])
        assert_that(paths, equal_to([f"bucket://{tmp_path}/cut.xml.gz"]), "errors")


def test_tags_strings_with_a_model_from_another_file_system(model_dir, tagger, texts, tmp_path):
    def spans(document):
        return document.text, [(m.start, m.end, m.type) for m in document.entities]

    expected = list(map(spans, tagger.tag(texts)))
    with beam.Pipeline(FnApiRunner()) as pipeline:
        tagged = pipeline | beam.Create(texts) | Tag(f"bucket://{model_dir}")
        _ = tagged | WriteDocuments(f"{tmp_path}/part")
    assert sorted(map(spans, formats.read(tmp_path))) == sorted(expected)


def test_reads_chosen_columns_and_links_to_a_vocabulary_on_another_file_system(tmp_path):
    (tmp_path / "terms.tsv").write_text("id\tname\nD1\tgout\n")
    (tmp_path / "notes.csv").write_text("ward,complaint\nW1,gout\n")

    def mark(document):
        mention = gram_cnn.Mention(0, 4, document.text, "Disease")
        return gram_cnn.Document(document.id, document.text, [mention])

    with beam.Pipeline(FnApiRunner()) as pipeline:
        documents, _ = pipeline | ReadDocuments(
            f"{tmp_path}/*.csv", id_column="ward", text_columns=["complaint"]
        )
        linked = documents | beam.Map(mark) | Link(f"Disease=bucket://{tmp_path}/terms.tsv")
        found = linked | beam.Map(lambda document: (document.id, document.entities[0].concept_id))
        assert_that(found, equal_to([("W1", "D1")]))


def test_says_what_to_install():
    result = run(
        "--input=a", "--output=b", "--model=c", prelude="sys.modules['apache_beam'] = None"
    )
    assert result.returncode == 1 and "gram-cnn[beam]" in result.stderr


def test_refuses_what_would_fail_or_be_ignored(model_dir, tmp_path):
    (tmp_path / "a.txt").write_text("gout")
    (tmp_path / "o-errors.json").write_text("[]")
    good = [f"--input={tmp_path}/*.txt", f"--output={tmp_path}/o", f"--model={model_dir}"]
    for flag, message in [
        (f"--input={tmp_path}/*.xml", "no file matches"),
        (f"--input={tmp_path}/*.json", "is an input"),
        (f"--link={tmp_path}/absent.tsv", "absent.tsv"),
        (f"--terms={tmp_path}/o-errors.json", "is an input"),
        ("--organism=mouse", "needs"),
        (f"--model={tmp_path}", "no model at"),
        ("--min_confidance=0.5", "no flag --min_confidance"),
    ]:
        assert message in main(*good, flag)
