"""The findings, and the outputs that are text: terminal, CSV, Markdown and LaTeX."""

import csv
import html
import io
import itertools
import json
import re
import shutil
import subprocess
from dataclasses import replace

import pandas as pd
import pytest
from markdown_it import MarkdownIt
from rich.console import Console

from benchmark.records import PartRecord
from benchmark.report.latex import latex_of
from benchmark.report.markdown import markdown_of
from benchmark.report.page import page_of
from benchmark.report.spreadsheet import write_csv
from benchmark.report.terminal import print_leaderboard
from benchmark.report.text.content import Content
from benchmark.report.text.findings import findings_of
from benchmark.report.text.protocol import methods_paragraph
from benchmark.report.write import write_report
from benchmark.results.merge import merge
from tests.report.made_up import (
    AWKWARD,
    METHODS,
    awkward,
    made_up,
    with_data,
    with_entries,
    with_record,
    with_study,
    with_tables,
)


def said(results):
    return " ".join(sentence for finding in findings_of(results) for sentence in finding.sentences)


def printed(results, width=80, encoding="utf-8"):
    stream = io.TextIOWrapper(io.BytesIO(), encoding)
    print_leaderboard(results, Console(file=stream, width=width))
    stream.seek(0)
    return stream.read()


def every_text(results):
    """The terminal, Markdown, LaTeX and the page."""
    content = Content(results)
    return printed(results), markdown_of(content, {}), latex_of(content), html.unescape(page_of(content))


@pytest.mark.parametrize(
    ("study", "sentence"),
    [
        ({}, "Do sensors alone beat the clock? Not clearly."),
        ({}, "Do sensors add anything to the clock? Not tested"),
        ({"methods": METHODS | {"forest": 0.01}}, "Yes: forest is clearly better than clock"),
        ({"methods": METHODS | {"forest": 0.01}}, "It is clearly better than every other method."),
        ({"methods": {"clock": 0.05, "knn": 0.4}}, "No: even the best, knn, is clearly worse than clock"),
        ({"methods": {"dummy": 0.3, "forest": 0.3}}, "Do sensors beat a constant guess? Not clearly."),
        ({"methods": {"dummy": 0.3, "clock": 3, "forest": 0.3}}, "Do sensors beat a constant guess? Not clearly."),
        ({"tools": 3}, "With 3 tools, no test can say"),
        ({"splits": ("mixed",)}, "Every split here is leaky"),
        ({"splits": ("tool", "mixed", "mixed-windows")}, "under the leaky mixed-windows"),
        ({"failed": ("knn",)}, "1 row failed, and went unranked: knn."),
        ({"datasets": ("mill", "mill:channels=current")}, "variants of one"),
    ],
)
def test_the_findings_follow_the_results(study, sentence):
    assert sentence in said(made_up(**study))


def test_a_split_that_was_tried_is_not_advised():
    assert "Run again with the split tool." in said(made_up(splits=("mixed",)))
    results = made_up(splits=("mixed", "tool"))
    skipped = {"status": "skipped", "reason": "There is one tool."}
    entries = tuple(replace(each, **skipped) if each.split == "tool" else each for each in results.record.entries)
    results = replace(results, record=replace(results.record, entries=entries))
    assert "Run again" not in said(results)
    assert "There is one tool." in said(results)


def test_a_leaky_score_never_leads_the_findings():
    assert said(made_up(splits=("mixed-windows", "tool"))).startswith("On unseen tools, ")


def test_sensors_alone_and_sensors_with_the_clock_answer_different_questions():
    results = with_entries(made_up(METHODS | {"forest": 0.01}), "forest", inputs=("sensors", "settings", "clock"))
    assert "Do sensors alone beat the clock? No: even the best, knn," in said(results)
    assert "Do sensors add anything to the clock? Yes: forest" in said(results)


def test_a_suspected_leak_stands_beside_the_score_in_every_output():
    results = with_entries(made_up(), "forest", warnings=("VBum may give the wear away.",))
    warnings = results.leaderboard.set_index("method")["warnings"]
    assert warnings.to_dict() == dict.fromkeys(METHODS, "") | {"forest": "VBum may give the wear away."}
    for text in every_text(results):
        assert "VBum may give the wear away." in text
        assert re.search(r"forest.*0\.0\d+.*suspected leak", text)
        assert not re.search(r"^.{0,99}knn.{0,99}suspected leak", text, re.MULTILINE)


