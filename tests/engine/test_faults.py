import os
import platform
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from benchmark import Dataset, Signals
from benchmark.cache import Cache
from benchmark.cli.main import main
from benchmark.engine.caching.fingerprints import Fingerprints
from benchmark.engine.execute import method_call
from benchmark.engine.planning.choices import MethodChoice
from benchmark.engine.running.calls import Call, attempt
from benchmark.engine.running.gpus import gpu_models
from benchmark.engine.running.workers import LocalExecutor
from benchmark.plugins import load_installed
from benchmark.study import Study
from tests.engine.small_study import TOOLS, SmallStudy, living, rows, table

FAULTS = {
    "raises": ("lambda: (print('my last words'), 1 / 0)", "ZeroDivisionError"),
    "garbles": ("lambda: sys.exit(os.fsdecode(bytes([255])))", "udcff"),
    "aborts": ("os.abort", "SIGABRT"),
    "segfaults": ("lambda: ctypes.string_at(0)", "SIGSEGV"),
    "exits": ("lambda: sys.exit(0)", "SystemExit"),
    "vanishes": ("lambda: os._exit(0)", "exited with status 0"),
    "asks": ("input", "EOFError"),
    "hangs": ("hang_holding_the_gil", "Timed out after 2 s"),
    "hogs": ("lambda: (np.ones(40_000_000), time.sleep(60))", "more than 0.15 GB"),
    "spikes": ("lambda: np.ones(21_000_000).size", "more than 0.15 GB"),
}
WRONG = {"undefined": ("lambda y: y * np.nan", "NaN"), "short": ("lambda y: y[1:]", "shape")}


@pytest.fixture(scope="module")
def broken(tmp_path_factory):
    """One run of every kind of broken method, with a sound one after them."""
    lines = [f"method('{name}', lambda: (start_a_child(), ({code})()))" for name, (code, _) in FAULTS.items()]
    lines += [f"method('{name}', after={code})" for name, (code, _) in WRONG.items()]
    study = SmallStudy(tmp_path_factory.mktemp("faults"), "\n".join([*lines, "method('line')"]))
    study.status = main(study.words("--methods", *FAULTS, *WRONG, "line", "--jobs=1", "--timeout=2", "--memory=0.15"))
    study.table = pd.read_csv(study.out / "leaderboard.csv").set_index("method")
    return study


@pytest.mark.parametrize("name", FAULTS | WRONG)
def test_a_broken_method_is_unranked_with_its_reason_and_its_log(broken, name):
    row, expected = broken.table.loc[name], (FAULTS | WRONG)[name][1]
    assert row.status == "failed"
    assert row[["rank", "rmse"]].isna().all()
    reason, log = row.reason.split(" Log: ")
    assert expected in reason
    assert expected in Path(log).read_text()


def test_the_log_has_what_was_printed_and_the_line_at_fault(broken):
    raised, crashed = (Path(broken.table.reason[n].split(" Log: ")[1]).read_text() for n in ("raises", "segfaults"))
    assert "my last words" in raised
    assert str(broken.plugin) in raised
    assert str(broken.plugin) in crashed


def test_the_others_are_whole_and_the_status_is_1(broken, tmp_path):
    alone = rows(SmallStudy(tmp_path).run())
    assert broken.status == 1
    assert broken.table.rmse[["line", "dummy"]].to_dict() == pytest.approx(alone.rmse.to_dict(), rel=1e-5)
    assert broken.counts() == {"computed": 2 * TOOLS, "cached": 0, "failed": len(FAULTS | WRONG)}


def test_no_process_of_a_broken_method_lives_on(broken):
    assert len(broken.notes("pids")) == 2 * len(FAULTS)
    assert not living(broken.notes("pids"))


