"""A study, and the machine that it runs on: from the command line, a YAML file or Python."""

from __future__ import annotations

import itertools
import os
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import pydantic

from .errors import BenchError, did_you_mean
from .kinds import Count, Positive
from .learning.task import Budget
from .options import is_quoted, split_list, split_unquoted, typed
from .registry import TASKS, choose

DEFAULT_METHODS = ("linear", "knn", "svm", "forest", "xgboost", "lightgbm")
MAX_GRID = 10_000
RESULT_FLAGS = ("datasets", "tasks", "splits", "methods", "trials", "seeds", "noise", "budget", "device", "plugins")


def listed(given: Any) -> list[Any]:
    """One item or several as a list, with its grids written out. A dictionary gives pairs of a name and an item."""
    if isinstance(given, Mapping):
        return list(given.items())
    items = split_list(given if isinstance(given, list | tuple) else [given])
    return [each for item in items for each in (_grid(item) if isinstance(item, str) else [item])]


def _grid(text: str) -> list[str]:
    """`knn:k=1|5` is `knn:k=1` and `knn:k=5`."""
    choices = map(_alternatives, split_unquoted(text, ":"))
    grid = [":".join(each) for each in itertools.islice(itertools.product(*choices), MAX_GRID + 1)]
    if len(grid) > MAX_GRID:
        raise ValueError(f"a grid is limited to {MAX_GRID:,} combinations")
    return grid


def _alternatives(piece: str) -> list[str]:
    if is_quoted(piece.partition("=")[2]):
        return [piece]
    key, sign, values = piece.rpartition("=")
    return [key + sign + value for value in values.split("|")]


Listed = pydantic.BeforeValidator(listed)
Decibels = Annotated[float, pydantic.Field(ge=-60, le=200)]
Folder = Annotated[Path, pydantic.AfterValidator(lambda path: Path(os.path.expanduser(path)))]  # noqa: PTH111 (never raises)


def _default_data() -> Path | None:
    return Path(folder) if (folder := os.environ.get("BENCH_DATA")) else None


def _default_cache() -> Path:
    import platformdirs

    return Path(os.environ.get("BENCH_CACHE") or platformdirs.user_cache_dir("wearbench"))


def _cores() -> int:
    from joblib import cpu_count

    return int(cpu_count())


class Part(pydantic.BaseModel):
    """Data sets × tasks × splits × methods × seeds. A data set or method may be a pair of its row name and itself."""

    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    name: str = ""
    datasets: Annotated[tuple[Any, ...], Listed] = ("demo",)
    tasks: Annotated[tuple[str, ...], Listed] = ()  # by default, each data set's first
    splits: Annotated[tuple[str, ...], Listed] = ("tool",)
    methods: Annotated[tuple[Any, ...], Listed] = DEFAULT_METHODS
    trials: Annotated[int, pydantic.Field(ge=0)] | None = None
    seeds: Count = 1
    noise: Annotated[tuple[Decibels, ...], Listed] = ()  # signal-to-noise ratios
    only_at: Annotated[tuple[Budget, ...], Listed] = ()  # left out at any other budget
    published: dict[str, dict[str, float]] = {}  # by method and metric


class Study(Part):
    """What to run, then where. Only the fields above `jobs` can change a result."""

    about: str = ""
    parts: tuple[Part, ...] = ()  # where there are any, they run in its place
    plugins: Annotated[tuple[Path, ...], Listed] = ()
    budget: Budget = "standard"
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"

    jobs: Count = pydantic.Field(default_factory=_cores)
    timeout: Positive | None = None  # seconds a fit
    memory: Positive | None = None  # GB a worker
    cluster: str | None = None
    data_dir: Folder | None = pydantic.Field(default_factory=_default_data, validate_default=True)
    cache_dir: Annotated[Folder, pydantic.AfterValidator(Path.absolute)] = pydantic.Field(
        default_factory=_default_cache, validate_default=True
    )
    out: Folder | None = None

    _command: str = pydantic.PrivateAttr("bench run")

    @classmethod
    def resolve(cls, file: str | Path | None = None, **given: Any) -> Study:
        """A study file's settings, overridden by those that are given and not None."""
        given = {name: value for name, value in given.items() if value is not None}
        fields, where = given, f"{file}: " if file else ""
        if file:
            from .study_files import read_study

            fields = _overridden(read_study(Path(file)), given)
        try:
            study = cls(**fields)
        except pydantic.ValidationError as error:
            raise BenchError(where + _explained(error.errors()[0])) from None
        for part in study.all_parts:
            choose("task", part.tasks, TASKS)
            if empty := [name for name in ("datasets", "splits", "methods") if not getattr(part, name)]:
                raise BenchError(f"{where}The study lists no {empty[0]}.")
        if not any(map(study.runs, study.all_parts)):
            raise BenchError(f"{where}No part of the study runs at the budget {study.budget}.")
        study._command = _command(file, given)
        return study

    @property
    def all_parts(self) -> tuple[Part, ...]:
        return self.parts or (self,)

    @property
    def command(self) -> str:
        """The command that reproduces it."""
        return self._command

    def runs(self, part: Part) -> bool:
        return self.budget in (part.only_at or (self.budget,))


def _overridden(fields: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """Each part takes what it lacks from the top of the file, and what is given goes before both."""

    def of_parts(settings: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in settings.items() if name in Part.model_fields and name != "name"}

    parts = [of_parts(fields) | part | of_parts(given) for part in fields.get("parts", ())]
    return fields | given | {"parts": parts}


def _explained(problem: Mapping[str, Any]) -> str:
    path = problem["loc"]
    in_part = path[0] == "parts" and len(path) > 2
    name, owner = typed(str(path[2 if in_part else 0])), f"Part {path[1] + 1}" if in_part else "A study"
    if problem["type"] == "extra_forbidden":
        hint = did_you_mean(name, map(typed, (Part if in_part else Study).model_fields))
        return f'{owner} has no setting "{name}".{hint}'
    return f'"{str(problem["input"])[:80]}" does not suit "{name}". {problem["msg"]}.'


def _command(file: str | Path | None, given: Mapping[str, Any]) -> str:
    words = ["bench", "run", *([str(file)] if file else [])]
    for flag in RESULT_FLAGS:
        values = given.get(flag, ())
        items = split_list(values if isinstance(values, list | tuple) else [values])
        texts = [str(item) if isinstance(item, str | int | float | Path) else "<from Python>" for item in items]
        words += ["--plugin" if flag == "plugins" else f"--{flag}", *texts] if texts else []
    return shlex.join(words)
