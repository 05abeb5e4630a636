"""The built-in feature sets. Their columns stand in this order."""

from . import papers  # noqa: F401, I001
from . import orders, rocket  # noqa: F401
