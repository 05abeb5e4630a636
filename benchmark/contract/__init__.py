"""The contract that a plugin must keep, checked on the simulated data set `demo`. See docs/plugins.md.

def test_my_plugin():
    check_plugin("my_plugin.py").require()
"""

from .checks import REMEDIES, Check, Report
from .plugins import check_method, check_plugin

__all__ = ["REMEDIES", "Check", "Report", "check_method", "check_plugin"]
