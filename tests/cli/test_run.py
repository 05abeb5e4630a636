import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import benchmark
from benchmark.cli.main import main
from benchmark.study import Study


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("rnu", 'Did you mean "run"'),
        ("run --methods xgbost", 'Did you mean "xgboost"'),
        ("run --datasets nsaa", 'Did you mean "nasa"'),
        ("run --splits lcoo", 'Did you mean "loco"'),
        ("run --tasks ware", 'Did you mean "wear"'),
        ("run --trails 3", 'Did you mean "--trials"'),
        ("run --methods forest:dept=3", 'Did you mean "depth"'),
        ("run --methods forest:inputs=sensor+clock", 'Did you mean "sensors"'),
        ("run --methods forest:features=lstn", 'Did you mean "lstm"'),
        ("run --methods forest:depth=-1", "a whole number >= 1"),
        ("run --methods forest:depth", "name=value"),
        ("run --splits loco:bye=case", 'Did you mean "by"'),
        ("run --splits tool:test=T77", 'Did you mean "T7"'),
        ("run --seeds 0", "seeds"),
        ("run --noise -9999", "noise"),
        ("run --late-cost 0.5", "late-cost"),
        ("run --gain-drift force=-1", "gain-drift"),
        ("run --gain-drift forse=2", 'Did you mean "force"'),
        ("run --splits tool:inspect=1", "a whole number >= 2"),
        ("run --budget huge", "'quick', 'standard' or 'paper'"),
        ("run --plugin absent.py", "absent.py"),
        ("run absent.yaml", "absent.yaml"),
        ("show forset", 'Did you mean "forest"'),
        ("list metods", 'Did you mean "methods"'),
    ],
)
def test_bad_usage_gets_one_message_and_status_2(command, message, capsys, tmp_path):
    assert main(command.split()) == 2
    error = capsys.readouterr().err
    assert message in error
    assert len(error.splitlines()) == 1
    assert not list(tmp_path.rglob("leaderboard.csv"))


def test_listing_imports_no_heavy_library():
    script = "import sys; from benchmark.cli.main import main; main(['list']); print(*sys.modules)"
    words = set(
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    )
    assert {"forest", "nasa", "loco", "rmse"} <= words
    assert not words & {"torch", "xgboost.core", "sklearn", "pandas", "scipy"}


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("forest", "trees="),
        ("demo", "imulated"),
        ("loco", "by=case"),
        ("rmse", "lower"),
        ("rul", "rmse"),
        ("del", "a feature set"),
    ],
)
def test_show_gives_the_options_and_the_source(name, shown, capsys):
    assert main(["show", name]) == 0
    printed = capsys.readouterr().out
    assert shown in printed
    assert ".py, line" in printed


def test_show_gives_the_line_where_a_backbone_is_written(capsys):
    assert main(["show", "multiscale"]) == 0
    file, line = re.search(r"source: +(.*), line (\d+)", capsys.readouterr().out).groups()
    assert '"multiscale"' in "".join(Path(file).read_text("utf-8").splitlines()[int(line) - 1 :][:2])


def test_the_command_that_a_run_stores_has_the_flags_that_change_its_results():
    study = Study.resolve(methods="knn", gain_drift=["force=1.2"], importance=True, late_cost=3, jobs=1)
    assert study.command == "bench run --methods knn --gain-drift force=1.2 --importance --late-cost 3"


def test_a_study_file_runs_is_listed_and_comes_from_the_cache(tmp_path, capsys):
    (tmp_path / "study.yaml").write_text(
        "datasets: demo\nmethods: [linear:alpha=2, knn]\nsplits:\n  - case:draw=true:repeats=2\nseeds: 2\ntrials: 9\n"
        "cache-dir: cache\nout: here\n"
    )
    run = ["run", "study.yaml", "--trials", "0", "--jobs", "1"]
    assert main([*run, "--dry-run"]) == 0
    assert "16 jobs: 16 to compute, 0 cached." in capsys.readouterr().out
    assert not (tmp_path / "here").exists()
    for expected in ({"computed": 16, "cached": 0}, {"computed": 0, "cached": 16}):
        assert main(run) == 0
        assert json.loads((tmp_path / "here/run.json").read_text())["jobs"] == expected | {"failed": 0}
    assert "simulated" in capsys.readouterr().out
    assert set(pd.read_csv("here/leaderboard.csv")["method"]) == {"linear:alpha=2", "knn", "dummy", "clock"}
    predictions = pd.read_parquet("here/predictions.parquet")
    tested = predictions.groupby(["repeat", "seed"])["tool"].agg(frozenset)
    assert tested[0, 0] == tested[0, 1] != tested[1, 0]


def frame():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"tool": np.repeat(list("abcd"), 10), "f1": rng.normal(size=40), "f2": rng.normal(size=40)})
    return rows.assign(wear=1 + rows["f1"] * 0.2 + rng.normal(size=40) * 0.1)


def test_python_takes_estimators_and_a_data_frame_and_lists_what_cannot_apply():
    rows = frame()
    methods = [Ridge(2.0), LogisticRegression(), "knn:inputs=sensors+clock"]
    results = benchmark.run(datasets=[rows], methods=methods, splits=["tool", "forward"], tasks="wear,fault", jobs=1)
    pipeline = make_pipeline(StandardScaler(), Ridge(2.0))
    expected = cross_val_predict(pipeline, rows[["f1", "f2"]], rows["wear"], groups=rows["tool"], cv=LeaveOneGroupOut())
    np.testing.assert_allclose(results.predictions.query("method == 'Ridge'")["y_pred"], expected, atol=1e-7)
    table = results.leaderboard
    assert len(table) == 2 * 2 * 4
    assert list(table.query("status == 'ok'")["method"]) == ["Ridge", "dummy"]
    assert table.query("status == 'skipped'")["reason"].str.len().min() > 10


def test_a_cards_path_may_hold_commas_and_colons_and_a_column_any_letter_case(tmp_path, capsys):
    (folder := tmp_path / "May 2, at 10:30").mkdir()
    frame().assign(Shift=[1, 2] * 20).to_csv(folder / "cuts.csv", index=False)
    (folder / "k.yaml").write_text("table: cuts.csv\ncolumns: {tool: tool, wear: wear, features: [f1]}\nunit: mm\n")
    assert main(["run", "--datasets", f"{folder}/k.yaml:states=1", "--splits", "loco:by=shift", "--dry-run"]) == 0
    assert "k:states=1, wear, loco:by=shift (2 folds, leaky)" in capsys.readouterr().out


def test_a_study_in_which_nothing_can_run_says_why():
    with pytest.raises(benchmark.BenchError, match=r"Nothing can run.*no fault labels"):
        benchmark.run(datasets=frame(), tasks="fault")


def test_show_knows_a_shipped_study(capsys):
    assert main(["show", "leaderboard"]) == 0
    assert "bench run leaderboard" in capsys.readouterr().out


def test_the_commands_that_messages_give_work_for_a_path_with_spaces(tmp_path, capsys):
    def suggested(*command):
        main(command)
        return shlex.split("".join(capsys.readouterr()).rpartition(": ")[2])

    (tmp_path / "my mill").mkdir()
    (tmp_path / "my mill/wear log.csv").write_text("tool,cut,VB\nA,1,0.1\nA,2,0.2\nB,1,0.1\nB,2,0.3\n")
    _, *init = suggested("run", "--datasets", "my mill/wear log.csv")
    _, *check = suggested(*init, "--unit", "mm")
    assert main([*check, "--jobs=1"]) == 0
    assert suggested("check", "my mill") == ["my mill/card.yaml"]
