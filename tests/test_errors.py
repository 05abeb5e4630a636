import re
import shlex
from importlib.metadata import requires

import pytest
from packaging.requirements import Requirement

from benchmark import BenchError, import_extra


def command(extra):
    with pytest.raises(BenchError) as caught:
        import_extra("absent.part", extra)
    return shlex.split(re.search("`(.*)`", str(caught.value))[1])


@pytest.mark.parametrize("extra", ["formats", "images", "cluster"])
def test_a_missing_extra_gets_a_command_that_needs_no_clone(extra):
    optional = [each for each in map(Requirement, requires("wearbench")) if "extra" in str(each.marker)]
    wanted = [str(each).partition(";")[0] for each in optional if each.marker.evaluate({"extra": extra})]
    assert wanted
    assert command(extra) == ["pip", "install", *wanted]


def test_a_plugins_own_extra_names_the_missing_package():
    assert command("theirs") == ["pip", "install", "absent"]
