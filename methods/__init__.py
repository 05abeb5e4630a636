"""The built-in methods. Importing this package registers them."""

from . import baselines, boosting, kernels, linear, trees  # noqa: F401
