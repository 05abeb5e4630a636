"""Applies the registered metrics. Plugins' values are stored with a run, so a later report doesn't need the plugin."""

import inspect
from dataclasses import replace

import numpy as np

from .. import registry
from ..arrays import Array
from ..records import EntryRecord
from .table import Scored, Table


def built_in_metrics(table: Table, method: str) -> dict[str, float]:
    if published := table.entries[method].reference:
        return published.metrics
    suited = [metric for metric in registry.metrics.entries.values() if metric.is_built_in and metric.does(table.kind)]
    return {metric.name: _measured(metric, table.scored[method], table.classes) for metric in suited}


def with_plugin_metrics(table: Table, method: str) -> EntryRecord:
    """An entry with `metrics` and `metric_errors` completed from the plugins that are registered now."""
    entry = table.entries[method]
    if method not in table.scored:
        return entry
    values = dict(entry.metrics)
    errors = dict(entry.metric_errors)
    for name, metric in registry.metrics.entries.items():
        if metric.is_built_in or not metric.does(table.kind) or name in values:
            continue
        try:
            value = _measured(metric, table.scored[method], table.classes)
        except (Exception, SystemExit) as error:  # a plugin's fault must not cost the run its results
            value = np.nan
            errors[name] = f"{type(error).__name__}: {error}"
        values[name] = value if np.isfinite(value) else None
    return replace(entry, metrics=values, metric_errors=errors)


def _measured(metric: registry.MetricEntry, scored: Scored, classes: tuple[str, ...]) -> float:
    """The mean over the seeds and repeats in which it is defined. It gets copies, so it cannot spoil the rows."""
    named = inspect.signature(metric.function).parameters
    columns = [name for name in ("probabilities", "y_low", "y_high") if name in named]
    fixed = {"classes": classes} if "classes" in named else {}

    def of_run(rows: Array) -> float:
        extra = {name: getattr(scored, name)[rows] for name in columns}
        return float(metric.function(scored.y_true[rows], scored.y_pred[rows], **extra, **fixed))

    defined = [value for value in map(of_run, scored.runs) if not np.isnan(value)]
    return float(np.mean(defined)) if defined else np.nan
