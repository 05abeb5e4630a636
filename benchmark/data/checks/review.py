"""Runs every check on a data set. Each is near linear in the rows, since they all run in every study."""

from typing import get_args

from ...arrays import Array
from ..dataset import Dataset
from ..survey import Survey
from . import channels, duplicates, future, giveaways, labels, specimens, table
from .finding import Finding, Level
from .inputs import numeric_inputs


def findings(dataset: Dataset, surveys: list[Survey] | None, contents: Array | None = None) -> list[Finding]:
    """What is odd in the data itself, the gravest first. What was odd about reading it is in `dataset.notes`.

    contents: what `duplicates` gives, if that is at hand.
    """
    if contents is None:
        contents = duplicates.duplicates(dataset, surveys)
    inputs = numeric_inputs(dataset, surveys)
    leaks = [*giveaways.check(dataset, inputs), *future.check(dataset, inputs)]
    named = {channel for leak in leaks for channel in leak.channels}
    found = [
        *leaks,
        *duplicates.check(dataset, contents),
        *specimens.check(dataset),
        *channels.check(dataset, surveys, named),
        *table.check(dataset),
        *labels.check(dataset),
    ]
    return sorted(found, key=lambda finding: get_args(Level).index(finding.level))
