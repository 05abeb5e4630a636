"""The HTML page in a real browser."""

import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from benchmark.report.page import page_of
from benchmark.report.text.content import Content
from tests.report.made_up import AWKWARD, METHODS, awkward, made_up

BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
LONG_NAME = "forest:inputs=sensors+settings+clock,features=del+kd,depth=12"


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not BROWSER:
        pytest.skip("Chromium is not installed.")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=BROWSER)


def opened(browser, results, folder):
    """A tab on the report, and all that it requested, logged or was made to show."""
    path = folder / "leaderboard.html"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("benchmark.report.page.MOST_UNPACKED", 10)  # as in a large report
        path.write_text(page_of(Content(results)), encoding="utf-8")
    page, events = browser.new_page(offline=True), []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda happened: events.append(happened))
    page.on("request", lambda request: request.url.startswith(("file:", "blob:")) or events.append(request))
    page.goto(path.as_uri())
    return page, events


@pytest.fixture(scope="module")
def large(browser, tmp_path_factory):
    return opened(browser, awkward(), tmp_path_factory.mktemp("large"))


@pytest.fixture(scope="module")
def wide(browser, tmp_path_factory):
    methods = METHODS | {LONG_NAME: 0.1, "broken": 1}
    results = made_up(methods, tasks=("wear", "state"), seeds=2, noise=(20,), failed=("broken",), diagnostics=True)
    return opened(browser, results, tmp_path_factory.mktemp("wide"))[0]


@pytest.fixture
def page(large):
    page, events = large
    yield page
    assert events == []


def test_names_stay_text(page):
    assert set(AWKWARD) <= set(page.locator("td").all_text_contents())
    assert page.locator("script:not([type])").count() == 3
    assert page.locator("img").count() == 0


def test_a_column_sorts_by_its_numbers_both_ways(page):
    table = page.locator(".board table").first
    column = table.locator("th").all_text_contents().index("R²")
    for descending in (False, True):
        table.get_by_role("button", name="R²").click()
        values = list(map(float, table.locator(f"td:nth-child({column + 1})").all_text_contents()))
        assert values == sorted(values, reverse=descending)


def test_rows_filter_by_words_and_leaky_tables_hide(page):
    names = page.locator(".board td.name:visible")
    everything = names.count()
    page.fill("#filter", "clock")
    assert set(names.all_text_contents()) == {"clock"}
    page.fill("#filter", "STATE a_b&c lathe")
    assert set(names.all_text_contents()) == {"a_b&c"}
    assert page.locator(".board:visible").count() == 2
    page.check("#clean")
    assert page.locator(".board:visible").count() == 1
    assert page.locator(".leaky:visible").count() == 0
    page.uncheck("#clean")
    page.fill("#filter", "")
    assert names.count() == everything


def test_each_table_has_a_link_that_lands_below_the_sticky_bar(page):
    links = page.locator("nav.contents a")
    assert links.count() == page.locator(".board").count() == 8
    links.nth(3).click()
    bar, title = page.locator(".controls").bounding_box(), page.locator("#table-4 h3").bounding_box()
    assert bar["y"] + bar["height"] <= title["y"] < 200


def test_the_sticky_bar_never_hides_the_keyboards_focus(page):
    page.locator("#table-3 .sort").first.focus()
    for _ in range(25):
        page.keyboard.press("Shift+Tab")
        assert page.evaluate("document.activeElement.getBoundingClientRect().top") >= page.evaluate(
            "document.querySelector('.controls').getBoundingClientRect().bottom"
        )


def test_a_chosen_methods_figure_has_tooltips_and_saves_with_its_legend(page):
    page.locator(".pick").first.select_option("a_b&c")
    figure = page.locator(".detail:visible figure").first
    figure.scroll_into_view_if_needed()
    figure.locator("[aria-roledescription=circle]").first.hover()
    assert "predicted" in page.locator("#vg-tooltip-element").inner_text()
    with page.expect_download() as saving:
        figure.get_by_text("Save SVG").click()
    assert saving.value.suggested_filename.endswith(".svg")
    written = " ".join(ElementTree.parse(saving.value.path()).getroot().itertext())
    assert "a_b&c" in written
    assert "prediction interval" in written


def test_a_tables_figures_appear_when_they_are_opened(page):
    board = page.locator(".board").last
    board.get_by_text("Figures", exact=True).click()
    assert "(LEAKY)" in board.locator("svg").first.text_content()


def test_on_a_phone_the_page_fits_and_the_fixed_column_leaves_room(wide):
    wide.set_viewport_size({"width": 360, "height": 700})
    assert wide.evaluate("document.documentElement.scrollWidth") == 360
    assert wide.locator("td.name").first.bounding_box()["width"] <= 0.35 * 360


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not installed")
def test_printed_on_a4_every_column_and_every_figure_is_there(wide, tmp_path):
    wide.pdf(path=tmp_path / "page.pdf", format="A4", margin=dict.fromkeys(("left", "right"), "15mm"))
    command = ["pdftotext", "-enc", "UTF-8", tmp_path / "page.pdf", "-"]
    text = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    assert text.count("1,234") == 2 * 4  # the last column of both tables
    assert text.count("it broke") == 2
    for in_a_figure in ("macro-F1, higher is better", "false positive rate", "cut (order)"):
        assert in_a_figure in text
    assert wide.locator("table.part").count() == 0
