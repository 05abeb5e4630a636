"""`bench check` on a data set: the terminal, and the page."""

import io
import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest

from benchmark import Dataset, Signals
from benchmark.cli.main import main
from benchmark.data.checks.review import findings
from benchmark.data.checks.summary import first_values, summary
from benchmark.data.survey import survey_recording
from benchmark.data_page.lives import overview
from benchmark.data_page.page import data_page
from tests.data.simulated import lives

AWKWARD = ("</script><img src=x onerror=alert(1)>", "a.b[0] \"µ' \\", "{}")
BROWSER = shutil.which("chromium") or shutil.which("chromium-browser")


def page_of(dataset):
    signals = dataset.signals
    surveys = signals and [survey_recording(signals, source)[1] for source in signals.sources]
    return data_page(dataset, surveys, summary(dataset, surveys) | first_values(dataset), findings(dataset, surveys))


def figures(page):
    specs = map(json.loads, re.findall(r'<script type="application/json">(.*?)</script>', page, re.DOTALL))
    return {" ".join(spec["title"]["text"]): spec for spec in specs}


@pytest.fixture(scope="module")
def awkward():
    """Cuts between idle stretches, with one impact, a dead channel and a gap."""
    table = lives(3, (4, 5))[["tool", "order", "wear"]]
    table["tool"] = table["tool"].map(dict(zip(["T0", "T1", "T2"], AWKWARD, strict=True)))
    table["label"] = np.resize(AWKWARD, len(table))
    signals = np.random.default_rng(0).normal(size=(len(table), 3, 4800))
    signals[:, :, 1200:3600] *= 20
    signals[0, 0, 2401] = 999
    signals[1, 1] = 0
    signals[2, 2, 100:200] = np.nan
    return Dataset.build(table, signals=Signals(AWKWARD, 1000, list(signals)), name=AWKWARD[0], limit=0.2)


def test_the_terminal_shows_first_values_and_names_the_page(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for cut in range(4):
        np.savetxt(f"{cut}.csv", np.random.default_rng(cut).integers(100, 999, (300, 2)), "%d", ",")
    pd.DataFrame({"tool": list("AABB"), "file": range(4), "VB": [0.1, 0.2, 0.1, 0.3]}).to_csv("cuts.csv", index=False)
    (tmp_path / "mill.yaml").write_text(
        "table: cuts.csv\nunit: mm\ncolumns: {tool: tool, order: row, wear: VB}\n"
        "signals: {files: '{file}.csv', rate: 500, channels: [fx, fy]}\n"
    )
    assert main(["check", "mill.yaml", "--jobs", "1"]) == 0
    printed = capsys.readouterr().out
    first = np.loadtxt("0.csv", int, delimiter=",")[:5, 1]
    assert f"fy: {', '.join(map(str, first))}\n" in printed
    assert "500 Hz" in printed
    assert "check-mill.html" in printed
    assert "Wear over life" in figures((tmp_path / "check-mill.html").read_text(encoding="utf-8"))


def test_a_recording_is_drawn_with_its_peak_and_its_used_part(awkward):
    chart = figures(page_of(awkward))[f"Tool {AWKWARD[0]}, early and late in life"]
    drawn = pd.read_csv(io.StringIO(chart["vconcat"][0]["hconcat"][0]["data"]["values"]))
    assert drawn["high"].max() == 999
    used = drawn["seconds"][drawn["span"] > 0]
    assert (used.min(), used.max()) == pytest.approx((1.2, 3.6), abs=0.25)


def test_a_tone_stands_at_its_frequency_in_the_spectrum():
    tone = np.sin(2 * np.pi * 125 * np.arange(2000) / 1000)[None]
    dataset = Dataset.build(pd.DataFrame({"tool": ["A"]}), signals=Signals(("x",), 1000, [tone], steady=False))
    (chart,) = (spec for title, spec in figures(page_of(dataset)).items() if title.startswith("Spectra"))
    drawn = pd.read_csv(io.StringIO(chart["concat"][0]["layer"][0]["data"]["values"]), index_col="hertz")
    assert drawn["decibels"].idxmax() == 125


def test_the_page_stays_small_with_many_recordings_channels_and_findings():
    table = lives(60, (5, 6)).assign(label=lambda f: (f.index % 7).astype(str))[["tool", "order", "wear", "label"]]
    signals = np.random.default_rng(0).normal(size=(len(table), 26, 600))
    signals[1:4] = signals[-3:]
    signals[4:8, :6] = 0
    signals[8:12, :6, 300:] = 0
    signals[12:16, :6, 5] = np.nan
    signals[16:20, :, 500:] = 0
    channels = tuple(f"channel {number}" for number in range(26))
    page = page_of(Dataset.build(table, signals=Signals(channels, 1000, list(signals), steady=False)))
    assert len(page.encode()) < 4_000_000


@pytest.mark.parametrize(
    ("roles", "title"), [({}, "Wear over life"), ({"failed": 1, "wear": np.nan}, "Life left")], ids=["wear", "life"]
)
def test_the_overview_draws_the_labels_that_a_data_set_has(roles, title):
    figure = overview(Dataset.build(lives(3).assign(**roles)))
    assert figure.title == title
    assert "T2" in figure.svg()


def test_every_figure_is_drawn_offline_and_names_stay_text(awkward, tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    if not BROWSER:
        pytest.skip("Chromium is not installed.")
    (tmp_path / "page.html").write_text(page_of(awkward), encoding="utf-8")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=BROWSER)
        page = browser.new_page(offline=True, viewport={"width": 390, "height": 12_000})
        events = []
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda happened: events.append(str(happened)))
        page.goto((tmp_path / "page.html").as_uri())
        page.locator("figure:not(.drawn)").first.wait_for(state="detached", timeout=40_000)
        assert events == []
        assert page.locator("img").count() == 0
        assert set(AWKWARD) <= set(page.locator("svg text").all_text_contents())
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        browser.close()
