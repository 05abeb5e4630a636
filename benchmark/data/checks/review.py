"""Runs every check on a data set."""

from ..dataset import Dataset
from ..survey import Survey
from .finding import Finding
from .findings import findings as sentences


def findings(dataset: Dataset, surveys: list[Survey] | None) -> list[Finding]:
    """What is odd in the data itself, the gravest first. What was odd about reading it is in `dataset.notes`."""
    return [
        Finding(text, "warning", inputs=("sensors", "settings")) if text.startswith("May give") else Finding(text)
        for text in sentences(dataset, surveys)
    ]
