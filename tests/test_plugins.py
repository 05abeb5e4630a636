import importlib.util
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pandas as pd
import pytest

import benchmark
from benchmark import BenchError, registry
from benchmark.cli.main import main
from benchmark.contract import check_plugin
from benchmark.plugins import using
from tests.engine.small_study import TOOLS, SmallStudy, rows

ROOT = Path(__file__).parents[1]


def python(*words, cwd, path=None):
    environment = os.environ | ({"PYTHONPATH": str(path)} if path else {})
    return subprocess.run([sys.executable, *map(str, words)], cwd=cwd, env=environment, capture_output=True, text=True)


def install_by_hand(folder, name, source):
    """What pip leaves of a package with an entry point."""
    (folder / f"{name}.py").write_text(f"import benchmark\n{source}")
    info = folder / f"{name}-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n")
    (info / "entry_points.txt").write_text(f"[benchmark.plugins]\n{name} = {name}\n")


def test_the_example_package_adds_one_of_each_kind_when_pip_installs_it(tmp_path):
    source = shutil.copytree(ROOT / "examples/package", tmp_path / "source")
    offline = ["--no-deps", "--no-index", "--no-build-isolation"]
    installed = python("-m", "pip", "install", *offline, "--target", "site", source, cwd=tmp_path)
    assert installed.returncode == 0, installed.stderr
    shutil.rmtree(source)
    words = "run --datasets drills demo:tools=4 --methods huber small-cnn --splits halves"
    words += " --trials 0 --budget quick --jobs 1 --out out"
    ran = python("-m", "benchmark", *words.split(), cwd=tmp_path, path=tmp_path / "site")
    assert ran.returncode == 0, ran.stdout + ran.stderr
    table = pd.read_csv(tmp_path / "out/leaderboard.csv").set_index(["dataset", "method"])
    assert table.rmse["drills", "huber"] < table.rmse["drills", "dummy"]
    assert table.status["demo:tools=4", "small-cnn"] == "ok"
    assert table.status["drills", "small-cnn"] == "skipped"
    assert "raw signals" in table.reason["drills", "small-cnn"]
    missed = pd.read_parquet(tmp_path / "out/predictions.parquet").query("dataset == 'drills' and method == 'huber'")
    assert table.worst_miss["drills", "huber"] == pytest.approx((missed.y_true - missed.y_pred).max(), rel=1e-4)
    assert set(missed.fold) == {"odd", "even"}


@pytest.mark.slow
def test_a_plugins_network_works_with_a_built_in_strategy():
    plugin = ROOT / "examples/package/wearbench_example/__init__.py"
    method = "finetune:backbone=small-cnn"
    results = benchmark.run(methods=method, splits="cross-condition:draw=true", plugins=plugin, budget="quick", jobs=1)
    assert rows(results).status[method] == "ok"


@pytest.mark.slow
@pytest.mark.skipif(not importlib.util.find_spec("aeon"), reason="aeon is not installed")
def test_the_minirocket_example_learns():
    plugin = ROOT / "examples/minirocket.py"
    results = benchmark.run(methods="minirocket", tasks="wear,fault", splits="tool:test=T1+T6", plugins=plugin, jobs=1)
    table = results.leaderboard.set_index(["task", "method"])
    assert table.rmse["wear", "minirocket"] < table.rmse["wear", "dummy"] / 2
    assert table.accuracy["fault", "minirocket"] > table.accuracy["fault", "dummy"]


def test_the_minirocket_example_hides_the_built_in_one_for_as_long_as_it_is_loaded(capsys):
    with using([ROOT / "examples/minirocket.py"]):
        assert main(["show", "minirocket"]) == 0
    assert re.search(r"source: .*examples.minirocket\.py.*\nhides: ", capsys.readouterr().out)
    assert registry.methods["minirocket"].is_built_in


def test_broken_installed_plugins_are_reported_and_stop_nothing(tmp_path):
    faults = {"a": "import absent", "b": "raise SystemExit(3)", "c": "raise benchmark.BenchError('no')", "d": ""}
    for name, fault in faults.items():
        install_by_hand(
            tmp_path, f"plugin_{name}", f"benchmark.register_method('from-{name}')(lambda task: 0)\n{fault}"
        )
    listed = python("-m", "benchmark", "list", "methods", cwd=tmp_path, path=tmp_path)
    assert listed.returncode == 0
    assert re.findall(r'"plugin_(.)" .* is broken', listed.stderr) == ["a", "b", "c"]
    assert re.findall(r"from-(.)", listed.stdout) == ["d"]


def test_a_clash_with_a_baseline_names_both_files(tmp_path):
    install_by_hand(tmp_path, "rival", "benchmark.register_method('clock')(lambda task: 0)")
    listed = python("-m", "benchmark", "list", cwd=tmp_path, path=tmp_path)
    assert listed.returncode == 2
    assert "rival.py" in listed.stderr
    assert registry.methods["clock"].source in listed.stderr


