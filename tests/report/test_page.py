"""The HTML page in a real browser, and its figures."""

import json
import re
import shutil
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from benchmark.report.page import page_of
from benchmark.report.sheet import sheets_of
from benchmark.report.write import write_report
from tests.report.made_up import AWKWARD, awkward, made_up

BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


def figures_of(results):
    """Each figure's elements, by its title and subtitle. Parsing them shows that they are well-formed."""
    html = page_of(results, sheets_of(results)).html
    figures = [ElementTree.fromstring(svg) for svg in re.findall(r"<svg .*?</svg>", html)]
    values = [value for figure in figures for element in figure.iter() for value in element.attrib.values()]
    assert not [value for value in values if re.search(r"\b(nan|inf)\b", value)]
    return {figure.get("aria-label"): figure for figure in figures}


def test_every_kind_of_figure_is_drawn():
    assert {label.partition(":")[0] for label in figures_of(awkward())} == {
        *("The leakage gap", "Mean rank", "Scores", "Score against time", "Score against noise", "The folds"),
        *("RMSE (mm) on each tool", "Error rate on each tool", "Wear over each tool's life", "Confusion matrix"),
        *("ROC curves", "What mattered", "Tuning history", "Learning curves"),
    }


def test_the_leakage_gap_runs_from_the_leakiest_split_and_plots_the_leaderboards_scores():
    results = made_up(splits=("loco:by=condition", "tool", "mixed", "mixed-windows"))
    dots = figures_of(results)["The leakage gap: mill (simulated) · wear"].findall("{*}circle")
    knn = {dot[0].text.removeprefix("knn, ").rpartition(":")[0]: dot for dot in dots if dot[0].text.startswith("knn")}
    assert sorted(knn, key=lambda split: int(knn[split].get("cx"))) == [
        "mixed-windows",
        "mixed",
        "tool",
        "loco:by=condition",
    ]
    scores = results.leaderboard.query("method == 'knn'").set_index("split")["rmse"][list(knn)]
    assert np.corrcoef(scores, [int(dot.get("cy")) for dot in knn.values()])[0, 1] < -0.999


def test_the_confusion_matrix_picks_out_the_missed_severe_rows():
    results = made_up({"knn": 0.3}, tasks=("state",))
    figure = figures_of(results)["Confusion matrix: knn · mill (simulated) · state · tool"]
    missed = sum(int(text.split()[0]) for text in figure.itertext() if text.endswith("missed"))
    assert missed == len(results.predictions.query("y_true == 2 and y_pred < 2")) > 0


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("change", ["y_pred = y_true", "y_pred = 1e200", "order = order / 0 * 0", "y_true = 0"])
@pytest.mark.parametrize(("tools", "cuts"), [(1, 1), (50, 2)])
def test_degenerate_results_still_draw(change, tools, cuts):
    results = made_up({"dummy": 0.3, "knn": 0.2}, tools=tools, cuts=cuts, splits=("tool", "mixed"))
    assert len(figures_of(replace(results, predictions=results.predictions.eval(change)))) == 13


@pytest.mark.parametrize(("task", "title"), [("wear", "t-SNE by true wear (mm)"), ("state", "t-SNE by true class")])
def test_embeddings_are_mapped_where_a_method_stored_them(task, title):
    results = made_up({"net": 0.1}, tasks=(task,), tools=2, splits=("case",))
    rows = results.predictions
    embeddings = {
        "values": rows[["y_pred", "order"]].to_numpy().tolist(),
        **rows[["tool", "recording"]].to_dict("list"),
    }
    results.fits["diagnostics"] = json.dumps({"embeddings": embeddings})
    assert {title, "t-SNE by tool"} <= {label.partition(":")[0] for label in figures_of(results)}


@pytest.mark.parametrize("diagnostics", [{"importances": [1, 2]}, {"curves": [{}]}, {"embeddings": {"values": 1}}])
def test_a_plugins_odd_diagnostics_cost_only_their_own_figures(diagnostics):
    results = made_up({"mine": 0.1})
    results.fits["diagnostics"] = json.dumps(diagnostics)
    html = page_of(results, sheets_of(results)).html
    assert "not in a form that can be drawn" in html
    assert "Wear over each tool's life" in html


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    """A browser on the report, and all that it requested, logged or was made to show."""
    playwright = pytest.importorskip("playwright.sync_api")
    if not BROWSER:
        pytest.skip("Chromium is not installed.")
    folder = tmp_path_factory.mktemp("page")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("benchmark.report.page.MOST_UNPACKED", 10)  # so that choosing a method has to unpack it
        write_report(awkward(), folder)
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=BROWSER)
        page, events = browser.new_page(offline=True), []
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda happened: events.append(happened))
        page.on("request", lambda request: request.is_navigation_request() or events.append(request))
        page.goto((folder / "leaderboard.html").as_uri())
        yield page, events
        browser.close()


@pytest.fixture
def page(opened):
    page, events = opened
    yield page
    assert events == []


def test_names_stay_text(page):
    assert set(AWKWARD) <= set(page.locator("td").all_text_contents())
    assert page.locator("script").count() == 1
    assert page.locator("img").count() == 0


def test_a_column_sorts_by_its_numbers_both_ways(page):
    table = page.locator(".board table").first
    column = table.locator("th").all_text_contents().index("R²")
    for descending in (False, True):
        table.get_by_role("button", name="R²").click()
        values = list(map(float, table.locator(f"td:nth-child({column + 1})").all_text_contents()))
        assert values == sorted(values, reverse=descending)


def test_rows_filter_by_words_and_leaky_tables_hide(page):
    rows = page.locator(".board tbody tr:visible")
    everything = rows.count()
    page.fill("#filter", "STATE a_b&c lathe")
    assert rows.count() == 2
    page.check("#clean")
    assert rows.count() == 1
    assert page.locator(".leaky:visible").count() == 0
    page.uncheck("#clean")
    page.fill("#filter", "")
    assert rows.count() == everything


def test_a_chosen_methods_figure_saves_as_svg(page):
    page.locator(".pick").first.select_option("a_b&c")
    with page.expect_download() as saving:
        page.locator(".detail:visible .save").first.click()
    assert saving.value.suggested_filename.endswith(".svg")
    assert "a_b&c" in ElementTree.parse(saving.value.path()).getroot().get("aria-label")


def test_a_tables_figures_appear_when_they_are_opened(page):
    board = page.locator(".board").last
    assert board.locator("svg").count() == 0
    board.get_by_text("Figures", exact=True).click()
    assert "(LEAKY)" in board.locator("svg").first.get_attribute("aria-label")


def test_a_phone_needs_no_sideways_scrolling_of_the_page(page):
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
