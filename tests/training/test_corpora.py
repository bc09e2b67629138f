"""What training reads, refuses and reports. None of this needs TensorFlow."""

import gzip

import numpy as np
import pytest
import synthetic

import gram_cnn
from gram_cnn import Document, GramCnnError, Mention, formats
from gram_cnn.models.config import NetworkConfig, TextConfig, TrainingConfig
from gram_cnn.text.types import select_types
from gram_cnn.training import corpora, data, messages, settings
from gram_cnn.training.corpora import Corpus, Reader


def pubtator(good, bad, bad_type="Disease"):
    rows = [f"{n}|t|Gout {n}.\n{n}|a|Rare.\n{n}\t0\t4\tGout\tDisease\n" for n in range(good + bad)]
    faulty = [f"{row}{n}\t0\t4\tRash\t{bad_type}\n" for n, row in enumerate(rows[:bad])]
    return "\n".join([*faulty, *rows[bad:]])


def test_a_few_bad_records_are_reported_and_more_are_refused(tmp_path, capsys):
    path = tmp_path / "corpus.pubtator"
    path.write_text(pubtator(50, 1))
    assert len(Reader().read([path])[0].documents) == 50
    assert f"left out: 1 of 51\n  {path}:4: " in capsys.readouterr().err
    path.write_text(pubtator(49, 1))
    with pytest.raises(GramCnnError, match=r"(?s)too many bad records.*1 of 50.*pubtator:4"):
        Reader().read([path])


def test_a_bad_mention_of_a_type_not_kept_does_not_matter(tmp_path):
    (tmp_path / "corpus.pubtator").write_text(pubtator(2, 3, "Symptom"))
    assert len(Reader(keep=["Disease"]).read([tmp_path])[0].documents) == 5


def test_a_file_cut_short_is_not_one_bad_record(tmp_path):
    packed = gzip.compress(pubtator(9000, 0).encode())
    (tmp_path / "corpus.pubtator.gz").write_bytes(packed[:-500])
    with pytest.raises(GramCnnError, match="cut short"):
        Reader().read([tmp_path])


def test_texts_with_no_ann_file_are_counted_and_not_learned(tmp_path, capsys):
    for name, rows in {"a": "T1\tDisease 0 4\tGout\n", "b": "", "c": None, "d": None}.items():
        (tmp_path / f"{name}.txt").write_text("Gout hurts.")
        if rows is not None:
            (tmp_path / f"{name}.ann").write_text(rows)
    assert [document.id for document in Reader().read([tmp_path])[0].documents] == ["a", "b"]
    assert capsys.readouterr().err.endswith(": 2\n")


@pytest.mark.parametrize("name", ["plain.txt", "bare.jsonl"])
def test_a_corpus_with_no_mentions_is_refused_by_name(tmp_path, name):
    (tmp_path / name).write_text("He has gout." if "txt" in name else '{"text": "He has gout."}')
    with pytest.raises(GramCnnError, match=f"no mentions in .*{name}"):
        gram_cnn.train([synthetic.corpus(20), tmp_path / name], tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_a_folder_is_one_corpus_unless_a_part_lacks_a_type_beyond_chance(tmp_path):
    documents = synthetic.corpus(93)
    parts = {"both": (0, 60, None), "few": (60, 63, ["Gene"]), "genes": (63, 93, ["Gene"])}
    for name, (first, stop, keep) in parts.items():
        formats.write(
            select_types(documents[first:stop], keep), tmp_path / f"{name}.jsonl", "jsonl"
        )
    found = [(len(corpus.documents), corpus.types) for corpus in Reader().read([tmp_path])]
    assert found == [(30, {"Gene"}), (63, {"Gene", "Disease"})]


def test_types_that_differ_only_in_case_are_one():
    lower = Corpus.of("mine", select_types(synthetic.corpus(3), ["Gene"], "gene"))
    (corpus,) = corpora.spell_alike([lower], ["Gene"])
    assert corpus.types == Corpus.of("", corpus.documents).types == {"Gene"}


def test_each_corpus_is_held_out_from_and_a_shared_text_stays_on_one_side():
    documents = synthetic.corpus(200)
    both = [Corpus.of("large", documents), Corpus.of("small", documents[:10])]
    kept, held = data.hold_out(both, 0.1)
    assert all(corpus.documents for corpus in [*kept, *held])
    texts = [{document.text for document in corpora.documents_in(side)} for side in (kept, held)]
    assert texts[0].isdisjoint(texts[1])


def test_something_to_score_is_held_out():
    documents = synthetic.corpus(30)
    for document in data.split(documents, 0.1)[1]:
        document.entities = []
    assert [bool(d.entities) for d in data.split(documents, 0.1)[1]].count(True) == 1


def test_the_models_folder_replaces_no_input(small, tmp_path):
    with pytest.raises(GramCnnError, match="is a corpus"):
        gram_cnn.train(tmp_path, tmp_path)
    with pytest.raises(GramCnnError, match=r"vectors\.h5 is an input"):
        gram_cnn.train("unread", small["vectors"].parent, overwrite=True, **small)


@pytest.mark.parametrize(
    ("corpus", "keywords", "message"),
    [
        ([], {}, "no corpus"),
        ([Document("7", "Gout.", [Mention(1, 5, "Gout", "Disease")])], {}, "'7'.*has 'out.'"),
        ([Document("7", "Gout."), "Rash."], {}, "holds a str"),
        ("unread", {"epoch": 2}, "Did you mean epochs"),
        ("unread", {"filters": 0}, "filters is 0"),
        ("unread", {"preset": "best"}, "preset='best': expected one of paper"),
    ],
)
def test_a_caller_is_told_what_is_wrong(tmp_path, corpus, keywords, message):
    with pytest.raises(GramCnnError, match=message):
        gram_cnn.train(corpus, tmp_path, **keywords)


def test_presets_give_the_paper_and_yield_to_settings():
    given = settings.resolve("released", {"epochs": np.int64(3), "pos": False})
    network = settings.applied(NetworkConfig(), given)
    assert (network.max_width, network.char_widths, network.highway) == (10, (2, 3, 4), True)
    assert not settings.applied(NetworkConfig(), settings.resolve("paper", {})).highway
    assert settings.applied(TrainingConfig(), given).epochs == 3
    assert not settings.applied(TextConfig(), given).pos


def test_the_forecast_is_said_once_from_the_later_steps(monkeypatch, capsys):
    clock = iter([0, 3, 4, 5, 6, 7])
    monkeypatch.setattr(messages.time, "monotonic", lambda: next(clock))
    forecast = messages.Forecast(6050)
    for seen in range(10, 70, 10):
        forecast.update(seen, check_due=False)
    assert capsys.readouterr().err.count("to take about 10 minutes.") == 1
    words = list(map(messages.duration, (20, 70, 9000)))
    assert words == ["under a minute", "about 1 minute", "about 2.5 hours"]