def test_every_output_has_the_data_checks_the_unscored_rows_and_where_each_row_came_from():
    results = with_tables(made_up(METHODS | {"forest": 0.01, "mine": 0.1}, seeds=2), unlabelled=7)
    results = with_entries(results, "forest", developed_here=True, hides=('method "forest"',))
    results = with_entries(results, "mine", audited=False, inputs=())
    assert "development score" in said(results)
    for text in every_text(results):
        for part in ("The current clips", "no label: 7 more rows", "trials", "seeds", "development score"):
            assert part in text
        assert "A plugin hides the built-in method" in text
        assert re.search(r"mine.*not audited", text)


@pytest.mark.parametrize(
    ("fold", "shared"),
    [("order % 2", True), ("order * 0", True), ("tool", False), ("recording", False), ("tool > 'T4'", False)],
)
def test_all_tools_are_said_to_share_their_models_only_where_they_do(fold, shared):
    results = with_tables(made_up(), holds_out="later recordings")
    results = replace(results, predictions=results.predictions.assign(fold=results.predictions.eval(fold).astype(str)))
    assert ("All tools were scored by the same trained models" in printed(results)) == shared


def test_the_page_and_the_markdown_explain_their_words():
    _, markdown, _, page = every_text(made_up(tasks=("wear", "state")))
    for text in (markdown, page):
        for meaning in (
            "Root mean squared error",
            "a rare class",
            "prediction interval",
            "“Unclear” means",
            "smoke test",
        ):
            assert meaning in text
        assert "clock knows only how long the tool has cut" in text
        assert "(tool)" not in markdown


def test_what_a_method_tells_of_its_training_is_shown():
    results = made_up({"lstm": 0.1})
    told = {"held_out": {"plain mean": 0.25}, "held_out_metric": "RMSE", "members": {"gp": 0.4}, "notes": ["One step."]}
    results.fits["diagnostics"] = [json.dumps(told | {"kept": ["rms", *["peak"][:n]]}) for n in range(8)]
    rows = markdown_rows(results)
    for row in (["rms", "8 of 8"], ["peak", "7 of 8"], ["gp", "40%"], ["plain mean", "RMSE", "0.250"]):
        assert any(own[0] == "lstm" and own[1:-1] == row[:-1] and own[-1].startswith(row[-1]) for own in rows)
    assert Content(results).legend == {"lstm": "A made-up method. One step."}


def test_a_name_that_means_two_things_is_explained_for_each():
    results = made_up({"kd": 0.1}, datasets=("mill", "lathe"))
    first, second = results.record.entries
    results = replace(results, record=replace(results.record, entries=(first, replace(second, summary="Alone."))))
    assert Content(results).legend["kd (in lathe (simulated) · wear · tool)"] == "Alone."


def test_lost_and_drifted_sensors_and_importances_have_their_tables():
    results = made_up({"knn": 0.1}, noise=(20,))
    lost = results.noisy.assign(fault="lost", channel="force", snr_db=float("nan")).eval("y_pred = y_true + 0.5")
    drifted = lost.assign(fault="gain", channel="", amount=1.2).eval("y_pred = y_true + 0.25")
    shuffled = results.fits[:2].assign(group="channel", name="force", increase=[0.1, 0.3])
    results = replace(results, noisy=pd.concat([results.noisy, lost, drifted]), importances=shuffled)
    assert results.robustness["fault"].tolist() == ["noise", "lost", "gain"]
    rows = markdown_rows(results)
    below = rows[rows.index(["method", "no fault", "force lost", "all sensors gain ×1.2"]) + 2]
    assert list(map(float, below[2:])) == [0.5, 0.25]
    assert float(rows[rows.index(["method", "force"]) + 2][1]) == 0.2
    assert "force lost" in results.plot("robustness").svg()
    assert "force" in results.plot("importances").svg()


def test_the_latex_has_every_useful_column_a_caption_in_words_and_a_legend():
    latex = latex_of(Content(made_up(splits=("case",), seeds=2, diagnostics=True)))
    table = latex[latex.index(r"\begin{table}") : latex.index(r"\end{table}")]
    assert r"\caption{Scores for predicting the wear in the data set mill (simulated), on unseen tools, in 4" in table
    for part in ("SD over", "1,234", "A made-up method."):
        assert part in table


def test_results_show_as_a_table_in_a_notebook():
    results = made_up()
    shown = results._repr_html_()
    assert shown.count("<tr") == 5
    assert f"{results.leaderboard['mae'][0]:.3f}" in shown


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
    for part in (
        f"{results.leaderboard['macro_f1'][0]:.3f}",
        "it broke",
        "mixed (LEAKY)",
        "precision / recall",
        "Chance level: 0.333",
    ):
        assert part in text


