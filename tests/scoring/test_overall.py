from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import f1_score, root_mean_squared_error

from benchmark.report.markdown import markdown_of
from benchmark.report.text.content import Content
from tests.report.made_up import METHODS, made_up, with_entries, with_record
from tests.scoring import simulated

THREE = ("mill", "lathe", "drill")


def errors_by_hand(results):
    """Data sets × methods."""

    def error(rows):
        if rows["task"].iloc[0] == "wear":
            return root_mean_squared_error(rows["y_true"], rows["y_pred"])
        return 1 - f1_score(rows["y_true"], rows["y_pred"], average="macro")

    runs = {key: error(rows) for key, rows in results.predictions.groupby(["dataset", "method", "seed"])}
    return pd.Series(runs).groupby(level=[0, 1]).mean().unstack()


def skill_by_hand(errors, baseline="clock"):
    return 1 - errors.div(errors[baseline], axis=0).fillna(1).clip(0.01, 100).apply(stats.gmean)


def column(results, name):
    return results.overall.set_index("method")[name].sort_index()


def changed(results, kind, datasets, **changes):
    """With these changes to the records of some data sets: their "datasets", "tables" or "entries"."""
    records = getattr(results.record, kind)
    if kind == "datasets":
        return with_record(results, datasets=records | {name: replace(records[name], **changes) for name in datasets})
    method = changes.pop("of", None)
    chosen = [each.dataset in datasets and getattr(each, "method", None) == method for each in records]
    changed = (replace(each, **changes) if yes else each for each, yes in zip(records, chosen, strict=True))
    return with_record(results, **{kind: tuple(changed)})


@pytest.mark.parametrize("task", ["wear", "state"])
def test_skill_and_win_rate_are_as_worked_out_by_hand(task):
    results = made_up(METHODS | {"exact": 1e-9, "wild": 1e3}, datasets=THREE, tasks=(task,), seeds=2)
    errors = errors_by_hand(results)
    assert list(results.overall)[:8] == "task split method datasets skill ci_low ci_high win_rate".split()  # noqa: SIM905
    assert column(results, "skill").tolist() == pytest.approx(skill_by_hand(errors).tolist())
    assert results.overall["skill"].is_monotonic_decreasing
    for method, own in errors.items():
        rivals = errors.drop(columns=method)
        won = rivals.gt(own, axis=0).to_numpy() + rivals.eq(own, axis=0).to_numpy() / 2
        assert column(results, "win_rate")[method] == pytest.approx(won.mean())
    assert results.overall.eval("ci_low <= skill <= ci_high and win_low <= win_rate <= win_high").all()


def test_without_a_clock_the_baseline_is_the_constant():
    results = made_up({"dummy": 0.3, "knn": 0.2}, datasets=THREE)
    assert column(results, "skill").tolist() == pytest.approx(skill_by_hand(errors_by_hand(results), "dummy").tolist())


@pytest.mark.parametrize("why", [{"status": "skipped"}, {"status": "failed"}, {"leaky": True, "leak": "It peeks."}])
def test_a_method_without_a_fair_score_on_a_data_set_counts_as_the_baseline_and_is_marked(why):
    whole = made_up(datasets=THREE)
    errors = errors_by_hand(whole)
    errors.loc["lathe", "knn"] = np.nan
    results = changed(whole, "entries", ["lathe"], of="knn", **why)
    assert column(results, "skill").tolist() == pytest.approx(skill_by_hand(errors).tolist())
    assert (column(results, "datasets")["knn"], column(results, "missing")["knn"]) == (2, "lathe")
    assert "no score on lathe" in markdown_of(Content(results), {})


@pytest.mark.parametrize("shared", [{"source": "one rig"}, {"files": {"mill.mat": "ab12"}}, {"checksum": "same"}])
def test_variants_of_a_data_set_count_once(shared):
    results = changed(made_up(datasets=THREE), "datasets", ["mill", "lathe"], **shared)
    errors = errors_by_hand(results)
    once = pd.DataFrame([errors.loc[["mill", "lathe"]].apply(stats.gmean), errors.loc["drill"]])
    assert column(results, "skill").tolist() == pytest.approx(skill_by_hand(once).tolist())
    assert set(results.overall["datasets"]) == {2}


def test_two_cards_with_the_same_words_are_not_variants():
    assert set(changed(made_up(datasets=THREE), "datasets", THREE, files={"card.yaml": "ab"}).overall["datasets"]) == {
        3
    }


def test_simulated_data_is_never_averaged_with_real():
    results = changed(made_up(datasets=THREE), "datasets", ["mill", "lathe"], simulated=False)
    real = errors_by_hand(results).drop("drill")
    assert column(results, "skill").tolist() == pytest.approx(skill_by_hand(real).tolist())
    assert [len(across.members) for across in results.across] == [2]
    assert "never averaged with real: drill" in markdown_of(Content(results), {})


def test_tables_that_differ_in_their_number_of_folds_share_a_ranking_and_leaky_ones_do_not():
    results = made_up(datasets=THREE, splits=("tool", "mixed"))
    assert results.overall.groupby(["split", "leaky"]).size().to_dict() == {("mixed", True): 4, ("tool", False): 4}
    five = made_up(datasets=("saw",), splits=("tool:folds=5",))
    five = changed(five, "tables", ["saw"], pooled_as="tool")
    both = replace(results, predictions=pd.concat([results.predictions, five.predictions]))
    parts = {name: getattr(results.record, name) + getattr(five.record, name) for name in ("tables", "entries")}
    both = with_record(both, datasets=results.record.datasets | five.record.datasets, **parts)
    assert set(both.overall.query("split == 'tool'")["datasets"]) == {4}


def test_one_data_set_has_no_overall_ranking():
    assert made_up().overall.empty


def test_a_development_score_is_marked_wherever_it_shows():
    results = with_entries(made_up(datasets=THREE, tasks=("wear", "state")), "forest", developed_here=True)
    for frame in (results.leaderboard, results.comparisons, results.per_tool, results.per_class):
        assert frame["developed_here"].tolist() == (frame["method"] == "forest").tolist()
    assert set(results.overall.query("developed_on != ''")["method"]) == {"forest"}
    for duel in results.duels.itertuples():
        assert duel.note == ("developed here: forest" if "forest" in (duel.a, duel.b) else "")
    rows = [line for line in markdown_of(Content(results), {}).splitlines() if "| forest" in line]
    assert len(rows) > 10
    assert all("developed" in row for row in rows)
    for kind in ("scores", "fit-times", "tool-errors", "skill", "skill-time", "mean-ranks"):
        assert "forest (developed" in str(results.plot(kind).spec)


@pytest.mark.parametrize(("datasets", "tools", "unlike"), [(3, 16, 0.5), (5, 8, 0.2), (1, 16, 0)])
def test_the_intervals_cover_the_truth(datasets, tools, unlike):
    skill, win_rate = simulated.overall_covers(150, datasets, tools, unlike).mean(axis=0)
    assert skill > 0.9
    assert win_rate > 0.9 if datasets > 1 else win_rate == 0  # one data set gives it no interval
