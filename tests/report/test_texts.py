"""The findings, and the outputs that are text: terminal, CSV, Markdown and LaTeX."""

import csv
import io
import re
import shutil
import subprocess

import pandas as pd
import pytest
from markdown_it import MarkdownIt
from rich.console import Console

from benchmark.report.findings import findings_of
from benchmark.report.markdown import markdown_of
from benchmark.report.merge import merge
from benchmark.report.protocol import methods_paragraph
from benchmark.report.sheet import sheets_of
from benchmark.report.spreadsheet import write_csv
from benchmark.report.terminal import print_leaderboard
from benchmark.report.write import write_report
from tests.report.made_up import AWKWARD, METHODS, awkward, made_up


def said(results):
    return " ".join(sentence for finding in findings_of(results) for sentence in finding.sentences)


def printed(results, width=80, encoding="utf-8"):
    stream = io.TextIOWrapper(io.BytesIO(), encoding)
    print_leaderboard(results, Console(file=stream, width=width))
    stream.seek(0)
    return stream.read()


@pytest.mark.parametrize(
    ("study", "sentence"),
    [
        ({}, "No sensor method is clearly better than the clock on unseen tools."),
        ({"methods": METHODS | {"forest": 0.01}}, "forest is clearly better than the clock on unseen tools"),
        ({"methods": METHODS | {"forest": 0.01}}, "It is clearly better than every other method."),
        ({"methods": {"dummy": 0.3, "forest": 0.3}}, "No sensor method is clearly better than a constant guess"),
        ({"methods": {"dummy": 0.3, "clock": 3, "forest": 0.3}}, "No sensor method is clearly better than a constant"),
        ({"tools": 3}, "With 3 tools, no test can say"),
        ({"splits": ("mixed",)}, "Every split here is leaky"),
        ({"splits": ("tool", "mixed", "mixed-windows")}, "under the leaky mixed-windows"),
        ({"failed": ("knn",)}, "1 row failed, and went unranked: knn."),
        ({"datasets": ("mill", "mill:channels=current")}, "variants of one"),
    ],
)
def test_the_findings_follow_the_results(study, sentence):
    assert sentence in said(made_up(**study))


def test_a_leaky_score_never_leads_the_findings():
    assert said(made_up(splits=("mixed-windows", "tool"))).startswith("On unseen tools (tool)")


def test_the_methods_paragraph_states_what_was_run():
    paragraph, references = methods_paragraph(made_up(splits=("case",), seeds=2, repeats=3, noise=(30, 10)))
    for fact in (
        "quick budget",
        "simulated data set mill",
        "4 scored folds, drawn 3 times",
        "2 training seeds",
        "10 dB",
    ):
        assert fact in paragraph
    assert [reference.split(",")[0] for reference in references] == ["Akiba"]


def test_the_methods_paragraph_says_where_a_method_was_run_differently():
    once, twice = made_up({"knn": 0.1, "svm": 0.2}), made_up({"knn": 0.1}, splits=("mixed",), seeds=2)
    paragraph, _ = methods_paragraph(merge({"a": once, "b": twice}))
    assert re.search(r"We ran knn with [^.]* 1 training seed in tool\.", paragraph)
    assert re.search(r"We ran knn with [^.]* 2 training seeds in mixed\.", paragraph)
    assert re.search(r"We ran svm with [^.]* 1 training seed\.", paragraph)


def test_the_terminal_shows_scores_reasons_leaks_and_the_chance_level():
    results = made_up(tasks=("state",), splits=("tool", "mixed"), failed=("knn",))
    text = printed(results)
    for part in (f"{results.leaderboard['macro_f1'][0]:.3f}", "it broke", "mixed (LEAKY)", "Chance level: 0.333"):
        assert part in text


def test_with_few_tools_each_tools_score_is_shown():
    results = made_up(tools=3)
    text = printed(results)
    assert "Too few tools" in text
    assert all(f"{error:.3f}" in text for error in results.per_tool["rmse"])


def test_the_terminal_obeys_no_markup_or_escape_in_a_name_and_survives_ascii():
    text = printed(made_up({"[/bold]": 0.1, "\x1b[2Jµ": 0.2}), encoding="ascii")
    assert "[/bold]" in text
    assert "\x1b" not in text


def with_published(**study):
    results = made_up(splits=("tool", "mixed"), **study)
    figures = {"forest": {"mape": 3, "rmse": 0.0912}, "knn": {"rmse": 0.0745}}
    part = {"datasets": ["mill"], "tasks": ["wear"], "splits": ["mixed", "tool"], "published": figures}
    results.record["study"]["parts"] = [{**part, "name": name, "left_out": name == "grid"} for name in ("own", "grid")]
    return results


def markdown_rows(results):
    lines = markdown_of(results, sheets_of(results)).splitlines()
    return [line[2:-2].split(" | ") for line in lines if line.startswith("|")]


