"""The baselines, the classical methods and `auto` in format 1."""

from __future__ import annotations

from typing import Any

import numpy as np

from .migration import Old, build, migrates, same_as

same_as("benchmark_methods.baselines:Average", "average")
same_as("benchmark_methods.gaussian:IndicatorProcess", "gp-classifier")
same_as("benchmark_methods.gaussian:ThroughWear", "format1-states")
same_as("benchmark_methods.auto.faults:BesideLinear", "format1-auto-faults")
same_as("benchmark_methods.auto.variables:Variables", "format1-auto-variables")
same_as("benchmark_methods.auto.processes:Design", "gp-design")
same_as("benchmark_methods.auto.processes:Process", "gp-small")


@migrates("benchmark_methods.gaussian:Process")
def _process(old: Old) -> Any:
    """Its kernel was scikit-learn's: a constant times a Matérn kernel, plus a constant times a dot product."""
    local, trend = (old.raw["kernel"].raw[term].raw for term in ("k1", "k2"))
    matern = local["k2"].raw
    kernel = build(
        "gp-kernel",
        smoothness=matern["nu"],
        lengths=np.atleast_1d(matern["length_scale"]),
        local=float(local["k1"].raw["constant_value"]),
        trend=float(trend["k1"].raw["constant_value"]),
    )
    arrays = {name: old[name] for name in ("inducing", "whitening", "factor", "weights")}
    return build("format1-gp", kernel=kernel, noise=float(old["noise"]), **arrays)


@migrates("benchmark_methods.auto.learner:Auto")
def _auto(old: Old) -> Any:
    """For faults its intervals meant nothing, and may be absent."""
    intervals = old.raw["intervals"].migrated() if "intervals" in old.raw else {}
    return build("format1-auto", **old.migrated(without=("intervals",)), **intervals)


@migrates("benchmark_methods.auto.forest:Forest")
def _forest(old: Old) -> Any:
    return old["trees"]


@migrates("benchmark_methods.neighbours:NeighboursRegressor")
def _neighbours_regressor(old: Old) -> Any:
    return _neighbours("knn-regressor", old, old["_y"])


@migrates("benchmark_methods.neighbours:NeighboursClassifier")
def _neighbours_classifier(old: Old) -> Any:
    return _neighbours("knn-classifier", old, old["classes_"][old["_y"]])


def _neighbours(part: str, old: Old, y: Any) -> Any:
    """The names are those in the file, which no release of scikit-learn can change."""
    return build(part, k=old["n_neighbors"], weights=old["weights"], x=old["_fit_X"], y=y)
