"""Prints the lowest version that pyproject.toml allows of each package, as constraints for pip."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text("utf-8"))["project"]
requirements = [
    *project["dependencies"],
    *(each for extra in project["optional-dependencies"].values() for each in extra),
]
bounds = filter(None, (re.match(r"([\w-]+)(?:\[\w+\])?>=([\d.]+)", each) for each in requirements))
print("\n".join(sorted({f"{bound[1]}=={bound[2]}" for bound in bounds})))