def test_a_published_figure_stands_once_beside_ours_under_each_split():
    results = with_published()
    ours = results.leaderboard.set_index(["method", "split"])["rmse"]["knn"]
    rows = markdown_rows(results)
    assert rows[0] == ["method", "metric", "published", "ours: mixed (LEAKY)", "ours: tool"]
    assert ["forest", "mape", "3", "none", "none"] in rows
    (row,) = (row for row in rows if "0.0745" in row)
    assert row[:3] == ["knn", "RMSE (mm)", "0.0745"]
    assert list(map(float, row[3:])) == pytest.approx([ours["mixed"], ours["tool"]], abs=5e-4)
    assert (
        "The paper reports 0.0745 as the RMSE (mm) of knn, from its own data and protocol (own); at the quick budget "
        f"we measure {row[3]} under the leaky mixed and {row[4]} on unseen tools (tool)."
    ) in said(results)
    assert "The quick budget leaves out these parts of the study: “grid”." in said(results)


def test_every_output_has_the_published_figures_even_of_a_method_that_failed(tmp_path):
    results = with_published(failed=("knn",))
    files = [path for path in write_report(results, tmp_path) if path.suffix in (".html", ".md", ".tex")]
    for text in (printed(results), *(path.read_text(encoding="utf-8") for path in files)):
        assert "0.0745" in text
        assert "under any split named here" in text


def test_the_markdown_carries_noise_cost_and_mean_ranks():
    results = made_up(datasets=("mill", "lathe"), noise=(10, 30), diagnostics=True)
    rows = markdown_rows(results)
    assert rows[0][-2:] == ["predict (ms)", "parameters"]
    assert rows[2][-2:] == ["1.00", "1,234"]
    noisy = results.robustness.query("dataset == 'mill' and method == 'knn'").set_index("snr_db")["rmse"]
    knn = rows[rows.index(["method", "no noise", "30 dB", "10 dB"]) + 3]
    assert [knn[0], *knn[2:]] == ["knn", f"{noisy[30]:.3f}", f"{noisy[10]:.3f}"]
    ranks = results.leaderboard.groupby("method")["rank"].mean()
    assert {row[0]: float(row[1]) for row in rows[-4:]} == ranks.to_dict()


def test_renamed_variants_of_a_data_set_are_known_by_their_files():
    results = made_up(datasets=("all channels", "current alone"))
    assert "variants of one" not in said(results)
    for data in results.record["datasets"].values():
        data["files"] = {"mill.mat": "ab12"}
    assert "variants of one" in said(results)


def test_every_output_says_that_simulated_data_is_simulated(tmp_path):
    results = made_up(splits=("tool", "mixed"))
    files = [path for path in write_report(results, tmp_path) if path.suffix in (".html", ".md", ".tex", ".svg")]
    for text in (printed(results), *(path.read_text(encoding="utf-8") for path in files)):
        assert "mill (simulated)" in text


def test_a_run_where_everything_failed_still_has_a_report(tmp_path):
    write_report(made_up(failed=tuple(METHODS)), tmp_path)
    assert list(pd.read_csv(tmp_path / "leaderboard.csv")["status"]) == ["failed"] * 4
    assert "it broke" in (tmp_path / "leaderboard.html").read_text(encoding="utf-8")


def test_formulas_stay_text_in_a_spreadsheet_and_all_else_is_unchanged(tmp_path):
    formulas, plain = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\tx"], ["forest:inputs=a+b", "-1", "-1.5e-3", "a-b"]
    write_csv(pd.DataFrame({"=name": formulas + plain, "r2": -0.1 - 0.2, "leaky": True}), tmp_path / "a.csv")
    header, *rows = csv.reader(io.StringIO((tmp_path / "a.csv").read_text()))
    assert header == ["'=name", "r2", "leaky"]
    assert [row[0] for row in rows] == [f"'{text}" for text in formulas] + plain
    assert rows[0][1:] == ["-0.30000000000000004", "true"]


@pytest.fixture(scope="module")
def awkward_report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    write_report(awkward(), folder)
    return folder


def test_names_stay_text_in_markdown(awkward_report):
    tokens = MarkdownIt().enable("table").parse((awkward_report / "leaderboard.md").read_text(encoding="utf-8"))
    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inline} == {"text", "strong_open", "strong_close"}
    assert set(AWKWARD) <= {child.content for child in inline}


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
@pytest.mark.parametrize("main", ["leaderboard.tex", "paper.tex"])
def test_the_latex_compiles_alone_and_inside_a_paper(awkward_report, main):
    paper = r"\documentclass{article}\begin{document}\input{leaderboard}\typeout{The paper goes on}\end{document}"
    (awkward_report / "paper.tex").write_text(paper)
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", main]
    done = subprocess.run(command, cwd=awkward_report, capture_output=True, text=True, timeout=120, check=False)
    assert done.returncode == 0, done.stdout[-2000:]
    assert ("The paper goes on" in done.stdout) == (main == "paper.tex")


def test_networks_at_the_quick_budget_are_called_a_smoke_test():
    results = with_published()
    assert "smoke test" not in said(results)
    results.entries[0]["network"] = True
    assert "The quick budget is a smoke test" in said(results)
