"""A method that joins a reference, against the same method inside the full study."""

import gzip
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import benchmark
from benchmark import BenchError, Results
from benchmark.cli.main import main
from benchmark.report.text.joined import joined_sheets
from benchmark.results.merge import merge
from benchmark.results.reference import Reference
from tests.report.made_up import with_entries

DATASETS = {"a": "demo:tools=6:recordings=6:samples=1024", "b": "demo:seed=1:tools=6:recordings=6:samples=1024"}
STUDY = {"tasks": ["wear", "state"], "splits": "tool:folds=3", "seeds": 2}
MACHINE = {"trials": 0, "jobs": 1}
MINE = "knn:k=2"
PLUGIN = """
from sklearn.linear_model import Ridge
from benchmark import register_method

@register_method("{name}", tasks="wear", baseline={baseline})
def mine(task):
    return Ridge(alpha=30)
"""


@pytest.fixture(scope="module")
def full():
    return benchmark.run(datasets=DATASETS, methods=["linear", "knn", MINE], **STUDY, **MACHINE)


@pytest.fixture(scope="module")
def reference(full, tmp_path_factory):
    """The same study without `MINE`, packed by the command. Its fits come from the cache."""
    folder = tmp_path_factory.mktemp("reference")
    benchmark.run(datasets=DATASETS, methods=["linear", "knn"], **STUDY, **MACHINE).save(folder / "run")
    assert main(["reference", "pack", str(folder / "run"), "--out", str(folder / "ours.json.gz")]) == 0
    return folder / "ours.json.gz"


@pytest.fixture(scope="module")
def joined(reference):
    return benchmark.run(methods=[MINE], against=reference, seeds=2, **MACHINE)


def join(reference, methods=MINE, **settings):
    return benchmark.run(
        methods=methods, against=reference, **({"datasets": "a", "tasks": "wear"} | MACHINE | settings)
    )


def both_ways(duels):
    flipped = duels.rename(columns={"a": "b", "b": "a", "low": "high", "high": "low"})
    flipped[["difference", "low", "high"]] *= -1
    flipped["verdict"] = flipped["verdict"].replace({"better": "worse", "worse": "better"})
    return pd.concat([duels, flipped])


def assert_same(ours, theirs):
    keys = [name for name in ("dataset", "task", "split", "method", "a", "b", "tool", "class") if name in ours]
    unlike = [name for name in ("published", "passed_limit", "never_reached") if name in ours]
    ours, theirs = (each.drop(columns=unlike).set_index(keys).sort_index() for each in (ours, theirs))
    pd.testing.assert_frame_equal(ours, theirs, rtol=1e-6, check_like=True)


def test_a_joined_row_has_the_rank_duels_and_skill_that_it_has_in_the_full_study(full, joined):
    assert set(joined.predictions["method"]) == {MINE}
    assert joined.record.jobs.computed + joined.record.jobs.cached == 2 * 2 * 3 * 2
    for name in ("leaderboard", "overall", "comparisons", "per_tool", "per_class"):
        assert_same(getattr(joined, name), getattr(full, name))
    assert_same(both_ways(joined.duels), both_ways(full.duels))
    assert joined.leaderboard["published"].tolist() == (joined.leaderboard["method"] != MINE).tolist()


def test_a_reference_names_no_recording(full, reference):
    text = gzip.decompress(reference.read_bytes()).decode()
    assert not [name for name in set(full.predictions["recording"]) if json.dumps(name) in text]


def test_the_command_reports_and_its_results_reopen(reference, tmp_path, capsys):
    words = f"run --methods {MINE} --datasets a --trials 0 --jobs 1 --noise 10 --against".split()
    assert main([*words, str(reference), "--out", str(tmp_path)]) == 0
    files = {
        name: (tmp_path / name).read_text(encoding="utf-8") for name in ("overall.csv", "duels.csv", "leaderboard.md")
    }
    for text in (capsys.readouterr().out, files["leaderboard.md"], (tmp_path / "leaderboard.html").read_text("utf-8")):
        assert "of 5, with a skill of" in text
        assert "duels won" in text
    assert set(pd.read_csv(tmp_path / "robustness.csv")["method"]) == {MINE}
    assert main(["report", str(tmp_path)]) == 0
    assert files == {name: (tmp_path / name).read_text(encoding="utf-8") for name in files}


