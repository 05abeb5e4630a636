"""`bench report` and `bench compare`."""

import json
from dataclasses import replace

import pandas as pd
import pytest

from benchmark import BenchError, Results
from benchmark.cli.main import main
from benchmark.report.merge import merge
from tests.report.made_up import made_up

SCORES = "data set,a,b,c\nmill,0.9,0.8,0.55\nlathe,0.7,0.5,0.62\ndrill,0.85,0.3,0.1\n"


def only(results, *methods):
    record = {**results.record, "entries": [each for each in results.record["entries"] if each["method"] in methods]}
    frames = {name: getattr(results, name) for name in ("predictions", "fits", "noisy")}
    return replace(
        results, record=record, **{name: rows[rows["method"].isin(methods)] for name, rows in frames.items()}
    )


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
    second.record["study"]["budget"] = "paper"
    merged = merge({"a": first, "b": second})
    assert merged.leaderboard["method"].tolist() == ["forest", "knn", "forest (b)"]
    assert (merged.leaderboard["status"] == "ok").all()
    assert merged.record["study"]["budget"] == "quick and paper"


def test_merging_a_run_into_a_merge_that_has_its_name_pools_no_rows():
    first, second, rerun = (made_up({"forest": size}) for size in (0.1, 0.2, 0.5))
    week = merge({"a": first, "b": second})
    pd.testing.assert_frame_equal(merge({"week": week, "b": second}).leaderboard, week.leaderboard)
    board = merge({"week": week, "b": rerun}).leaderboard
    assert board["method"].tolist() == ["forest", "forest (b)", "forest (b, 2)"]
    assert board["rmse"].tolist() == [run.leaderboard["rmse"][0] for run in (first, second, rerun)]


def test_runs_on_other_data_are_not_ranked_together():
    first, second = made_up(), made_up()
    second.record["datasets"]["mill"] |= {"checksum": "other", "files": {"cuts.csv": "1"}}
    with pytest.raises(BenchError, match=r'a and b together: the data of "mill" is not the same .*cuts\.csv'):
        merge({"a": first, "b": second})


def test_runs_on_other_folds_are_not_ranked_together():
    with pytest.raises(BenchError, match="the folds of mill, wear, tool are not the same"):
        merge({"a": made_up(), "b": made_up(repeats=2)})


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