def test_a_method_that_fails_in_one_fold_has_no_score_and_only_that_fold_is_retried(tmp_path):
    third_fails = "lambda: (note('fits', 1), 1 / ((NOTES / 'fits').read_text().count('1') - 3))"
    study = SmallStudy(tmp_path, f"method('line', {third_fails})")
    first = study.run()
    assert rows(first).status["line"] == "failed"
    assert set(first.predictions.method) == {"dummy"}
    assert vars(study.run().record.jobs) == {"computed": 1, "cached": 2 * TOOLS - 1, "failed": 0}


def test_bad_trials_do_not_fail_a_search_but_the_time_limit_covers_them(tmp_path):
    plugin = """
        KINDS = {"good": None, "raises": lambda: 1 / 0, "exits": sys.exit, "slow": lambda: time.sleep(0.4)}

        def line(task, kind="good"):
            return Line(KINDS.get(kind), (lambda y: y * np.nan) if kind == "nan" else None)

        register_method("line", search={"kind": ["raises", "exits", "nan", "good"]})(line)
        register_method("hopeless", search={"kind": ["raises"]})(line)
        register_method("slow", search=lambda trial: {"kind": "slow", "x": trial.number})(lambda task, x=0, **o: line(task, **o))
    """  # noqa: E501
    results = SmallStudy(tmp_path, plugin).run("line,hopeless,slow", trials=4, timeout=2, splits="tool:test=T0")
    assert results.record.entries[0].hyperparameters[0].params == {"kind": "good"}
    assert "ZeroDivisionError" in rows(results).reason["hopeless"]
    assert "Timed out" in rows(results).reason["slow"]


def test_a_fold_with_one_label_predicts_it_and_never_calls_fit(tmp_path):
    study = SmallStudy(tmp_path, "method('line', lambda: 1 / 0)")
    one_label = table().assign(wear=lambda frame: frame.wear.where(frame.tool == "T0", 0.25))
    predicted = study.run(datasets=[one_label], splits="tool:test=T0").predictions.query("method == 'line'")
    assert predicted.y_pred.tolist() == [0.25] * 6


def test_imports_are_off_the_clock(tmp_path):
    (tmp_path / "heavy.py").write_text("import time\ntime.sleep(1.5)")
    study = SmallStudy(tmp_path, "def load():\n    import heavy\nmethod('line', load)")
    assert rows(study.run(timeout=1)).status["line"] == "ok"


def test_a_view_that_hangs_fails_only_its_own_method(tmp_path):
    plugin = """
        from benchmark import Windows

        class Stuck(Windows):
            def compute(self, signal, cut):
                hang_holding_the_gil()

        method("stuck", view=lambda options, budget: Stuck())
        method("line")
    """
    signals = Signals(("x",), 100.0, [[[(i * j) % 7 for j in range(64)]] for i in range(18)], window=32)
    results = SmallStudy(tmp_path, plugin).run(
        "stuck,line", datasets=Dataset.build(table(), signals=signals), timeout=0.3
    )
    assert "Timed out" in rows(results).reason["stuck"]
    assert rows(results).status["line"] == "ok"


def test_nothing_that_a_method_imports_or_changes_reaches_another(tmp_path):
    plugin = """
        def spoil():
            import sqlite3
            np.linalg.lstsq, Line.fit = None, lambda self, x, y: setattr(self, "weights", np.zeros(2))

        method("spoiler", after=lambda y: (spoil(), y)[1])
        method("line", lambda: note("loaded", [name in sys.modules for name in ("sqlite3", "torch", "sklearn", "pandas")].count(True)))
    """  # noqa: E501
    study = SmallStudy(tmp_path, plugin)
    assert set(rows(study.run("spoiler,line")).status) == {"ok"}
    assert study.notes("loaded") == ["0"] * TOOLS