def test_a_leaky_row_wins_no_duel(joined):
    def counted(results):
        (sheet,) = joined_sheets(results)
        tallies = [column for column in sheet.columns if column.title in ("duels won", "unclear", "lost")]
        return sum(int(cell) for column in tallies for cell in column.cells)

    tables, published = 4, 4
    assert counted(joined) == tables * published
    assert counted(with_entries(joined, "linear", leaky=True)) == tables * (published - 1)
    assert counted(with_entries(joined, MINE, leaky=True)) == 0


def test_a_row_keeps_its_name_and_the_published_one_gives_way(reference):
    scores = join(reference, ["knn", "clock"]).leaderboard.set_index("method")["rmse"]
    assert set(scores.index) == {"knn", "knn (published)", "clock", "clock (published)", "linear", "dummy"}
    assert scores["knn"] == pytest.approx(scores["knn (published)"])


def test_a_plugins_own_baseline_is_not_what_skill_is_measured_against(reference, tmp_path):
    (tmp_path / "mine.py").write_text(PLUGIN.format(name="mine", baseline='True, inputs=("clock",)'))
    usual = join(reference).overall.set_index("method")["skill"]
    assert set(join(reference, plugins=tmp_path / "mine.py").predictions["method"]) == {MINE}
    beside = join(reference, [MINE, "mine"], plugins=tmp_path / "mine.py").overall.set_index("method")["skill"]
    assert beside[MINE] == usual[MINE]
    assert beside["clock"] == 0 != beside["mine"]


def test_a_method_of_one_task_joins_only_its_tables(reference, tmp_path):
    (tmp_path / "mine.py").write_text(PLUGIN.format(name="mine", baseline=False))
    (tmp_path / "study.yaml").write_text(f"methods: mine\nplugins: mine.py\nagainst: '{reference}'")
    results = benchmark.run(tmp_path / "study.yaml", **MACHINE)
    assert [table.key[:2] for table in results.record.tables] == [("a", "wear"), ("b", "wear")]
    with pytest.raises(BenchError, match=r"Nothing can run.*does not do the state task"):
        benchmark.run(tmp_path / "study.yaml", tasks="state", **MACHINE)
    asked = benchmark.run(tmp_path / "study.yaml", tasks=["wear", "state"], out=tmp_path / "out", **MACHINE)
    assert set(asked.leaderboard.query("method == 'mine' and task == 'state'")["status"]) == {"skipped"}


@pytest.mark.parametrize(
    ("options", "task", "what"),
    [
        ("demo:tools=7:recordings=6:samples=1024", "wear", "folds"),
        (DATASETS["a"] + ":states=0.1+0.2", "state", "labels"),
    ],
)
def test_other_folds_or_labels_are_refused(reference, options, task, what):
    with pytest.raises(BenchError, match=f"the {what} differ"):
        join(reference, datasets=options, tasks=task)


def test_other_signals_are_said_to_be_so(reference, tmp_path):
    results = join(reference, datasets=DATASETS["a"] + ":channels=force+current", out=tmp_path)
    assert results.record.tables[0].unlike_reference == ("the channel vibration",)
    assert "differs in the channel vibration" in (tmp_path / "leaderboard.md").read_text(encoding="utf-8")
    assert not join(reference).record.tables[0].unlike_reference


