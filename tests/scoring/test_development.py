"""A score is a development score where any part of its row was designed on that data."""

import benchmark

PLUGIN = """
from sklearn.linear_model import Ridge

from benchmark import register_features, register_method


@register_features("fitted", developed_on=("demo",))
def fitted(windows):
    return {"swing": windows.max(-1) - windows.min(-1)}


@register_features("foreign", developed_on=("nasa",))
def foreign(windows):
    return {"top": windows.max(-1)}


@register_method("mine", developed_on="demo")
def mine(task):
    return Ridge()
"""


def test_a_row_is_marked_for_its_method_a_guest_or_a_feature_set(tmp_path):
    plugin = tmp_path / "mine.py"
    plugin.write_text(PLUGIN)
    marked = ["mine", "auto:with=mine", "linear:features=fitted", "linear:features=default+fitted"]
    results = benchmark.run(
        datasets={"renamed": "demo:tools=3:recordings=4:samples=1024"},
        methods=[*marked, "linear", "linear:features=foreign"],
        tasks="wear",
        splits="tool:folds=2",
        plugins=[plugin],
        budget="quick",
        trials=0,
        jobs=1,
    )
    assert set(results.leaderboard["status"]) == {"ok"}
    assert set(results.leaderboard.query("developed_here")["method"]) == set(marked)
