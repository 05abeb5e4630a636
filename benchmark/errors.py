"""Errors that are the user's to act on."""

import difflib
import importlib
from collections.abc import Iterable
from types import ModuleType


class BenchError(ValueError):
    """Bad usage or bad input. The message says where, what, and what to do."""


class TrainingFailed(BenchError):
    """The input was sound, and the method failed on it."""


class NotApplicable(Exception):
    """A task, split or method cannot apply to this data. Its rows are listed as skipped, with this reason."""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence with the nearest known word, and a space before it; empty when none is near."""
    by_folded = {name.casefold(): name for name in known}
    nearest = difflib.get_close_matches(word.casefold(), by_folded, n=1, cutoff=0.5)
    return f' Did you mean "{by_folded[nearest[0]]}"?' if nearest else ""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        wanted = " ".join(f'"{each}"' for each in _requirements(extra)) or module.partition(".")[0]
        raise BenchError(
            f'This needs the package "{error.name}". To install it, run `pip install {wanted}`.'
        ) from error


def _requirements(extra: str) -> list[str]:
    """An extra's packages. Naming them works wherever wearbench came from: a clone, a wheel or a git address."""
    from importlib.metadata import requires

    lines = (line.partition(";") for line in requires("wearbench") or ())
    return [package.strip() for package, _, marker in lines if f'extra == "{extra}"' in marker]
