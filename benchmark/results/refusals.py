"""Why a stored file cannot be used."""

from pathlib import Path

from ..errors import BenchError
from ..folder import MANIFEST

REMEDY = "Run the study again: its finished jobs come from the cache."


def damaged(path: Path) -> BenchError:
    state = "is damaged, or was not written by wearbench" if path.exists() else "is missing"
    return BenchError(f"{path} {state}. {REMEDY}")


def not_of_this_run(path: Path, why: str) -> BenchError:
    return BenchError(f"{path} does not match the run in {MANIFEST}: {why}. {REMEDY}")
