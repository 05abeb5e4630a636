"""The harness's own classes in format 1. Every value that they have gained since defaults to what they did then."""

from __future__ import annotations

from typing import Any

from .migration import Old, build, migrates, same_as

same_as("benchmark.learning.model:Model", "model")
same_as("benchmark.learning.model:OnlyLabel", "only-label")
same_as("benchmark.learning.task:Task", "task")
same_as("benchmark.learning.adapter:EstimatorLearner", "estimator-learner")
same_as("benchmark.learning.tabular:Tabular", "tabular")
same_as("benchmark.learning.tabular:Scaler", "scaler")
same_as("benchmark.learning.tabular:TargetScale", "target-scale")
same_as("benchmark.learning.views:Cut", "windowing")

VIEWS = {
    "benchmark.learning.views:Features": "features",
    "benchmark.learning.views:Sequences": "sequences",
    "benchmark.learning.views:Windows": "windows",
    "benchmark.learning.views:Scalograms": "scalograms",
    "benchmark.learning.views:Joined": "joined",
}


@migrates(*VIEWS)
def _view(old: Old) -> Any:
    """It keeps the windows and the pooling that the model was trained with."""
    return build(VIEWS[old.kind], **old.migrated(), events=False)
