"""Models that each released format saved, from the simulated demo data set. Every later release must open them."""

import json
from pathlib import Path

import numpy as np
import pytest

import benchmark

STORED = Path(__file__).parent / "stored"


@pytest.mark.parametrize("path", sorted(STORED.glob("*/*.model")), ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_stored_model_predicts_what_it_did_when_it_was_saved(path):
    cut = np.sin(np.arange(3000).reshape(3, 1000) ** 1.5) + 1
    found = benchmark.load(path).predict_one(cut, tool="new", settings={"feed": 0.1, "depth": 1.0})
    assert found["y_pred"] == pytest.approx(json.loads((path.parent / "expected.json").read_text())[path.stem], 1e-4)