def test_with_few_tools_each_tools_score_is_shown():
    results = made_up(tools=3)
    text = printed(results)
    assert "Too few tools" in text
    assert all(f"{error:.4f}" in text for error in results.per_tool["rmse"])


def test_the_terminal_obeys_no_markup_or_escape_in_a_name_and_survives_ascii():
    text = printed(made_up({"[/bold]": 0.1, "\x1b[2Jµ": 0.2}), encoding="ascii")
    assert "[/bold]" in text
    assert "\x1b" not in text


def with_published(**study):
    results = made_up(splits=("tool", "mixed"), **study)
    figures = {"forest": {"mape": 3, "rmse": 0.0912}, "knn": {"rmse": 0.0745}}
    part = PartRecord(name="own", datasets=("mill",), tasks=("wear",), splits=("mixed", "tool"), published=figures)
    return with_study(results, parts=(part, replace(part, name="grid", left_out=True)))


def markdown_rows(results):
    lines = markdown_of(Content(results), {}).splitlines()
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
        f"we measure {row[3]} under the leaky mixed and {row[4]} on unseen tools under tool."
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
    assert rows[0][:3] == ["rank", "method", "skill"]
    assert rows[6][-2:] == ["predict (ms)", "parameters"]
    assert rows[8][-2:] == ["1.00", "1,234"]
    noisy = results.robustness.query("dataset == 'mill' and method == 'knn'").set_index("snr_db")["rmse"]
    knn = rows[rows.index(["method", "no noise", "30 dB", "10 dB"]) + 3]
    assert [knn[0], *knn[2:]] == ["knn", f"{noisy[30]:.4f}", f"{noisy[10]:.4f}"]
    ranks = results.leaderboard.groupby("method")["rank"].mean()
    assert {row[0]: float(row[1]) for row in rows[-4:]} == ranks.to_dict()


def test_renamed_variants_of_a_data_set_are_known_by_their_files():
    results = made_up(datasets=("all channels", "current alone"))
    assert "variants of one" not in said(results)
    assert "variants of one" in said(with_data(results, files={"mill.mat": "ab12"}))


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
    assert {child.type for child in inline} == {"text", "strong_open", "strong_close", "image"}
    shown = {child.attrs["src"] for child in inline if child.type == "image"}
    assert shown == {f"figures/{path.name}" for path in awkward_report.glob("figures/*.svg")}
    assert set(AWKWARD) <= {child.content for child in inline}


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
@pytest.mark.parametrize("main", ["leaderboard.tex", "paper.tex"])
def test_the_latex_compiles_alone_and_inside_a_paper(awkward_report, main):
    paper = r"\documentclass{article}\begin{document}\input{leaderboard}\typeout{The paper goes on}\end{document}"
    (awkward_report / "paper.tex").write_text(paper)
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", main]
    done = subprocess.run(command, cwd=awkward_report, capture_output=True, text=True, timeout=120, check=False)
    assert done.returncode == 0, done.stdout[-2000:]
    assert "too large" not in done.stdout
    assert main == "paper.tex" or "Overfull" not in done.stdout
    assert ("The paper goes on" in done.stdout) == (main == "paper.tex")


def test_networks_at_the_quick_budget_are_called_a_smoke_test():
    results = with_published()
    assert "smoke test" not in said(results)
    assert "The quick budget is a smoke test" in said(with_entries(results, "knn", network=True))


def test_every_pairing_of_two_options_is_shown_as_a_grid():
    pairs = {f"net:encoder={a}:decoder={b}": 0.1 + n / 50 for n, (a, b) in enumerate(itertools.product("xyz", "pqrs"))}
    results = made_up({"dummy": 0.3} | pairs, failed=("net:encoder=z:decoder=s",))
    results = with_record(results, entries=tuple(replace(each, run_as=each.method) for each in results.record.entries))
    rows = markdown_rows(results)
    start = next(place for place, row in enumerate(rows) if row[1:] == list("pqrs"))
    scores = results.leaderboard.set_index("method")["rmse"]
    for encoder, *cells in rows[start + 2 : start + 5]:
        expected = [scores[f"net:encoder={encoder}:decoder={decoder}"] for decoder in "pqrs"]
        assert [float(cell or "nan") for cell in cells] == pytest.approx(expected, abs=1e-3, nan_ok=True)
    assert "net by encoder and decoder" in results.plot("grid").svg()


def test_a_rival_that_the_paper_quotes_is_listed_as_not_run():
    part = PartRecord(datasets=("mill",), tasks=("wear",), splits=("tool",), quoted={"theirs": {"rmse": 0.088}})
    assert ["theirs", "RMSE (mm)", "0.088", "not run"] in markdown_rows(with_study(made_up(), parts=(part,)))
