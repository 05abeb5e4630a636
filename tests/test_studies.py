from pathlib import Path

import hypothesis.strategies
import pytest

import benchmark
import benchmark_studies
from benchmark import BenchError
from benchmark.api import dry_run
from benchmark.engine.planning.choices import MethodChoice
from benchmark.engine.planning.folds import SplitChoice
from benchmark.options import quote
from benchmark.plugins import load_installed
from benchmark.study import Study

SHIPPED = sorted(path.stem for path in Path(benchmark_studies.__file__).parent.glob("*.yaml"))


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_study_names_real_methods_and_splits(name):
    load_installed()
    for part in Study.resolve(name).all_parts:
        assert set(part.published) <= {MethodChoice.of(method).name for method in part.methods}
        assert all(map(SplitChoice.of, part.splits))


@pytest.mark.slow
@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_study_runs_at_the_quick_budget(name, data_dir):
    results = benchmark.run(name, budget="quick", trials=0, data_dir=data_dir)
    assert results.record.jobs.failed == 0
    assert (results.leaderboard["status"] == "ok").mean() > 0.8


def test_a_grid_is_every_combination():
    assert Study.resolve(methods="knn:k=1|5:weights=uniform|distance, svm").methods == (
        *(f"knn:k={k}:weights={weights}" for k in (1, 5) for weights in ("uniform", "distance")),
        "svm",
    )
    assert len(Study.resolve("kd").parts[-1].methods) == 72


@hypothesis.given(hypothesis.strategies.text())
@hypothesis.example('feed=0,2 material=Ti: grade 5|6+7 size=1/2":x="')
@hypothesis.example("none")
def test_a_quoted_value_arrives_as_it_is(name):
    load_installed()
    first, second = Study.resolve(splits=f"cross-condition:target={quote(name)}:labels=0|1", jobs=1).splits
    assert [SplitChoice.of(each).options for each in (first, second)] == [{"target": name, "labels": n} for n in (0, 1)]
    assert SplitChoice.of(f"tool:test={quote(name)}").options == {"test": (name,)}


def study(tmp_path, text, **given):
    (tmp_path / "study.yaml").write_text(text)
    return Study.resolve(tmp_path / "study.yaml", jobs=1, **given)


PARTS = """
splits: case
parts:
  - {methods: [knn, linear]}
  - {methods: knn, seeds: 2, splits: [case, forward]}
  - {methods: svm, only-at: paper}
"""


def test_parts_share_tables_and_the_command_line_overrides_them(tmp_path):
    contenders = dry_run(study(tmp_path, PARTS)).contenders
    jobs = {
        (each.split.name, each.method.name): len(each.fits) for each in contenders if not each.method.entry.baseline
    }
    assert jobs == {("case", "knn"): 10, ("case", "linear"): 5, ("forward", "knn"): 2}
    assert {part.splits for part in study(tmp_path, PARTS, splits=["tool"]).parts} == {("tool",)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("method: knn", 'Did you mean "methods"'),
        ("parts: [{split: tool}]", 'Part 1 has no setting "split"'),
        ("methods:\n  - forest: depth=3", "no space after a colon"),
        ("seeds: many", 'does not suit "seeds"'),
        ("table: cuts.csv", "is a card"),
        ("methods: &m [knn]\nparts: [{methods: *m}]", r"aliases are not read. Write out what \*m"),
        ("- knn", "lists datasets"),
        ("parts: [{methods: knn, trials: 1}, {methods: knn, trials: 2}]", "differently"),
    ],
)
def test_a_faulty_study_file_says_what_is_wrong(tmp_path, text, message):
    with pytest.raises(BenchError, match=message):
        dry_run(study(tmp_path, text))


def test_a_named_variant_says_what_it_stands_for():
    load_installed()
    assert MethodChoice.of(("one neighbour", "knn:k=1")).summary.endswith(" Run as knn:k=1.")
    assert "Run as" not in MethodChoice.of("knn:k=1").summary


TABLES = """
tables:
  - {datasets: [{name: six, dataset: "demo:tools=6"}], tasks: [wear, state]}
  - {datasets: demo, tasks: fault, splits: "tool:folds=3"}
parts:
  - {methods: knn}
  - {methods: [knn, linear], seeds: 2, tier: 2}
"""


def test_each_part_runs_on_every_table_and_a_later_tier_adds_to_the_same_fits(tmp_path):
    def fits(**given):
        contenders = [each for each in dry_run(study(tmp_path, TABLES, **given)).contenders if each.trials]
        return {tuple(each.names.values()): {fit.key for fit in each.fits} for each in contenders}

    first, every = fits(tiers=1), fits()
    assert {row: len(keys) for row, keys in first.items()} == {
        ("six", "wear", "tool", "knn"): 6,
        ("six", "state", "tool", "knn"): 6,
        ("demo", "fault", "tool:folds=3", "knn"): 3,
    }
    assert len(every) == 6
    assert all(keys < every[row] for row, keys in first.items())


def test_the_command_line_picks_among_a_files_tables(tmp_path):
    def tables(**given):
        return [(part.datasets, part.tasks) for part in study(tmp_path, TABLES, **given).parts if part.tier == 1]

    assert tables(datasets="six", tasks="state") == [((("six", "demo:tools=6"),), ("state",))]
    assert tables(datasets="demo,nasa") == [(("demo",), ("fault",)), (("nasa",), ())]
    with pytest.raises(BenchError, match="no table with these"):
        tables(tasks="rul")
