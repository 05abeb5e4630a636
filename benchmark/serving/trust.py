"""What a model's file may name, beside parts. It never holds code, so a name must be found among the trusted."""

from __future__ import annotations

import importlib
import re
import sys
import types
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import BenchError
from ..registry import Entry

# Patterns on "module:name". A class is made without running its constructor.
CLASSES = (
    r"benchmark\.(learning|tasks|serving\.estimators)\.\w+:.+",
    r"benchmark_methods[\w.]*:.+",
    r"sklearn\.(?!utils|externals|datasets|conftest)[\w.]+:\w+|sklearn\.utils\.\w+:Bunch",
    r"xgboost\.sklearn:XGB\w+|xgboost\.core:Booster|lightgbm\.sklearn:LGBM\w+|lightgbm\.basic:Booster",
    r"torch\.nn\.modules\.\w+:\w+|transformers\.(activations|models\.\w+\.(modeling|configuration)_\w+):\w+",
    r"scipy\.sparse\.\w+:\w+_(matrix|array)",
    r"builtins:(bool|int|float|complex|str|list|dict)|numpy:(bool|u?int\d+|float\d+)|numpy\.random[\w.]*:[A-Z]\w+",
)
# A model may hold these, and loading never calls them.
FUNCTIONS = (
    r"torch(\.[\w.]+)?:(relu|gelu|silu|elu|leaky_relu|tanh|sigmoid)",
    r"sklearn\.feature_selection\.\w+:(f_classif|f_regression|mutual_info_\w+)",
    r"numpy:(mean|median|std|sum|min|max|clip|nan_to_num)",
)
# The only things that loading calls.
CONTAINERS = (
    r"builtins:(set|frozenset|slice|range|complex)|collections:(OrderedDict|defaultdict|Counter|deque)",
    r"numpy:dtype|torch:(Size|device)",
)
ANY = CLASSES + FUNCTIONS + CONTAINERS

# These can run code that they are handed, so a plugin's importing them does not make all of them trusted.
LIMITED = {"benchmark", "benchmark_methods", "numpy", "scipy", "pandas", "sklearn", "xgboost", "lightgbm", "torch"}
LIMITED |= {"transformers", "joblib", "cloudpickle", "dill", "skops", "yaml", *sys.stdlib_module_names}


@dataclass(frozen=True)
class Trust:
    """The patterns above, and whole packages that the user has chosen to run."""

    packages: frozenset[str] = frozenset()

    @classmethod
    def of(cls, plugins: Iterable[Entry]) -> Trust:
        """The packages of these plugins, and those that they import."""
        packages: set[str] = set()
        for entry in plugins:
            from ..engine.caching.fingerprints import imported_packages  # only a plugin's model pays for this import

            packages.add(entry.function.__module__.partition(".")[0])
            if Path(entry.source).is_file():
                packages |= imported_packages(Path(entry.source))
        return cls(frozenset(packages - LIMITED))

    def allows(self, name: str, patterns: Iterable[str]) -> bool:
        package = re.split(r"[.:]", name)[0]
        return package in self.packages or any(re.fullmatch(pattern, name) for pattern in patterns)

    def name(self, value: Any, patterns: Iterable[str]) -> str:
        """The name under which a class or a function can be saved."""
        name = name_of(value)
        if "<" in name or not self.allows(name, patterns):
            raise cannot_hold(name)
        return name

    def find(self, name: str, patterns: Iterable[str]) -> Any:
        module, _, path = name.partition(":")
        if self.allows(name, patterns) and "__main__" not in module.split(".")[1:]:
            found: Any = importlib.import_module(module)
            for attribute in path.split("."):
                found = getattr(found, attribute)
            if name_of(found) == name:  # defined there, and not merely imported there
                return found
        raise not_trusted(name)


def name_of(value: Any) -> str:
    built_in = isinstance(value, types.BuiltinFunctionType)
    return f"{value.__module__}:{value.__name__ if built_in else value.__qualname__}"


def cannot_hold(name: str) -> BenchError:
    return BenchError(
        f"The model cannot be saved: it holds {name}. A saved model may hold arrays, plain values, estimators,"
        " and instances of top-level classes from its plugin or from the packages that the plugin imports."
        " Keep what comes from SciPy, pandas or the standard library as arrays and plain values."
    )


def not_trusted(name: str) -> BenchError:
    return BenchError(f"The model refers to {name}, which is not trusted. If it is a plugin's, name that plugin.")
