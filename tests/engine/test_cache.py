import errno
import itertools
import os
import time
from pathlib import Path

import numpy as np

from benchmark.cache import Cache
from benchmark.cli.main import main
from benchmark.engine.caching.fingerprints import Fingerprints
from tests.engine.small_study import CARD, TOOLS, SmallStudy, rows, table


def computed(results):
    return results.record.jobs.computed


def test_an_edit_reruns_just_what_it_affects(tmp_path):
    study = SmallStudy(tmp_path, "from parts.shift import SHIFT\nmethod('line', after=lambda y: y + SHIFT)")
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/shift.py").write_text("from .deep import SHIFT")
    (tmp_path / "parts/deep.py").write_text("SHIFT = 0")
    (tmp_path / "parts/unused.py").write_text("")
    first = study.run()

    (tmp_path / "parts/unused.py").write_text("X = 1")
    study.card.write_text(CARD + "# a comment\n")
    assert computed(study.run()) == 0

    (tmp_path / "parts/deep.py").write_text("SHIFT = 5")  # the same size, and maybe the same second
    shifted = study.run()
    assert computed(shifted) == TOOLS
    assert rows(shifted).rmse["line"] > 10 * rows(first).rmse["line"]

    study.write("method('line')")
    assert computed(plain := study.run()) == TOOLS
    assert plain.predictions.equals(first.predictions)

    study.card.write_text(CARD.replace("[a, b]", "[a]"))  # `dummy` sees no feature
    assert computed(study.run()) == TOOLS

    table().replace({"wear": {0.1: 0.15}}).to_csv(tmp_path / "cuts.csv", index=False)
    assert computed(study.run()) == 2 * TOOLS


def test_an_edit_during_a_run_changes_nothing_in_it(tmp_path):
    plugin = """
        def shifted(y):
            import late
            return y + late.SHIFT

        method("editor", lambda: (NOTES / "late.py").write_text("SHIFT = 99"))
        method("line", after=shifted)
    """
    study = SmallStudy(tmp_path, plugin)
    (tmp_path / "late.py").write_text("SHIFT = 0")
    scores = rows(study.run("editor,line")).rmse
    assert scores["line"] == scores["editor"]
    assert rows(study.run()).rmse["line"] > 1


def test_a_method_is_rerun_when_a_method_that_its_option_names_is_edited(tmp_path):
    """As a strategy names a plugin's backbone."""
    plugin = """
        from benchmark import MethodName

        @register_method("line")
        def line(task, inner: MethodName = "dummy"):
            return Line()
    """
    study = SmallStudy(tmp_path, plugin)
    other = tmp_path / "other.py"
    for edit, expected in (("", 2 * TOOLS), ("", 0), ("WIDTH = 2", TOOLS)):
        other.write_text(f"import benchmark\nbenchmark.register_method('part')(lambda task: None)\n{edit}")
        assert computed(study.run("line:inner=part", plugins=[study.plugin, other])) == expected


def test_a_method_is_rerun_when_the_states_of_its_other_data_set_are_edited(tmp_path):
    """As a teacher is trained on them."""
    study, other = SmallStudy(tmp_path), tmp_path / "other.yaml"
    study.write(f"method('line', side_data=lambda options: {str(other)!r})")
    for states, expected in ((0.2, 2 * TOOLS), (0.2, 0), (0.3, TOOLS)):
        other.write_text(f"{CARD}states: [{states}]\n")
        assert computed(study.run()) == expected


def test_a_key_does_not_depend_on_the_order_of_options_or_methods(tmp_path):
    study = SmallStudy(tmp_path, "register_method('line')(lambda task, a=0, b=0: Line())")
    study.run("line:a=1:b=2,dummy")
    assert computed(study.run("dummy,line:b=2:a=1")) == 0


def test_a_signal_file_is_known_by_its_content_and_its_view_by_no_engine_code(tmp_path, monkeypatch):
    study, rng = SmallStudy(tmp_path), np.random.default_rng(0)
    table().assign(file=range(18)).to_csv(tmp_path / "cuts.csv", index=False)
    signals = 'signals:\n  files: "{file}.npy"\n  rate: 100\n  window: 32\n'
    study.card.write_text(CARD.replace("  features: [a, b]\n", signals))
    for number in range(18):
        np.save(tmp_path / f"{number}.npy", rng.normal(size=(64, 2)))
    study.run()
    (tmp_path / "3.npy").touch()
    assert computed(study.run()) == 0
    np.save(tmp_path / "3.npy", rng.normal(size=(64, 2)))
    assert computed(study.run()) == TOOLS

    views, parse = set((study.cache / "views").iterdir()), Fingerprints._parse

    def with_another_tuner(self, name):
        content, imports = parse(self, name)
        return content + "!" * name.endswith((".tuning", ".workers")), imports

    monkeypatch.setattr(Fingerprints, "_parse", with_another_tuner)
    assert computed(study.run()) == 2 * TOOLS
    assert set((study.cache / "views").iterdir()) == views


