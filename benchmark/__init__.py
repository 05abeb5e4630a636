"""Leak-free benchmarks for tool-wear and machine-fault monitoring.

The public names are listed in `__init__.pyi`. Each is imported on first use, so that listing plugins stays fast.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
