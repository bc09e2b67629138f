"""A tagger in other processes."""

import dataclasses
import os
import pickle
import subprocess
import sys

import pytest
from synthetic import spans

import gram_cnn
from gram_cnn import GramCnnError
from gram_cnn.models import model_folder

POOL = """
import multiprocessing, sys
import gram_cnn

def mentions(tagger, text):
    return [m.text for d in tagger.tag([text]) for m in d.entities]

if __name__ == "__main__":
    task = gram_cnn.load(sys.argv[1]), "Mutations in BRCA1 cause breast cancer."
    for method in ("spawn", "fork"):
        with multiprocessing.get_context(method).Pool(1) as pool:
            try:
                print(pool.apply(mentions, task))
            except gram_cnn.GramCnnError as error:
                print(error)
"""


def test_a_pickled_tagger_is_small_and_notices_a_changed_model(model_dir, texts, tmp_path):
    model = model_folder.load(model_dir)
    model_folder.save(model, tmp_path / "same")
    tagger = gram_cnn.load(tmp_path / "same", min_confidence=0.9)
    pickled = pickle.dumps(tagger)
    assert len(pickled) < 1000
    model_folder.save(dataclasses.replace(model, types=["A", "B"]), tmp_path / "same")
    with pytest.raises(GramCnnError, match="no longer the model"):
        pickle.loads(pickled).tag(texts)
    model_folder.save(model, tmp_path / "same")
    assert list(map(spans, pickle.loads(pickled).tag(texts))) == list(map(spans, tagger.tag(texts)))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_spawned_worker_tags_and_a_forked_one_says_why_it_cannot(model_dir, tmp_path):
    (tmp_path / "pool.py").write_text(POOL)
    command = [sys.executable, tmp_path / "pool.py", model_dir]
    spawned, forked = subprocess.check_output(command, text=True, timeout=300).splitlines()
    assert spawned == "['BRCA1', 'breast cancer']"
    assert 'get_context("spawn")' in forked