def test_a_table_that_is_not_published_gets_its_baselines_and_stays_out_of_the_ranking(reference):
    own = benchmark.load_dataset("demo:seed=2:tools=6:recordings=6:samples=1024").as_dataset()
    results = join(reference, datasets=["a", replace(own, name="shop")], splits="tool")
    assert [table.key for table in results.record.tables] == [("a", "wear", "tool:folds=3"), ("shop", "wear", "tool")]
    assert set(results.leaderboard.query("dataset == 'shop'")["method"]) == {MINE, "dummy", "clock"}
    assert set(results.overall["datasets"]) == {1}
    with pytest.raises(BenchError, match="no table for these"):
        join(reference, splits="mixed")


def test_a_data_set_that_the_user_lacks_is_left_out_and_named(reference, tmp_path):
    packed = Reference.load(reference)
    datasets = packed.record.datasets | {"b": replace(packed.record.datasets["b"], run_as="bosch")}
    replace(packed, record=replace(packed.record, datasets=datasets)).save(tmp_path / "other.json.gz")
    results = benchmark.run(
        methods=MINE, tasks="wear", against=tmp_path / "other.json.gz", data_dir=tmp_path, **MACHINE
    )
    assert list(results.record.datasets) == ["a"]
    assert (list(results.record.reference.lacking), results.record.reference.by_hand) == (["b"], ("b",))
    with pytest.raises(BenchError, match="Copy the data folder"):
        join(tmp_path / "other.json.gz", datasets="b", data_dir=tmp_path)


def test_joined_runs_merge_with_each_published_row_once(reference):
    merged = merge({"one": join(reference), "two": join(reference, "knn")})
    assert sorted(merged.leaderboard["method"]) == ["clock", "dummy", "knn", "knn (published)", MINE, "linear"]


def test_a_result_that_is_sent_can_be_added(full, reference, joined, tmp_path, capsys):
    joined.save(tmp_path / "mine")
    sent, more = str(tmp_path / "sent.json.gz"), str(tmp_path / "more.json.gz")
    assert main(["reference", "pack", str(tmp_path / "mine"), "--out", sent]) == 0
    assert main(["reference", "pack", str(reference), sent, "--out", more]) == 0
    assert_same(Reference.find(more).results.overall, full.overall)
    assert main(["reference", "pack", more, sent, "--out", more]) == 2
    assert "is published already" in capsys.readouterr().err
    assert main(["run", "--against", sent, "--methods", "knn", "--dry-run"]) == 2
    assert "no baseline" in capsys.readouterr().err


def test_the_check_passes_until_a_published_row_has_moved(reference, tmp_path, capsys):
    sample = ["--sample", "1", "--methods", "linear", "--tasks", "wear", "--jobs", "1"]
    assert main(["reference", "check", str(reference), *sample]) == 0
    packed = Reference.load(reference)
    loss = packed.totals["loss"] * np.where(packed.totals["tool"] == packed.totals["tool"][0], 1.05, 1)
    replace(packed, totals=packed.totals.assign(loss=loss)).save(tmp_path / "moved.json.gz")
    assert main(["reference", "check", str(tmp_path / "moved.json.gz"), *sample]) == 1
    assert "MOVED" in capsys.readouterr().out


@pytest.mark.parametrize(
    "content", [b"", b"text", gzip.compress(b"[]", mtime=0), gzip.compress(b'{"format": 1}', mtime=0)[:-4]]
)
def test_a_damaged_reference_is_refused(tmp_path, content):
    (tmp_path / "ours.json.gz").write_bytes(content)
    with pytest.raises(BenchError, match="is damaged"):
        join(tmp_path / "ours.json.gz")


def test_results_of_the_first_release_cannot_be_packed():
    with pytest.raises(BenchError, match="earlier release"):
        Reference.of(Results.load("tests/report/stored/format-1"))


def test_folds_of_tools_hold_each_tool_out_once(full):
    folds = full.folds.query("dataset == 'a' and task == 'wear'")
    assert folds["fold"].nunique() == 3
    assert ((folds["train"] == 0) == (folds["test"] > 0)).all()
    assert sorted(folds.query("test > 0")["tool"]) == sorted(set(folds["tool"]))
