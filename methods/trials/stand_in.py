"""What the stand-ins share."""

from __future__ import annotations

from abc import ABC, abstractmethod

from benchmark import Array, Task


class StandIn(ABC):
    """An estimator of numbers or of classes, as its task asks."""

    def __init__(self, task: Task) -> None:
        self.classified = task.is_classification

    @abstractmethod
    def outputs(self, x: Array) -> Array:
        """A number for each row, or each class's probability."""

    def predict(self, x: Array) -> Array:
        outputs = self.outputs(x)
        return outputs.argmax(axis=1) if self.classified else outputs

    def predict_proba(self, x: Array) -> Array:
        return self.outputs(x)
