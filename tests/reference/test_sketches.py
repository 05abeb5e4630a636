import numpy as np
import pytest

from benchmark.engine.collecting.sketches import sketch
from benchmark.results.reference import unlike_inputs


def alike(a, b):
    return not unlike_inputs({"x": sketch(a)}, {"x": sketch(b)})


@pytest.fixture(params=[(150, 1), (2000, 3), (200, 300)], ids=str)
def values(request):
    rows, columns = request.param
    rng = np.random.default_rng(0)
    values = rng.uniform(0.1, 1, (rows, columns)) * 10.0 ** rng.integers(-9, 9, columns)
    values[5, 0] = np.nan
    return values


def test_rounding_changes_no_sketch(values):
    assert alike(values, values.astype(np.float32).astype(float))
    assert alike(values, np.char.mod("%.6g", values).astype(float))


def test_one_changed_value_a_swap_a_gap_or_another_unit_changes_it(values):
    rng = np.random.default_rng(1)
    for row, column in zip(rng.integers(6, len(values), 40), rng.integers(values.shape[1], size=40), strict=True):
        for factor in (1.1, np.nan):
            changed = values.copy()
            changed[row, column] *= factor
            assert not alike(values, changed)
    assert not alike(values, values[[1, 0, *range(2, len(values))]])
    assert not alike(values, values * 1000)
