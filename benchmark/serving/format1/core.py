"""The harness's own classes in format 1."""

from __future__ import annotations

from ...learning.views import Windowing
from .migration import Old, migrates


@migrates("benchmark.learning.views:Cut")
def _windowing(old: Old) -> Windowing:
    return Windowing(**old.migrated())
