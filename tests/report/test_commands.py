"""`bench report` and `bench compare`."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmark import BenchError, Results
from benchmark.cli.main import main
from benchmark.results.merge import merge
from tests.report.made_up import made_up, with_data, with_record, with_replay, with_study

SCORES = "data set,a,b,c\nmill,0.9,0.8,0.55\nlathe,0.7,0.5,0.62\ndrill,0.85,0.3,0.1\n"


def only(results, *methods):
    frames = {name: rows for name, rows in results.frames.items() if "method" in rows}
    kept = {name: rows[rows["method"].isin([*methods, "fixed"])] for name, rows in frames.items()}
    entries = tuple(entry for entry in results.record.entries if entry.method in methods)
    return replace(with_record(results, entries=entries), **kept)


def test_two_halves_of_a_run_merge_into_the_whole(tmp_path):
    whole = made_up(tasks=("wear", "state"), noise=(20,))
    only(whole, "dummy", "clock", "forest").save(tmp_path / "a")
    only(whole, "dummy", "clock", "knn").save(tmp_path / "b")
    assert main(["report", str(tmp_path / "a"), str(tmp_path / "b"), "--out", str(tmp_path / "both")]) == 0
    merged = Results.load(tmp_path / "both")
    for name in ("leaderboard", "comparisons", "robustness"):
        pd.testing.assert_frame_equal(getattr(merged, name), getattr(whole, name))


def test_a_report_is_written_again_in_its_own_folder(tmp_path):
    made_up().save(tmp_path)
    assert main(["report", str(tmp_path)]) == 0
    assert (tmp_path / "leaderboard.html").exists()


def test_a_row_that_differs_is_kept_twice_and_a_success_replaces_a_failure():
    first, second = made_up({"forest": 0.1, "knn": 0.2}, failed=("knn",)), made_up({"forest": 0.5, "knn": 0.2})
    merged = merge({"a": first, "b": with_study(second, budget="paper")})
    assert merged.leaderboard["method"].tolist() == ["forest", "knn", "forest (b)"]
    assert (merged.leaderboard["status"] == "ok").all()
    assert merged.record.study.budget == "quick and paper"


def test_merging_a_run_into_a_merge_that_has_its_name_pools_no_rows():
    first, second, rerun = (made_up({"forest": size}) for size in (0.1, 0.2, 0.5))
    week = merge({"a": first, "b": second})
    pd.testing.assert_frame_equal(merge({"week": week, "b": second}).leaderboard, week.leaderboard)
    board = merge({"week": week, "b": rerun}).leaderboard
    assert board["method"].tolist() == ["forest", "forest (b)", "forest (b, 2)"]
    assert board["rmse"].tolist() == [run.leaderboard["rmse"][0] for run in (first, second, rerun)]


def test_runs_on_other_data_are_not_ranked_together():
    first, second = made_up(), with_data(made_up(), checksum="other", files={"cuts.csv": "1"})
    with pytest.raises(BenchError, match=r'a and b together: the data of "mill" is not the same .*cuts\.csv'):
        merge({"a": first, "b": second})


def test_runs_on_other_folds_are_not_ranked_together():
    with pytest.raises(BenchError, match="the folds of mill, wear, tool are not the same"):
        merge({"a": made_up(), "b": made_up(repeats=2)})


def test_replays_merge_with_one_fixed_interval_and_only_at_one_cost():
    rules, ends = {"fixed": 15, "clock": 14, "forest": 18}, [16, 20, 24, 28, 32, 36]
    whole = with_replay(rules, ends)
    merged = merge({"a": only(whole, "clock"), "b": only(whole, "forest")})
    pd.testing.assert_frame_equal(merged.decisions, whole.decisions)
    with pytest.raises(BenchError, match="one --late-cost"):
        merge({"a": whole, "b": with_replay(rules, ends, late_cost=9)})


def test_every_figure_can_be_written_in_each_format(tmp_path):
    made_up({"knn": 0.1}, tools=2).save(tmp_path)
    assert main(["report", str(tmp_path), "--figures", "svg", "pdf", "png"]) == 0
    for ending, start in {"svg": b"<svg", "pdf": b"%PDF", "png": b"\x89PNG"}.items():
        files = list((tmp_path / "figures").glob(f"*.{ending}"))
        assert len(files) == 5
        assert all(file.read_bytes().startswith(start) for file in files)
        assert any(file.name.startswith("wear-over-each-tool-s-life-knn") for file in files)


def test_the_advice_on_a_copied_recording_leads_to_a_clean_table(tmp_path, capsys):
    rng = np.random.default_rng(0)
    rows = [{"tool": f"t{tool}", "file": f"t{tool}.csv", "wear": 0.1 * tool} for tool in range(1, 6)]
    for row in rows:
        pd.DataFrame({"force": rng.normal(size=2000)}).to_csv(tmp_path / row["file"], index=False)
    shutil.copy(tmp_path / "t1.csv", tmp_path / "t2.csv")
    card = tmp_path / "card.yaml"
    card.write_text("table: cuts.csv\ncolumns: {tool: tool, wear: wear}\nsignals: {files: '{file}', rate: 1000}\n")

    def run(table):
        pd.DataFrame(table).to_csv(tmp_path / "cuts.csv", index=False)
        options = ["--methods", "linear", "--trials", "0", "--jobs", "1", "--out", str(tmp_path / "out")]
        assert main(["run", "--datasets", str(card), *options]) == 0
        return capsys.readouterr().out

    advice = next(line for line in run(rows).splitlines() if line.startswith("Every split here is leaky"))
    assert "Remove" in advice
    assert "split tool" not in advice
    assert "LEAKY" not in run([row for row in rows if row["tool"] != "t2"])


def compare(tmp_path, capsys, text, *options):
    (tmp_path / "scores.csv").write_text(text, encoding="utf-8")
    return main(["compare", str(tmp_path / "scores.csv"), *options]), *capsys.readouterr()


@pytest.mark.parametrize(
    "text",
    [
        SCORES,
        "\ufeff" + SCORES.replace(",", ";").replace(".", ","),
        "Accuracy\n\n" + SCORES,
        SCORES.replace("data set", ""),
        SCORES.replace("\n", ",\n"),
        SCORES + "Average,0.82,0.53,0.42\n",
    ],
    ids=["plain", "semicolons", "title", "unnamed first column", "trailing commas", "summary row"],
)
def test_compare_reads_a_table_as_people_save_it(tmp_path, capsys, text):
    status, out, _ = compare(tmp_path, capsys, text, "--json")
    figures = json.loads(out)
    assert status == 0
    assert list(figures) == ["mean_ranks", "friedman", "critical_difference", "pairs"]
    assert figures["mean_ranks"] == pytest.approx({"a": 1, "b": 7 / 3, "c": 8 / 3})
    assert figures["friedman"]["statistic"] == pytest.approx(14 / 3)
    assert figures["pairs"][0] == {"a": "a", "b": "b", "p": 0.25, "p_holm": 0.75}


def test_compare_turns_around_for_errors(tmp_path, capsys):
    assert "c has the best mean rank: 1.33" in compare(tmp_path, capsys, SCORES, "--lower-is-better")[1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SCORES.replace("0.62", ""), "row 3: c has no score"),
        (SCORES.replace("0.62", "high"), 'row 3: c is "high", not a number'),
        (SCORES.replace("lathe", "mill"), '"mill" is listed twice'),
        (SCORES.replace(",c", ",a"), 'two columns are named "a"'),
        ("set,a\nmill,1\nlathe,2\n", "1 method and 2 data sets"),
        ("a,b,c\n0.1,0.2,0.3\n0.4,0.5,0.6\n", "first column holds scores"),
        ("set;a;b\nmill;1,234;2,345\nlathe;1,111;2,222\n", "decimal or thousands. Save it as plain CSV"),
    ],
)
def test_compare_says_what_is_wrong_with_a_table(tmp_path, capsys, text, message):
    status, _, error = compare(tmp_path, capsys, text)
    assert status == 2
    assert message in error
