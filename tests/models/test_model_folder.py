"""Model folders, those of earlier releases included."""

import dataclasses
import json
from pathlib import Path

import numpy as np
import pytest

import gram_cnn
from gram_cnn.models import model_folder

# Small models that released versions saved, each beside the mentions that it then gave.
RELEASED = Path(__file__).parent.parent / "released"


@pytest.mark.parametrize(
    ("name", "version"), [("format-1", 1), ("format-2", 2), ("format-2-bilstm", 2)]
)
def test_a_model_of_an_earlier_format_gives_the_same_mentions(name, version, tmp_path):
    assert json.loads((RELEASED / name / "model.json").read_bytes())["format_version"] == version
    expected = json.loads((RELEASED / f"{name}.json").read_bytes())
    assert sum(map(len, expected.values())) > 10
    for document in gram_cnn.load(RELEASED / name).tag(list(expected)):
        found = [[m.start, m.end, m.type, m.confidence] for m in document.entities]
        assert found == [pytest.approx(row, abs=1e-4) for row in expected[document.text]]

    old = model_folder.load(RELEASED / name)
    model_folder.save(old, tmp_path)
    new = model_folder.load(tmp_path)
    np.testing.assert_equal(new.weights, old.weights)
    np.testing.assert_equal(vars(new.vectors), vars(old.vectors))
    assert dataclasses.replace(new, weights={}, vectors=None) == dataclasses.replace(
        old, weights={}, vectors=None
    )


def test_only_a_large_table_is_stored_at_half_precision(tmp_path):
    values = np.random.default_rng(0).normal(size=(1 << 16, 32)).astype(np.float32)
    weights = {"large": values, "small": values[:100]}
    model = model_folder.load(RELEASED / "format-1")
    model_folder.save(dataclasses.replace(model, weights=weights), tmp_path)
    loaded = model_folder.load(tmp_path).weights
    np.testing.assert_array_equal(loaded["small"], values[:100])
    np.testing.assert_array_equal(loaded["large"], values.astype(np.float16).astype(np.float32))
    assert loaded["large"].dtype == np.float32
