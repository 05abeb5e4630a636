"""A study, and the machine that it runs on: from the command line, a YAML file or Python."""

from __future__ import annotations

import itertools
import os
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Protocol, runtime_checkable

import pydantic

from .cache import default_root
from .errors import BenchError, did_you_mean
from .kinds import Count, Positive
from .learning.margins import LATE_COST
from .learning.task import Budget
from .options import is_quoted, split_list, split_unquoted, typed

DEFAULT_METHODS = ("linear", "knn", "svm", "forest", "xgboost", "lightgbm")
MAX_GRID = 10_000
RESULT_FLAGS = (
    "datasets", "tasks", "splits", "methods", "trials", "seeds", "noise", "lost_sensor", "gain_drift", "importance",
    "late_cost", "budget", "device", "plugins", "against", "tiers",
)  # fmt: skip
EACH_SENSOR = "each"  # in a sensor fault: one at a time
ALL_SENSORS = "all"  # at once


@runtime_checkable
class HoldsDataset(Protocol):
    """What `benchmark.load_dataset` returns."""

    def as_dataset(self) -> Any: ...


def listed(given: Any) -> list[Any]:
    """One item or several as a list, with its grids written out. A dictionary gives pairs of a name and an item."""
    if isinstance(given, Mapping):
        return list(given.items())
    items: list[Any] = []
    for item in split_list(given if isinstance(given, list | tuple) else [given]):
        items += _grid(item) if isinstance(item, str) else [item]
    return items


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


def _datasets(given: Any) -> list[Any]:
    def bare(item: Any) -> Any:
        if isinstance(item, tuple):
            return tuple(map(bare, item))
        return item.as_dataset() if isinstance(item, HoldsDataset) else item

    return [bare(item) for item in listed(given)]


def _drifts(given: Any) -> list[tuple[str, Any]]:
    """Pairs of a sensor and a gain, from `1.2`, `force=1.2` or {"force": 1.2}."""
    pairs = []
    for item in listed(given):
        sensor, _, gain = str(item).rpartition("=")
        pairs.append(item if isinstance(item, tuple) else (sensor or EACH_SENSOR, gain))
    return pairs


Listed = pydantic.BeforeValidator(listed)
Decibels = Annotated[float, pydantic.Field(ge=-60, le=200)]
Folder = Annotated[Path, pydantic.AfterValidator(lambda path: Path(os.path.expanduser(path)))]  # noqa: PTH111 (never raises)


def _default_data() -> Path | None:
    return Path(folder) if (folder := os.environ.get("BENCH_DATA")) else None


def _cores() -> int:
    from joblib import cpu_count

    return int(cpu_count())


class Part(pydantic.BaseModel):
    """Data sets × tasks × splits × methods × seeds. A data set or method may be a pair of its row name and itself."""

    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    name: str = ""
    datasets: Annotated[tuple[Any, ...], pydantic.BeforeValidator(_datasets)] = ("demo",)
    tasks: Annotated[tuple[str, ...], Listed] = ()  # by default, each data set's first
    splits: Annotated[tuple[str, ...], Listed] = ("tool",)
    methods: Annotated[tuple[Any, ...], Listed] = DEFAULT_METHODS
    trials: Annotated[int, pydantic.Field(ge=0)] | None = None
    seeds: Count = 1
    noise: Annotated[tuple[Decibels, ...], Listed] = ()  # signal-to-noise ratios
    lost_sensor: Annotated[tuple[str, ...], Listed] = ()
    gain_drift: Annotated[tuple[tuple[str, Positive], ...], pydantic.BeforeValidator(_drifts)] = ()
    importance: bool = False  # by permutation, of each channel and input
    only_at: Annotated[tuple[Budget, ...], Listed] = ()  # left out at any other budget
    tier: Count = 1  # a dearer part has a later one
    published: dict[str, dict[str, float]] = {}  # by method and metric
    quoted: dict[str, dict[str, float]] = {}  # the same, of rivals that the paper quotes and that are not run here


