"""The built-in methods. Importing this package registers them."""

from . import baselines, boosting, deep_ensemble, distillation, kernels, linear, lstm, transfer, trees  # noqa: F401
