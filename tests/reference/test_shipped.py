"""The reference that ships, against the study that it was made from."""

from pathlib import Path

import pytest

import benchmark
import benchmark_studies
from benchmark.cli.main import main
from benchmark.results.reference import FILE, Reference
from benchmark.study import Study


def test_it_is_small_and_has_every_table_of_the_study_with_a_baseline():
    assert Path(benchmark_studies.__file__).with_name(FILE).stat().st_size < 2e6
    reference = Reference.find("reference")
    planned = {
        (given[1] if isinstance(given, tuple) else given, task, split)
        for part in Study.resolve("leaderboard").parts
        for given in part.datasets
        for task in part.tasks
        for split in part.splits
    }
    assert {(reference.loaded_by(each.dataset), each.task, each.split) for each in reference.record.tables} == planned
    assert all(standings.table.baseline for standings in reference.results.standings)


def test_it_shows_which_data_cannot_be_downloaded(capsys):
    assert main(["reference"]) == 0
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    by_hand = {words[0] for words in lines if words[-2:] == ["by", "hand"]}
    assert by_hand == {"bosch", "umich", "ottawa-features", "paderborn-features"}


def test_the_public_data_has_its_folds_labels_and_signals(data_dir):
    results = benchmark.run(methods="linear", datasets="nasa", against="reference", trials=0, data_dir=data_dir)
    assert [table.unlike_reference for table in results.record.tables] == [(), (), ()]
    assert set(results.overall["task"]) == {"wear", "state", "rul"}


@pytest.mark.slow
def test_a_sample_of_its_rows_has_not_moved(data_dir):
    assert main(["reference", "check", "--data-dir", str(data_dir)]) == 0
