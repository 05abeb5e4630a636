"""scikit-learn's estimators that have no stand-in are kept by skops, which follows that library's inner changes."""

from __future__ import annotations

from typing import Any

from ...errors import BenchError
from ..trust import CLASSES, CONTAINERS, FUNCTIONS, Trust, cannot_hold, not_trusted

PACKAGES = ("sklearn.", "scipy.sparse.", "numpy.random.")


def suits(value: Any) -> bool:
    """Not a pipeline or an ensemble around other packages' estimators: skops can't keep all that those may hold."""
    if not type(value).__module__.startswith(PACKAGES):
        return False
    parameters = value.get_params().values() if hasattr(value, "get_params") else ()
    return all(type(each).__module__.startswith(PACKAGES) for each in parameters if hasattr(each, "fit"))


def dump(value: Any, trust: Trust) -> bytes:
    import skops.io

    try:
        data: bytes = skops.io.dumps(value)
    except Exception as error:  # whatever the objects inside it raise
        raise BenchError(f"The model cannot be saved: it holds {type(value).__name__} ({error}).") from error
    for name in skops.io.get_untrusted_types(data=data):
        if not _allowed(name, trust):
            raise cannot_hold(name)
    return data


def load(data: bytes, trust: Trust) -> Any:
    import skops.io

    names = skops.io.get_untrusted_types(data=data)
    for name in names:
        if not _allowed(name, trust):
            raise not_trusted(name)
    return skops.io.loads(data, trusted=names)


def _allowed(dotted: str, trust: Trust) -> bool:
    """skops may call what it is told to trust, so beside the harmless functions that is classes and plugins alone."""
    module, _, name = dotted.rpartition(".")
    if "<" in name:
        return False
    if trust.allows(f"{module}:{name}", FUNCTIONS + CONTAINERS):
        return True
    is_class = name.lstrip("_")[:1].isupper()
    return is_class and dotted.startswith(PACKAGES) and trust.allows(f"{module}:{name}", CLASSES)
