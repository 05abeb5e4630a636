import numpy as np
import pytest

import benchmark
from benchmark import BenchError
from tests.engine.planning.lives import lives, lives_table, planned


@pytest.fixture(scope="module")
def data():
    return benchmark.load_dataset("demo:tools=3:recordings=4:steady=false", jobs=1)


def test_features_are_what_a_method_is_given(data):
    features = data.features("del", channels=["force"])
    method = "linear:features=del:channels=force"
    rows = planned(data, method)[method].rows()
    assert list(features) == list(rows.pooled.names)
    assert features.index.equals(data.table.index)
    np.testing.assert_array_equal(features, rows.features)


def test_windows_are_the_samples_of_their_rows(data):
    samples, rows = data.windows(window=512, stride=512)
    assert samples.shape == (3 * len(data), 3, 512)
    np.testing.assert_allclose(np.hstack(samples[rows == 5]), data.signal(data.table.recording[5]), rtol=1e-6)


def test_ready_made_features_come_in_the_tables_order():
    shuffled = lives_table().sample(frac=1, random_state=0)
    np.testing.assert_array_equal(benchmark.load_dataset(shuffled).features(), lives_table().filter(like="__"))


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda data: data.windows(), "needs raw signals"),
        (lambda data: data.features(denoise=True), "would change nothing"),
        (lambda data: data.features(channels="forse"), 'Did you mean "force"'),
        (lambda data: data.labels("fault"), "no fault labels"),
    ],
)
def test_what_a_data_set_cannot_give_is_refused(ask, message):
    with pytest.raises(BenchError, match=message):
        ask(benchmark.load_dataset(lives()))


def test_a_notebook_shows_the_table_with_its_names_as_text():
    page = benchmark.load_dataset(lives_table().replace("T1", "<b>T1"))._repr_html_()
    assert "<table" in page
    assert "&lt;b&gt;T1" in page
    assert "<b>" not in page
