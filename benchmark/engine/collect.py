"""OLD."""

from dataclasses import asdict
from typing import Any

from ..data.checks.review import findings
from .collecting import run_record
from .collecting.collect import collect as collect
from .collecting.run_record import versions as versions


def dataset_record(store: Any) -> dict[str, Any]:
    return asdict(run_record.dataset_record(store, findings(store.dataset, store.surveys)))
