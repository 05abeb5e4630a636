"""Plugins' metrics. Their values are stored with a run's entries, so a later report doesn't need the plugin."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .. import registry
from .standings import defined_mean, is_built_in, run_values
from .table import Record, Table


def measured_entries(tables: Iterable[Table]) -> list[Record]:
    """Every entry, with `metrics` and `metric_errors` completed from the plugins that are registered now."""
    return [_measured(table, method) for table in tables for method in table.entries]


def _measured(table: Table, method: str) -> Record:
    entry = table.entries[method]
    values: dict[str, Any] = dict(entry.get("metrics", {}))
    errors: dict[str, str] = dict(entry.get("metric_errors", {}))
    for name, metric in registry.metrics.entries.items():
        if method not in table.scored or is_built_in(metric) or table.task not in metric.tasks or name in values:
            continue
        try:
            mean = defined_mean(run_values(metric, table.scored[method], table.classes))
        except (Exception, SystemExit) as error:  # a plugin's fault must not cost the run its results
            mean, errors[name] = np.nan, f"{type(error).__name__}: {error}"
        values[name] = None if np.isnan(mean) else mean
    return {**entry, "metrics": values, "metric_errors": errors}
