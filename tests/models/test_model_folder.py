"""Model folders, those of earlier releases included."""

import dataclasses
import json
from pathlib import Path

import numpy as np
import pytest

import gram_cnn
from gram_cnn.models import model_folder

# A small model that commit 7f2d8f4 saved, and the mentions that it then gave.
RELEASED = Path(__file__).parent.parent / "released" / "format-1"


@pytest.mark.parametrize("saved_again", [False, True])
def test_a_model_of_format_1_gives_the_same_mentions(saved_again, tmp_path):
    assert json.loads((RELEASED / "model.json").read_bytes())["format_version"] == 1
    model_folder.save(model_folder.load(RELEASED), tmp_path)
    expected = json.loads(RELEASED.with_suffix(".json").read_bytes())
    assert sum(map(len, expected.values())) > 15
    for document in gram_cnn.load(tmp_path if saved_again else RELEASED).tag(list(expected)):
        found = [[m.start, m.end, m.type, m.confidence] for m in document.entities]
        assert found == [pytest.approx(row, abs=1e-4) for row in expected[document.text]]


def test_only_a_large_table_is_stored_at_half_precision(tmp_path):
    values = np.random.default_rng(0).normal(size=(1 << 16, 32)).astype(np.float32)
    weights = {"large": values, "small": values[:100]}
    model_folder.save(dataclasses.replace(model_folder.load(RELEASED), weights=weights), tmp_path)
    loaded = model_folder.load(tmp_path).weights
    np.testing.assert_array_equal(loaded["small"], values[:100])
    np.testing.assert_array_equal(loaded["large"], values.astype(np.float16).astype(np.float32))
    assert loaded["large"].dtype == np.float32