@pytest.mark.parametrize(("platform", "memory", "families"), [("linux", None, 2), ("linux", 1, 3), ("darwin", None, 3)])
def test_built_in_methods_share_workers_only_where_that_is_safe(tmp_path, monkeypatch, platform, memory, families):
    load_installed()
    recipes = [MethodChoice.of(name) for name in ("xgboost", "lightgbm", "lstm")]
    study, code = Study.resolve(memory=memory), Fingerprints(Cache(tmp_path))
    monkeypatch.setattr(sys, "platform", platform)
    assert len({method_call(list, recipe, study, code).family for recipe in recipes}) == families


def test_a_class_that_training_lacks_shifts_no_probability(tmp_path):
    plugin = """
        class Strict:
            def fit(self, x, y):
                assert sorted(set(y)) == [0, 1]  # as XGBoost insists
            def predict(self, x):
                return np.ones(len(x))
            def predict_proba(self, x):
                return np.tile([0.25, 0.75], (len(x), 1))

        register_method("line")(lambda task: Strict())
    """
    labelled = table().assign(label=["b"] * 6 + ["a", "c"] * 6)
    results = SmallStudy(tmp_path, plugin).run(datasets=[labelled], tasks="fault", splits="tool:test=T0")
    predicted = results.predictions.query("method == 'line'")
    assert predicted.y_pred.tolist() == [2] * 6
    assert ((predicted.p_1 == 0) & (predicted.p_0 > 0) & (predicted.p_0 < predicted.p_2)).all()


def in_workers(function, count=1, **terms):
    executor = LocalExecutor(count)
    try:
        return [outcome for _, outcome in executor.run((n, Call(function, **terms)) for n in range(count))]
    finally:
        executor.close()


def test_one_thread_budget_covers_blas_openmp_and_torch(monkeypatch):
    def threads():
        import threadpoolctl
        import torch

        return {torch.get_num_threads(), *(pool["num_threads"] for pool in threadpoolctl.threadpool_info())}

    monkeypatch.setenv("OMP_NUM_THREADS", "8")
    assert in_workers(threads) == [{1}]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells mapped files from a process's own memory")
def test_a_mapped_view_is_not_counted_as_memory(tmp_path):
    def read():
        import time

        import numpy as np

        view = np.memmap(tmp_path / "view", np.uint8, "r")
        sys.kept = view
        return int(view[::4096].sum()), time.sleep(0.3)

    with (tmp_path / "view").open("wb") as file:
        file.truncate(200_000_000)
    assert in_workers(read, gigabytes=0.1) == [(0, None)]


@pytest.mark.parametrize(("chosen", "expected"), [(None, ["GPU-a", "GPU-a", "GPU-b"]), ("3,5", ["3", "3", "5"])])
def test_workers_take_the_gpus_in_turn(tmp_path, monkeypatch, chosen, expected):
    """With a stand-in for nvidia-smi: no GPU is used."""
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho GPU-a\necho GPU-b\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", chosen or "")
    if not chosen:
        monkeypatch.delenv("CUDA_VISIBLE_DEVICES")
    assert sorted(in_workers(lambda: os.getenv("CUDA_VISIBLE_DEVICES"), 3, gpu=True)) == expected
    assert gpu_models() == "GPU-a, GPU-b"


def test_a_gpu_takes_four_workers_however_many_cores_there_are(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    assert len(set(in_workers(os.getpid, 6, gpu=True))) == 4


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="it is glibc that returns the pages")
def test_a_worker_whose_heap_has_filled_keeps_the_pages_of_its_temporary_arrays():
    def page_faults():
        import resource

        kept = [np.ones(2**17) for _ in range(200)]
        before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
        for _ in range(200):
            kept[0] += np.ones(2**18)[::2]
        return resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before

    assert in_workers(page_faults, 1)[0] < 5000  # each array has 512 pages


def test_a_missing_openmp_on_a_mac_says_how_to_install_it():
    def load():
        raise OSError("dlopen(lib_lightgbm.dylib, 0x0006): Library not loaded: @rpath/libomp.dylib")

    assert "brew install libomp" in attempt(load).reason