@pytest.mark.parametrize(
    ("plugin", "message"),
    [
        ("method('clock')", r"both .*methods.*\.py and .*mine\.py"),
        ("method('line')\nmethod('line')", r"twice in .*mine\.py"),
        ("method('line')\nimport absent", r"mine\.py, line \d+: .*ModuleNotFoundError"),
        ("sys.exit()", "failed to load"),
        ("def (", r"SyntaxError.*line \d+"),
    ],
)
def test_a_bad_plugin_file_is_refused_and_leaves_nothing_registered(tmp_path, plugin, message):
    with pytest.raises(BenchError, match=message):
        SmallStudy(tmp_path, plugin).run()
    assert "line" not in registry.methods.entries
    assert registry.methods["clock"].is_built_in


def test_a_files_plugins_last_for_one_call(tmp_path):
    plugin = """
        import benchmark, beside
        method("line", after=lambda y: y * 0 + beside.VALUE)
        benchmark.register_metric("mine")(lambda y_true, y_pred: beside.VALUE)
    """
    for value in (1, 2):  # the same names, in another folder
        study = SmallStudy(tmp_path / str(value), plugin)
        (study.folder / "beside.py").write_text(f"VALUE = {value}")
        assert rows(study.run()).mine["line"] == value
    assert "mine" not in study.run("dummy", plugins=None).leaderboard
    with pytest.raises(BenchError, match="Unknown method"):
        study.run(plugins=None)


def test_a_methods_own_option_hides_a_common_one_of_that_name(tmp_path):
    plugin = "register_method('line')(lambda task, features=0: Line(after=lambda y: y + features))"
    scores = rows(SmallStudy(tmp_path, plugin).run("line,line:features=9")).rmse
    assert scores["line"] < 0.1 < 1 < scores["line:features=9"]


def test_two_plugin_files_may_have_one_name(tmp_path):
    first, second = SmallStudy(tmp_path / "a"), SmallStudy(tmp_path / "b", "method('far', after=lambda y: y + 9)")
    scores = rows(first.run("line,far", plugins=[first.plugin, second.plugin])).rmse
    assert scores["line"] < 0.1 < 1 < scores["far"]


def test_an_estimator_that_cannot_be_pickled_is_refused(tmp_path):
    from sklearn.dummy import DummyRegressor

    with pytest.raises(BenchError, match="DummyRegressor cannot be sent to a worker"):
        SmallStudy(tmp_path).run([DummyRegressor(constant=threading.Lock())])


NOTEBOOK = """
import os, sys, numpy as np, benchmark

CELL = '''
class Flat:
    def fit(self, x, y):
        import helper
        self.value = helper.VALUE + OFFSET + %d
    def predict(self, x):
        return np.full(len(x), self.value)
'''

def show(cell=0):
    exec(compile(CELL % cell, f"/kernel-{os.getpid()}/cell.py", "exec"), globals())
    results = benchmark.run(datasets="card.yaml", methods=[Flat()], jobs=2, cache_dir="cache")
    print(results.record.jobs.computed, results.predictions.y_pred[0].round(6))

OFFSET = 0
show()
if sys.argv[1:]:
    show(cell=1)
    OFFSET = 2
    show()
    open("helper.py", "w").write("VALUE = 3")
    show()
"""


def test_a_notebooks_estimator_runs_in_parallel_and_is_cached_until_it_changes(tmp_path):
    SmallStudy(tmp_path)
    (tmp_path / "helper.py").write_text("VALUE = 0")
    first, second = (python("-c", NOTEBOOK, *more, cwd=tmp_path) for more in ([], ["edit"]))
    assert first.stderr == second.stderr == ""
    counts, values = zip(*map(str.split, (first.stdout + second.stdout).splitlines()), strict=True)
    assert list(map(int, counts)) == [2 * TOOLS, 0, TOOLS, TOOLS, TOOLS]
    shifts = [float(value) - float(values[0]) for value in values]
    assert [shift / shifts[2] for shift in shifts] == pytest.approx([0, 0, 1, 2, 5], abs=1e-3)


def test_the_snippets_of_the_manual_run(tmp_path, monkeypatch):
    page = (ROOT / "docs/plugins.md").read_text("utf-8")
    files = dict(re.findall(r"```python\n# (\S+)\n(.*?)```", page, re.DOTALL))
    assert len(files) == page.count("```python")
    monkeypatch.chdir(tmp_path)
    for name, source in files.items():
        Path(name).write_text(source)
    for command in re.search(r"```sh\n(.*?)```", page, re.DOTALL)[1].splitlines():
        assert main([*shlex.split(command)[1:], "--jobs=1"]) == 0
    tests = [value for name, value in runpy.run_path("test_drift.py").items() if name.startswith("test_")]
    assert [test() for test in tests] == [None, None]
    assert "median" in python("script.py", cwd=tmp_path).stdout
    assert re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1] in (ROOT / "examples/package/pyproject.toml").read_text()


@pytest.mark.slow
def test_the_example_package_keeps_the_contract():
    check_plugin(ROOT / "examples/package/wearbench_example/__init__.py", jobs=1).require()
