"""Registers the built-in tasks. A data set's default task is the first of them that it has."""

from . import wear  # noqa: F401, I001
from . import fault  # noqa: F401
from . import life  # noqa: F401
