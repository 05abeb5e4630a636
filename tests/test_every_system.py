"""What a user does, through the command line and on a console that is not UTF-8. `make test-windows` runs these too."""

import os
import subprocess
import sys
import tempfile

import pandas as pd
import pytest

from tests.engine.small_study import CARD, TOOLS, SmallStudy, descendants, living, wait_for

PLAIN_CONSOLE = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0", "PYTHONIOENCODING": "ascii"}
METHODS = """
    method("line", lambda: print("\\N{MICRO SIGN}m"))
    method("hangs", lambda: (start_a_child(), hang_holding_the_gil()))
    method("crashes", lambda: (start_a_child(), os.abort()))
    method("hogs", lambda: (np.ones(60_000_000), time.sleep(60)))

    def stuck_in_the_third_fit():
        note("fits", "fit")
        if (NOTES / "fits").read_text().count("fit") == 3:
            start_a_child()
            hang_holding_the_gil()

    method("sticks", stuck_in_the_third_fit)
"""


def bench(*words, status=0):
    command = [sys.executable, "-m", "benchmark", *map(str, words)]
    with tempfile.TemporaryFile() as printed:  # under Wine, a pipe is held open by the desktop that it starts
        done = subprocess.run(command, stdout=printed, stderr=printed, env=os.environ | PLAIN_CONSOLE)
        printed.seek(0)
        said = printed.read().decode("ascii")
    assert (done.returncode, "Traceback" in said) == (status, False), said
    return said


@pytest.fixture
def study(tmp_path):
    study = SmallStudy(tmp_path / "a folder", METHODS)
    study.card.write_text(CARD + "unit: µm\n", "utf-8")
    return study


def test_a_card_is_checked_run_and_reported(study):
    assert "um" in bench("check", study.card, "--out", study.folder / "data.html").split()
    assert "RMSE (um)" in bench(*study.words("--methods=line", "--jobs=1"))
    bench("report", study.out)
    assert "µm" in (study.out / "leaderboard.html").read_text("utf-8")


def test_a_hang_a_crash_and_a_hog_fail_alone_and_leave_nothing_running(study):
    limits = ("--jobs=1", "--timeout=5", "--memory=0.3", "--splits=tool:test=T0")
    bench(*study.words("--methods=hangs,crashes,hogs,line", *limits), status=1)
    rows = pd.read_csv(study.out / "leaderboard.csv").set_index("method")
    assert rows.status["line"] == "ok"
    assert "Timed out" in rows.reason["hangs"]
    assert "The worker" in rows.reason["crashes"]
    assert "0.3 GB" in rows.reason["hogs"]
    wait_for(lambda: not living(study.notes("pids")), seconds=20)


def test_a_killed_run_ends_its_workers_and_resumes(study):
    with study.start("--methods=sticks", "--jobs=1") as run:
        wait_for(lambda: len(study.notes("pids")) == 2)
        started = descendants(run)
        run.kill()
    wait_for(lambda: not living(started), seconds=20)
    bench(*study.words("--methods=sticks", "--jobs=1"))
    assert study.counts() == {"computed": 2 * TOOLS - 2, "cached": 2, "failed": 0}


def test_a_model_is_fitted_and_predicts_with_a_state(tmp_path):
    model, out = tmp_path / "mill.model", tmp_path / "predictions.csv"
    bench("fit", "--dataset=demo:tools=3", "--method=linear", "--trials=0", "--jobs=1", "--out", model)
    for _ in range(2):  # the second replaces the files of the first
        bench("predict", model, "demo:tools=3", "--out", out, "--state", tmp_path / "tools.state")
    assert pd.read_csv(out)["y_pred"].notna().all()


@pytest.mark.slow
def test_the_demo_runs_a_method_of_each_library(tmp_path):
    study = ("--methods=forest,xgboost,lightgbm,lstm,kd", "--splits=tool:test=T1", "--trials=0", "--budget=quick")
    bench("run", *study, "--out", tmp_path)
    assert set(pd.read_csv(tmp_path / "leaderboard.csv").status) == {"ok"}