def test_a_tilde_in_a_folder_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    SmallStudy(tmp_path).run(cache_dir="~/cache", out="~/out")
    assert {path.name for path in (tmp_path / "home").iterdir()} >= {"cache", "out"}
    assert not (tmp_path / "~").exists()


def test_damaged_entries_are_recomputed(tmp_path):
    kinds = itertools.cycle([lambda b: b[:-9] + bytes([b[-9] ^ 1]) + b[-8:], lambda b: b[:-9], lambda b: b""])
    study = SmallStudy(tmp_path)
    first = study.run()
    spared = study.stored()[0]
    for path in sorted(study.cache.rglob("*")):
        if path.is_file() and path != spared and path.stat().st_size > 9:
            path.write_bytes(next(kinds)(path.read_bytes()))
    again = study.run()
    assert vars(again.record.jobs) == {"computed": 2 * TOOLS - 1, "cached": 1, "failed": 0}
    assert again.predictions.equals(first.predictions)


def test_an_entry_under_another_key_reads_as_absent(tmp_path):
    cache = Cache(tmp_path)
    cache.write("jobs", "a", [1])
    cache.path("jobs", "a").rename(cache.path("jobs", "b"))
    assert cache.read("jobs", "b") is None


def test_pruning_goes_by_last_use_and_spares_what_is_not_the_caches(tmp_path, capsys):
    study, where = SmallStudy(tmp_path), f"--cache-dir={tmp_path / 'cache'}"
    study.run(seeds=2)
    theirs = [study.cache / name for name in ("notes.txt", "jobs/mine.txt", "data/nasa/mill.mat", "partial/mine")]
    for path in theirs:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(bytes(2000))
    for path in study.cache.rglob("*"):
        os.utime(path, (time.time() - 40 * 86400,) * 2)
    study.run()

    assert main(["cache", where]) == 0
    shown = {line.split()[0]: line.split()[1:4] for line in capsys.readouterr().out.splitlines()}
    assert (shown["jobs"][0], shown["data"]) == (str(4 * TOOLS), ["1", "2.0", "kB"])

    assert main(["cache", "--prune", where]) == 0
    assert len(list((study.cache / "arrays").iterdir())) == 1
    assert vars(study.run(seeds=2).record.jobs) == {"computed": 2 * TOOLS, "cached": 2 * TOOLS, "failed": 0}

    assert main(["cache", "--prune", "-1", where]) == 2
    assert main(["cache", "--prune", "0", where]) == 0
    assert {path for path in study.cache.rglob("*") if path.is_file()} == set(theirs)


def test_a_read_only_cache_serves_what_it_has(tmp_path, monkeypatch):
    """Root may write anywhere, so a refusal stands in for the permissions."""
    study = SmallStudy(tmp_path)
    first = study.run()
    frozen = study.cache.rename(tmp_path / "frozen")
    before, touch = sorted(frozen.rglob("*")), Path.touch

    def refusing(path):
        if path.is_relative_to(frozen):
            raise PermissionError(errno.EACCES, "Permission denied")
        touch(path)

    monkeypatch.setattr(Path, "touch", refusing)
    again = study.run(cache_dir=frozen, seeds=2)
    assert vars(again.record.jobs) == {"computed": 2 * TOOLS, "cached": 2 * TOOLS, "failed": 0}
    assert again.predictions.query("seed == 0").y_pred.tolist() == first.predictions.y_pred.tolist()
    assert sorted(frozen.rglob("*")) == before


def test_a_result_on_the_cpu_is_known_as_one_whatever_asked_for_it(tmp_path):
    study = SmallStudy(tmp_path, "method('line', network=True)")
    study.run(device="cpu")
    assert computed(study.run(device="auto")) == 0
    assert computed(study.run(device="cuda")) == TOOLS


def test_shared_work_is_done_once_for_each_code(tmp_path):
    cache = Cache(tmp_path)
    assert cache.store("code").remember("teacher", lambda: b"first") == b"first"
    assert cache.store("code").remember("teacher", lambda: b"second") == b"first"
    assert cache.store("edited").remember("teacher", lambda: b"third") == b"third"
