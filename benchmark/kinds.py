"""Annotations for options. They refuse a value out of range before any training, and say what a text refers to."""

from enum import Enum
from typing import Annotated

from annotated_types import Ge, Gt, Le


class Refers(Enum):
    """What the text of an option stands for. The value is its description in `bench show`."""

    METHOD = "a method"
    DATASET = "a data set or a card"
    FILE = "a path"


Count = Annotated[int, Ge(1)]
Positive = Annotated[float, Gt(0)]
NonNegative = Annotated[float, Ge(0)]
Share = Annotated[float, Gt(0), Le(1)]

# The named method's code joins the cache key, and travels to the workers.
MethodName = Annotated[str, Refers.METHOD]
# In a study file, the path of a card or of a file is relative to that study file.
DatasetName = Annotated[str, Refers.DATASET]
FilePath = Annotated[str, Refers.FILE]
