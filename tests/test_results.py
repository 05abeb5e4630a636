import errno
import itertools
import json
import os
import shutil
from pathlib import Path

import pandas as pd
import pytest

from benchmark import BenchError, Results, register_metric, register_task, registry
from benchmark.folder import STATE, files_in, publish, settled
from benchmark.report.write import write_report
from benchmark.results.stored import FORMAT
from tests.report.made_up import made_up, with_replay

STORED = Path(__file__).parent / "report" / "stored"


def contents(folder):
    return {name: (folder / name).read_bytes() for name in files_in(folder) if not name.startswith(STATE)}


def writer(run, names):
    def write(draft):
        for name in names:
            (draft / name).parent.mkdir(exist_ok=True)
            (draft / name).write_text(run)
        (draft / "run.json").write_text(json.dumps({"format": 1, "outputs": [*names, "run.json"], "run": run}))

    return write


@pytest.fixture
def plugin_metrics():
    """The registry's metrics, put back after the test."""
    before = dict(registry.metrics.entries)
    yield
    registry.metrics.entries.clear()
    registry.metrics.entries.update(before)


def test_saved_results_load_the_same(tmp_path):
    results = made_up(tasks=("wear", "state"), noise=(20,), failed=("knn",))
    results.save(tmp_path)
    loaded = Results.load(tmp_path)
    for name in ("predictions", "leaderboard", "robustness"):
        pd.testing.assert_frame_equal(getattr(loaded, name), getattr(results, name))


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_run_stored_in_each_format_still_opens_with_the_same_scores(version, tmp_path):
    """The stored runs are of the simulated demo. Never write them again: add one for each new format."""
    stored = shutil.copytree(STORED / f"format-{version}", tmp_path / "stored")
    write_report(Results.load(stored), tmp_path / "new")
    then, now = (pd.read_csv(folder / "leaderboard.csv") for folder in (stored, tmp_path / "new"))
    scores = then.columns.drop(["ci_low", "ci_high"])  # a later release may have better intervals
    pd.testing.assert_frame_equal(then[scores], now[scores], rtol=1e-6)


def test_a_newer_format_is_refused_by_name(tmp_path):
    (tmp_path / "run.json").write_text(json.dumps({"format": FORMAT + 1, "versions": {"wearbench": "9.1"}}))
    with pytest.raises(BenchError, match=rf"run\.json has format version {FORMAT + 1}, from wearbench 9\.1"):
        Results.load(tmp_path)


@pytest.mark.parametrize("name", ["run.json", "predictions.parquet", "fits.parquet"])
@pytest.mark.parametrize("content", [None, b"", b"[1]", b'{"format": 1}'])
def test_a_missing_or_damaged_file_is_named(tmp_path, name, content):
    shutil.copytree(STORED / "format-1", tmp_path, dirs_exist_ok=True)
    (tmp_path / name).unlink() if content is None else (tmp_path / name).write_bytes(content)
    with pytest.raises(BenchError, match=name):
        Results.load(tmp_path)


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
@pytest.mark.parametrize(
    "change",
    [
        lambda rows: rows[1:],
        lambda rows: rows[rows["tool"] != rows["tool"][0]],
        lambda rows: rows[rows["recording"] != rows["recording"][0]],
        lambda rows: rows[rows["method"] != "dummy"],
        lambda rows: rows.assign(y_pred=rows["y_true"]),
    ],
    ids=["a row", "a tool", "a recording of every method", "a method", "another run"],
)
def test_predictions_from_another_run_or_with_rows_missing_are_refused(tmp_path, version, change):
    shutil.copytree(STORED / f"format-{version}", tmp_path, dirs_exist_ok=True)
    change(pd.read_parquet(tmp_path / "predictions.parquet")).to_parquet(tmp_path / "predictions.parquet")
    with pytest.raises(BenchError, match=r"predictions\.parquet.*Run the study again"):
        Results.load(tmp_path)


def test_format_1_keeps_its_noise_its_baselines_and_what_its_splits_held_out():
    results = Results.load(STORED / "format-1")
    assert set(results.robustness["fault"]) == {"noise"}
    assert {(table.holds_out, table.leaky) for table in results.record.tables} == {("tools", False)}
    assert {each.table.clock for each in results.standings} == {"clock"}


def test_the_replay_is_stored(tmp_path):
    results = with_replay({"fixed": 5, "forest": 8}, [10, 20])
    results.save(tmp_path)
    pd.testing.assert_frame_equal(Results.load(tmp_path).decisions, results.decisions)


def test_a_plugins_task_has_a_report_without_the_plugin(tmp_path):
    register_task("finish", noun="surface finish")(lambda dataset: None)
    try:
        made_up(tasks=("finish",)).save(tmp_path)
    finally:
        registry.tasks.remove("finish")
    results = Results.load(tmp_path)
    write_report(results, tmp_path)
    assert results.leaderboard[["rank", "rmse", "ci_low"]].notna().all(axis=None)
    assert "predicting the surface finish" in (tmp_path / "leaderboard.tex").read_text(encoding="utf-8")


