"""What the figures show, read from the files that they become."""

import io
import json
import re
from dataclasses import replace
from xml.etree import ElementTree

import pandas as pd
import pytest

from benchmark import BenchError
from benchmark.report.figures import catalogue
from benchmark.report.figures.data import inline
from tests.report.made_up import AWKWARD, awkward, made_up, with_data, with_replay, with_tables


def texts(figure):
    """All that is written in it. Parsing it shows that it is well-formed."""
    svg = figure.svg()
    assert not re.search(r'(transform|\bd)="[^"]*NaN', svg)
    return [text for element in ElementTree.fromstring(svg).findall(".//{*}text") for text in element.itertext()]


def numbers(figure):
    return pd.read_csv(io.StringIO(figure.chart["data"]["values"]))


def test_every_kind_of_figure_is_drawn_and_says_what_it_is_about():
    figures = {figure.title: figure for figure in catalogue.to_save(awkward(), every=True)}
    assert set(figures) == {
        *("The leakage gap", "Mean rank", "Scores", "Score against time", "Score against noise", "The folds"),
        *("RMSE (mm) on each tool", "Error rate on each tool", "Wear over each tool's life", "Confusion matrix"),
        *("ROC curves", "What mattered", "Tuning history", "Learning curves", "Skill", "Skill against time"),
    }
    for title, figure in figures.items():
        written = texts(figure)
        assert title in written
        assert "(simulated)" in " ".join(written)
    for title in ("Scores", "Skill", "Score against time", "The leakage gap", "Score against noise"):
        assert set(AWKWARD) <= set(texts(figures[title]))


def test_wear_over_life_has_cut_numbers_a_limit_a_legend_and_a_readable_axis():
    figure = with_data(made_up(tools=2), limit=0.5).plot("lives", method="knn")
    assert {"0", "4", "8", "0.2", "0.4", "0.6", "measured", "predicted", "wear limit", "T2"} <= set(texts(figure))
    assert figure.svg().count('stroke-dasharray="4,3"') >= 2 * 3


def test_the_leakage_gap_runs_from_the_leakiest_split_and_plots_the_leaderboards_scores():
    results = made_up(splits=("loco:by=condition", "tool", "mixed", "mixed-windows"))
    figure = results.plot("splits")
    order = ["mixed-windows (LEAKY)", "mixed (LEAKY)", "tool", "loco:by=condition"]
    assert [text for text in texts(figure) if text in order] == order
    scores = results.leaderboard.query("method == 'knn'")["rmse"][::-1]
    assert numbers(figure).query("method == 'knn'")["score"].tolist() == pytest.approx(scores.tolist(), rel=1e-4)


def test_the_confusion_matrix_picks_out_the_missed_severe_rows():
    results = made_up({"knn": 0.3}, tasks=("state",))
    missed = sum(int(text.split()[0]) for text in texts(results.plot("confusion")) if text.endswith(" missed"))
    assert missed == len(results.predictions.query("y_true == 2 and y_pred < 2")) > 0


def test_a_unit_with_a_backslash_stays_text():
    results = with_tables(made_up({"knn": 0.1}, tools=2), unit='mm\\"')
    assert all(texts(figure) for figure in catalogue.to_save(results, every=True))


def test_the_savings_are_those_of_the_decisions():
    results = with_replay({"fixed": 15, "forest": 18}, [16, 20, 24, 28, 32, 36])
    expected = results.decisions.set_index("method").loc["forest", ["saving_low", "saving", "saving_high"]]
    assert numbers(results.plot("savings")).loc[0, "low":"high"].tolist() == pytest.approx(expected.tolist(), rel=1e-4)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("change", "tools"),
    [("y_pred = y_true", 1), ("y_pred = 1e200", 50), ("order = order / 0 * 0", 6), ("y_true = 0", 1)],
)
def test_degenerate_results_still_draw(change, tools):
    results = made_up({"dummy": 0.3, "knn": 0.2}, tools=tools, cuts=2)
    results = replace(results, predictions=results.predictions.eval(change))
    assert len([texts(figure) for figure in catalogue.to_save(results, every=True)]) == 6
    assert len(results.duels) == 1


@pytest.mark.parametrize(("task", "title"), [("wear", "t-SNE by true wear (mm)"), ("state", "t-SNE by true class")])
def test_embeddings_are_mapped_where_a_method_stored_them(task, title):
    results = made_up({"net": 0.1}, tasks=(task,), tools=2, splits=("case",))
    rows = results.predictions
    embeddings = {
        "values": rows[["y_pred", "order"]].to_numpy().tolist(),
        **rows[["tool", "recording"]].to_dict("list"),
    }
    results.fits["diagnostics"] = json.dumps({"embeddings": embeddings})
    assert {title, "t-SNE by tool"} <= set(texts(results.plot("embeddings")))


@pytest.mark.parametrize("diagnostics", [{"importances": [1, 2]}, {"curves": [{}]}, {"embeddings": {"values": 1}}])
def test_a_plugins_odd_diagnostics_cost_only_their_own_figures(diagnostics):
    results = made_up({"mine": 0.1})
    results.fits["diagnostics"] = json.dumps(diagnostics)
    figures, trouble = catalogue.of_method(results.standings[0].table, "mine")
    assert "not in a form that can be drawn" in trouble
    assert [figure.title for figure in figures] == ["Wear over each tool's life"]


def test_plot_stacks_the_tables_that_match_and_says_what_there_is(tmp_path):
    results = made_up(tasks=("wear", "state"))
    assert texts(results.plot()).count("Scores") == 2
    assert results.plot(task="state")._repr_svg_().startswith("<svg")
    with pytest.raises(BenchError, match='Did you mean "confusion"'):
        results.plot("confusio")
    with pytest.raises(BenchError, match='Did you mean "forest"'):
        results.plot("lives", method="forrest")
    with pytest.raises(BenchError, match='no figure "savings"'):
        results.plot("savings")
    with pytest.raises(BenchError, match=r"\.svg, \.pdf or \.png"):
        results.plot().save(tmp_path / "scores.jpg")


def test_dates_keep_their_digits_in_a_figure():
    assert len(set(inline({"order": [1706486400.0, 1706486460.0]})["values"].split())) == 3
