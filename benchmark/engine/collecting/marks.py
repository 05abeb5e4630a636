"""What stands beside a row's score: a proven leak, and suspected ones."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...data.checks.finding import Finding
from ..outcomes import Outcome
from ..planning.contenders import Contender

INTERPOLATED = (
    "The wear looks interpolated between a few real measurements, so an inspection also reveals the later one that it"
    " was made from. The gain from inspections may be too high."
)
FORESIGHT = (
    "Its predictions for a tool change when that tool's later recordings are left out, so it reads the future, such as"
    " the length of the life. Predict each row from earlier rows alone. `bench check` tests a plugin for this."
)
ROUNDING = 1e-3  # of the labels' spread. Batches of another size change a network's predictions by far less


def leak_of(contender: Contender, findings: Sequence[Finding], outcomes: Sequence[Outcome]) -> str:
    """The first proven leak in its folds, in what it sees or in how it predicts; empty where there is none."""
    if contender.contest and contender.contest.leak:
        return contender.contest.leak.text
    foresight = max((outcome.foresight for outcome in outcomes), default=0.0)
    if contender.contest and foresight > ROUNDING * np.nanstd(contender.contest.rows.y):
        return FORESIGHT
    return next((each.text for each in findings if each.level == "leak" and _concerns(each, contender)), "")


def warnings_of(contender: Contender, findings: Sequence[Finding]) -> tuple[str, ...]:
    suspected = [each.text for each in findings if each.level == "warning" and _concerns(each, contender)]
    if contender.split.common.inspect and contender.store.dataset.labels_interpolated:
        suspected.append(INTERPOLATED)
    return tuple(suspected)


def _concerns(finding: Finding, contender: Contender) -> bool:
    if not finding.inputs:
        return True
    dataset, method = contender.store.dataset, contender.method
    seen = set(method.inputs(dataset))
    if "history" in seen:
        seen.add("sensors")
    if finding.channels and not set(finding.channels) & set(method.channels(dataset)):
        seen -= {"sensors", "history"}
    return bool(seen & set(finding.inputs))