class Study(Part):
    """What to run, then where. Only the fields above `jobs` can change a result."""

    about: str = ""
    parts: tuple[Part, ...] = ()  # where there are any, they run in its place
    tiers: Count | None = None  # parts of a later tier are left out
    against: str | Path | None = None  # the reference whose rows are added
    plugins: Annotated[tuple[Path, ...], Listed] = ()
    late_cost: Annotated[float, pydantic.Field(ge=1, le=1e6)] = LATE_COST  # in tools
    budget: Budget = "standard"
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"

    jobs: Count = pydantic.Field(default_factory=_cores)
    timeout: Positive | None = None  # seconds a fit
    memory: Positive | None = None  # GB a worker
    cluster: str | None = None
    data_dir: Folder | None = pydantic.Field(default_factory=_default_data, validate_default=True)
    cache_dir: Annotated[Folder, pydantic.AfterValidator(Path.absolute)] = pydantic.Field(
        default_factory=default_root, validate_default=True
    )
    out: Folder | None = None

    _command: str = pydantic.PrivateAttr("bench run")
    _methods_folder: Path | None = pydantic.PrivateAttr(None)

    @classmethod
    def resolve(cls, file: str | Path | None = None, **given: Any) -> Study:
        """A study file's settings, overridden by those that are given and not None."""
        given = {name: value for name, value in given.items() if value is not None}
        fields, path = given, None
        where = f"{file}: " if file else ""
        if file:
            from .study_files import find_study, read_study

            path = find_study(Path(file))
            fields = _overridden(read_study(path), given)
        try:
            study = cls(**fields)
        except pydantic.ValidationError as error:
            raise BenchError(where + _explained(error.errors()[0])) from None
        for part in study.all_parts:
            if empty := [name for name in ("datasets", "splits", "methods") if not getattr(part, name)]:
                raise BenchError(f"{where}The study lists no {empty[0]}.")
        if not any(map(study.runs, study.all_parts)):
            tiers = f", in the first {study.tiers} of its tiers" if study.tiers else ""
            raise BenchError(f"{where}No part of the study runs at the budget {study.budget}{tiers}.")
        study._command = _command(file, given)
        if path and "methods" not in given:
            study._methods_folder = path.parent
        return study

    @property
    def all_parts(self) -> tuple[Part, ...]:
        return self.parts or (self,)

    @property
    def command(self) -> str:
        """The command that reproduces it."""
        return self._command

    @property
    def methods_folder(self) -> Path | None:
        """What the paths in its methods' options are relative to, if those come from a file."""
        return self._methods_folder

    def runs(self, part: Part) -> bool:
        return self.budget in (part.only_at or (self.budget,)) and part.tier <= (self.tiers or part.tier)


def _overridden(fields: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """Each part takes what it lacks from the top of the file, and what is given goes before both."""

    def of_parts(settings: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in settings.items() if name in Part.model_fields and name != "name"}

    fields = dict(fields)
    tables = _chosen(fields.pop("tables"), given) if "tables" in fields else []
    parts = []
    for part in fields.get("parts") or ([{}] if tables else []):
        own = of_parts(fields) | part | of_parts(given)
        parts += [own | table for table in tables] if tables and "datasets" not in part else [own]
    return fields | given | {"parts": parts}


def _chosen(tables: list[dict[str, Any]], given: dict[str, Any]) -> list[dict[str, Any]]:
    """A file's tables, of which data sets and tasks that are given pick some. A further data set gets its own."""

    def name_of(item: Any) -> Any:
        if isinstance(item, tuple):
            return item[0]
        return item if isinstance(item, str) else None

    asked = _datasets(given.get("datasets", ()))
    names = [item for item in asked if isinstance(item, str)]
    chosen = []
    for table in tables:
        own = table | {"datasets": [item for item in table["datasets"] if not asked or name_of(item) in names]}
        if "tasks" in given:
            own["tasks"] = [task for task in listed(given["tasks"]) if task in listed(table.get("tasks", task))]
        if "splits" in given:
            own["splits"] = given["splits"]
        if own["datasets"] and own.get("tasks") != []:
            chosen.append(own)
    known = [name_of(item) for table in tables for item in table["datasets"]]
    if further := [item for item in asked if not (isinstance(item, str) and item in known)]:
        chosen.append({"datasets": further})
    if not chosen:
        raise BenchError("The study has no table with these data sets and tasks.")
    return chosen


def _explained(problem: Mapping[str, Any]) -> str:
    path = problem["loc"]
    in_part = path[0] == "parts" and len(path) > 2
    name = typed(str(path[2 if in_part else 0]))
    owner = f"Part {path[1] + 1}" if in_part else "A study"
    if problem["type"] == "extra_forbidden":
        hint = did_you_mean(name, map(typed, (Part if in_part else Study).model_fields))
        return f'{owner} has no setting "{name}".{hint}'
    return f'"{str(problem["input"])[:80]}" does not suit "{name}". {problem["msg"]}.'


def _command(file: str | Path | None, given: Mapping[str, Any]) -> str:
    words = ["bench", "run", str(file)] if file else ["bench", "run"]
    for name in RESULT_FLAGS:
        flag = "--plugin" if name == "plugins" else f"--{typed(name)}"
        values = given.get(name, False)
        if isinstance(values, bool):
            words += [flag] if values else []
        elif items := split_list(values if isinstance(values, list | tuple) else [values]):
            words.append(flag)
            words += [str(item) if isinstance(item, str | int | float | Path) else "<from Python>" for item in items]
    return shlex.join(words)
