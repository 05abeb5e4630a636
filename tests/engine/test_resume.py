import functools
import os
import resource
import signal

import pandas as pd
import pytest

from benchmark import Results
from benchmark.cli.main import main
from tests.engine.small_study import TOOLS, SmallStudy, descendants, living, wait_for

STUCK_IN_THE_THIRD_FIT = """
    def third():
        note("fits", "fit")
        if (NOTES / "fits").read_text().count("fit") == 3:
            start_a_child()
            hang_holding_the_gil()

    method("line", third)
"""
WORDS = ("--methods=line", "--jobs=1")


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    return SmallStudy(tmp_path_factory.mktemp("unbroken")).run().predictions


@pytest.mark.parametrize(
    ("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)], ids=str
)
def test_a_killed_run_leaves_nothing_behind_and_resumes(tmp_path, unbroken, number, status):
    study = SmallStudy(tmp_path, STUCK_IN_THE_THIRD_FIT)
    (tmp_path / "temp").mkdir()
    heed_ctrl_c = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job ignores it
    with study.start(*WORDS, env=os.environ | {"TMPDIR": str(tmp_path / "temp")}, preexec_fn=heed_ctrl_c) as run:
        wait_for(lambda: len(study.notes("pids")) == 2)
        started = descendants(run)
        run.send_signal(number)
        said = run.stderr.read()
    assert run.returncode == status
    assert ("run the same command to resume" in said) == (number != signal.SIGKILL)
    assert "Traceback" not in said
    wait_for(lambda: not living(started), seconds=10)
    assert main(study.words(*WORDS)) == 0
    assert study.counts()["cached"] == 2
    assert len(study.notes("fits")) == TOOLS + 1
    pd.testing.assert_frame_equal(Results.load(study.out).predictions, unbroken, check_exact=True, check_dtype=False)
    assert not [*study.cache.rglob("*.partial"), *(tmp_path / "temp").iterdir()]


def test_a_job_tunes_alike_whichever_worker_runs_it_and_after_whatever(tmp_path):
    plugin = """
        @register_method("line", search=lambda trial: {"shift": trial.suggest_float("shift", -1, 1)})
        def line(task, shift=0):
            return Line(after=lambda y: y + shift)
    """
    study = SmallStudy(tmp_path, plugin)
    whole = study.run(trials=3)
    for path in study.stored()[1:]:
        path.unlink()
    resumed = study.run(trials=3, jobs=2)
    assert resumed.predictions.equals(whole.predictions)
    assert resumed.fits.diagnostics.equals(whole.fits.diagnostics)  # every trial


def test_a_full_disk_is_explained_and_loses_nothing(tmp_path):
    """A limit on the size of files stands in for the disk."""
    study = SmallStudy(tmp_path)
    study.run(out=study.out)
    before = {path: path.read_bytes() for path in [*study.stored(), *study.out.glob("*.*")] if path.is_file()}
    with study.start(
        *WORDS, "--seeds=2", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99))
    ) as run:
        said = run.stderr.read()
    assert run.returncode == 2
    assert said.startswith("No room to write")
    assert said.count("\n") == 1
    assert all(path.read_bytes() == content for path, content in before.items())
    assert not list(study.cache.rglob("*.partial"))
    assert vars(study.run(seeds=2).record.jobs) == {"computed": 2 * TOOLS, "cached": 2 * TOOLS, "failed": 0}


def test_two_runs_share_a_cache_and_nothing_is_pruned_under_them(tmp_path, unbroken, capsys):
    plugin = """
        def meet():
            note("here", os.getpid())
            while not (NOTES / "go").exists():
                time.sleep(0.02)

        method("line", meet)
    """
    study, outs = SmallStudy(tmp_path, plugin), [tmp_path / "first", tmp_path / "second"]
    with study.start(*WORDS, f"--out={outs[0]}") as first, study.start(*WORDS, f"--out={outs[1]}") as second:
        try:
            wait_for(lambda: len(study.notes("here")) == 2)
            assert main(["cache", "--prune", "0", f"--cache-dir={study.cache}"]) == 2
        finally:
            (tmp_path / "go").touch()
    assert "A run is using the cache" in capsys.readouterr().err
    assert first.returncode == second.returncode == 0
    assert [Results.load(out).predictions.y_pred.tolist() for out in outs] == [unbroken.y_pred.tolist()] * 2
    assert study.run().record.jobs.computed == 0
