"""The task `fault`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ..errors import NotApplicable
from .kind import Labels, register_task

if TYPE_CHECKING:
    from ..data.dataset import Dataset


@register_task("fault", output="classes")
def fault(dataset: Dataset) -> Labels:
    """Which of the data set's faults a recording shows."""
    labels = dataset.table["label"]
    if (labels == "").all():
        raise NotApplicable("The data set has no fault labels.")
    index = {name: number for number, name in enumerate(dataset.classes)}
    return Labels(np.array([index.get(label, np.nan) for label in labels], dtype=float), dataset.classes)