@pytest.mark.usefixtures("plugin_metrics")
def test_a_plugins_metric_takes_the_column_of_the_built_in_that_it_hides(tmp_path):
    register_metric("mae")(lambda y_true, y_pred: 7)
    write_report(made_up(), tmp_path)
    registry.metrics.remove("mae")
    assert (Results.load(tmp_path).leaderboard["mae"] == 7).all()
    assert 'hides the built-in metric "mae"' in (tmp_path / "leaderboard.md").read_text(encoding="utf-8")


@pytest.mark.usefixtures("plugin_metrics")
def test_a_plugins_metric_is_a_column_that_outlives_the_plugin(tmp_path):
    register_metric("worst", tasks="wear")(lambda y_true, y_pred: abs(y_true - y_pred).max())
    register_metric("rank")(lambda y_true, y_pred: 7)
    register_metric("broken")(lambda y_true, y_pred: y_pred.fill(0) or 1 / 0)
    results = made_up()
    write_report(results, tmp_path)
    for name in ("worst", "rank", "broken"):
        del registry.metrics.entries[name]
    board = Results.load(tmp_path).leaderboard.set_index("method")
    rows = results.predictions
    assert board["worst"].to_dict() == (rows["y_true"] - rows["y_pred"]).abs().groupby(rows["method"]).max().to_dict()
    assert board["broken"].isna().all()
    assert (board["metric_rank"] == 7).all()
    assert board[["rank", "rmse"]].equals(made_up().leaderboard.set_index("method")[["rank", "rmse"]])
    assert "worst" in (tmp_path / "leaderboard.tex").read_text(encoding="utf-8")
    assert "ZeroDivisionError" in (tmp_path / "leaderboard.md").read_text(encoding="utf-8")


def test_a_new_run_removes_its_own_stale_outputs_and_nothing_else(tmp_path):
    write_report(made_up(splits=("tool", "mixed"), noise=(20,)), tmp_path)
    for name in ("notes.txt", "figures/mine.svg"):
        (tmp_path / name).write_text("mine")
    written = write_report(made_up(), tmp_path)
    assert set(contents(tmp_path)) == {path.relative_to(tmp_path).as_posix() for path in written} | {
        "notes.txt",
        "figures/mine.svg",
    }
    assert not (tmp_path / "robustness.csv").exists()


def test_someone_elses_file_with_the_name_of_an_output_is_kept(tmp_path):
    (tmp_path / "a.csv").write_text("mine")
    (tmp_path / "run.json").write_text('{"outputs": ["a.csv"]}')
    publish(tmp_path, writer("new", ["a.csv"]))
    assert (tmp_path / "a.kept-1.csv").read_text() == "mine"
    assert (tmp_path / "run.kept-1.json").exists()


def test_a_manifest_cannot_have_files_outside_its_folder_removed(tmp_path):
    out, outside = tmp_path / "out", tmp_path / "thesis.tex"
    out.mkdir()
    outside.write_text("mine")
    (out / "run.json").write_text(json.dumps({"format": 1, "outputs": ["../thesis.tex", str(outside), "run.json"]}))
    publish(out, writer("new", []))
    assert outside.exists()


def test_a_full_disk_leaves_the_old_run_whole(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    publish(tmp_path, writer("old", ["a.csv"]))
    before = contents(tmp_path)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(BenchError, match="No space left"):
        publish(tmp_path, writer("new", ["a.csv", "b.csv"]))
    assert contents(tmp_path) == before


def test_a_kill_at_any_step_leaves_no_mix_and_the_next_reader_finds_one_whole_run(tmp_path, monkeypatch):
    """The folder is copied before each change to the disk: that is what `kill -9` would have left."""
    out, left, steps = tmp_path / "out", [], itertools.count()
    publish(out, writer("old", ["a.csv", "stale.csv", "figures/a.svg"]))
    old = contents(out)

    def watched(change):
        def copy_then_change(*arguments, **options):
            left.append(shutil.copytree(out, tmp_path / str(next(steps))))
            return change(*arguments, **options)

        return copy_then_change

    with monkeypatch.context() as patch:
        for name in ("rename", "replace", "unlink", "rmdir", "fsync"):
            patch.setattr(os, name, watched(getattr(os, name)))
        publish(out, writer("new", ["a.csv", "z.csv", "figures/a.svg"]))
    new = contents(out)
    assert len(left) > 12
    for folder in left:
        found = contents(folder)
        assert found.items() <= old.items() or found.items() <= new.items()
        assert "run.json" not in found or found in (old, new)
        rerun = shutil.copytree(folder, folder.with_suffix(".rerun"))
        with settled(folder):
            assert contents(folder) in (old, new)
        publish(rerun, writer("third", ["c.csv"]))
        assert set(contents(rerun)) == {"c.csv", "run.json"}
