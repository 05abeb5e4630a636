"""How often a study reads its recordings."""

from dataclasses import replace
from unittest import mock

import numpy as np
import pytest

from benchmark import BenchError
from benchmark.engine.caching import reading
from benchmark.engine.planning.plan import make_plan
from benchmark.engine.running.calls import attempt
from benchmark.study import Study
from tests.harness import InProcess, demo


class Attempting(InProcess):
    """As a worker does, it answers an error with a failure."""

    def run(self, calls):
        return ((tag, attempt(call.function)) for tag, call in calls)


def surveys(dataset, method, cache):
    study = Study.resolve(datasets=[dataset], methods=[method], budget="quick", cache_dir=cache)
    return make_plan(study, Attempting()).stores[0].surveys


def test_a_built_in_methods_own_view_needs_no_second_pass(tmp_path):
    with mock.patch.object(reading, "survey_recording", wraps=reading.survey_recording) as read:
        found = surveys(demo(), "cwt-cnn", tmp_path / "own")
        assert surveys(demo(), "cwt-cnn", tmp_path / "own") == found
    assert read.call_count == len(demo().table)
    assert found == surveys(demo(), "linear", tmp_path / "shared")


def test_a_bad_recording_is_the_data_sets_error_and_not_that_views(tmp_path):
    signals = demo().signals
    spoilt = replace(demo(), signals=replace(signals, sources=[np.empty((3, 0)), *signals.sources[1:]]))
    with pytest.raises(BenchError, match=r"^demo: .*expected channels × samples"):
        surveys(spoilt, "cwt-cnn", tmp_path)
