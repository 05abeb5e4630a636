"""A study, and the machine that it runs on: from the command line, a YAML file or Python."""

from __future__ import annotations

import os
import shlex
from collections.abc import Mapping
from importlib import resources
from pathlib import Path
from typing import Annotated, Any, Literal

import pydantic

from .errors import BenchError, did_you_mean
from .kinds import Count, Positive
from .learning.task import Budget
from .options import parse, split_list, typed
from .registry import TASKS, choose

DEFAULT_METHODS = ("linear", "knn", "svm", "forest", "xgboost", "lightgbm")
YAML_SUFFIXES = (".yaml", ".yml")


def _listed(given: Any) -> list[Any]:
    if isinstance(given, Mapping):
        return list(given.items())
    return split_list(given if isinstance(given, list | tuple) else [given])


Listed = pydantic.BeforeValidator(_listed)


def _default_cache() -> Path:
    import platformdirs

    return Path(os.environ.get("BENCH_CACHE") or platformdirs.user_cache_dir("wearbench"))


def _cores() -> int:
    from joblib import cpu_count

    return int(cpu_count())


class Study(pydantic.BaseModel):
    """What to run, then where. Only the fields above `jobs` can change a result."""

    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    datasets: Annotated[tuple[Any, ...], Listed] = ("demo",)
    tasks: Annotated[tuple[str, ...], Listed] = ()  # by default, each data set's first
    splits: Annotated[tuple[str, ...], Listed] = ("tool",)
    methods: Annotated[tuple[Any, ...], Listed] = DEFAULT_METHODS
    plugins: Annotated[tuple[Path, ...], Listed] = ()
    trials: Annotated[int, pydantic.Field(ge=0)] | None = None
    seeds: Count = 1
    budget: Budget = "standard"
    noise: Annotated[tuple[float, ...], Listed] = ()  # signal-to-noise ratios, in dB
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"

    jobs: Count = pydantic.Field(default_factory=_cores)
    timeout: Positive | None = None  # seconds a fit
    memory: Positive | None = None  # GB a worker
    cluster: str | None = None
    data_dir: Path | None = pydantic.Field(default_factory=lambda: Path(d) if (d := os.getenv("BENCH_DATA")) else None)
    cache_dir: Path = pydantic.Field(default_factory=_default_cache)
    out: Path | None = None

    @classmethod
    def resolve(cls, file: str | Path | None = None, **given: Any) -> Study:
        """A study file's settings, overridden by those that are given and not None."""
        fields = _read(_locate(Path(file))) if file else {}
        fields |= {name: value for name, value in given.items() if value is not None}
        where = f"{file}: " if file else ""
        try:
            study = cls(**fields)
        except pydantic.ValidationError as error:
            problem = error.errors()[0]
            name = typed(str(problem["loc"][0]))
            if problem["type"] == "extra_forbidden":
                hint = did_you_mean(name, map(typed, cls.model_fields))
                raise BenchError(f'{where}A study has no setting "{name}".{hint}') from None
            raise BenchError(f'{where}"{problem["input"]}" does not suit "{name}". {problem["msg"]}.') from None
        choose("task", study.tasks, TASKS)
        for name in ("datasets", "splits", "methods"):
            if not getattr(study, name):
                raise BenchError(f"{where}The study lists no {name}.")
        return study

    def command(self, datasets: list[str], methods: list[str]) -> str:
        """The command that reproduces it, with these names for whatever Python passed as objects."""
        flags = self.model_dump(include={"tasks", "splits", "trials", "seeds", "budget", "noise", "device"})
        flags = {"datasets": datasets, "methods": methods, **flags, "plugin": self.plugins}
        words = ["bench", "run"]
        for flag, value in flags.items():
            values = list(value) if isinstance(value, list | tuple) else [] if value is None else [value]
            if values and (flag, value) not in (("seeds", 1), ("device", "auto")):
                words += [f"--{flag}", *map(str, values)]
        return shlex.join(words)


def _locate(file: Path) -> Path:
    """The file itself, or the study of that name that ships with wearbench."""
    if file.is_file():
        return file
    shipped = {Path(each.name).stem: each for each in resources.files("benchmark_studies").iterdir()}
    shipped = {name: each for name, each in shipped.items() if each.name.endswith(YAML_SUFFIXES)}
    if str(file) not in shipped:
        raise BenchError(f"{file}: no such study file.{did_you_mean(str(file), shipped)}")
    return Path(str(shipped[str(file)]))


def _read(path: Path) -> dict[str, Any]:
    """A study file's settings. Its paths are relative to the file."""
    from .data.card import read_yaml

    content = read_yaml(path)
    if not isinstance(content, dict):
        raise BenchError(f"{path} is not a study, which lists datasets:, methods: and splits:.")
    if "table" in content:
        raise BenchError(f"{path} is a card, not a study. Run it with: bench run --datasets {path}")
    fields = {name: value for name, value in content.items() if value is not None}
    for name in ("datasets", "methods", "splits"):
        if not all(isinstance(item, str) for item in _listed(fields.get(name, []))):
            raise BenchError(f'{path}: list the {name} as text, with no space after a colon: "forest:depth=4".')

    def beside(item: Any) -> str:
        return str(path.parent / Path(str(item)).expanduser())

    if "datasets" in fields:
        named = _listed(fields["datasets"])
        fields["datasets"] = [beside(each) if parse(each).name.endswith(YAML_SUFFIXES) else each for each in named]
    fields["plugins"] = [beside(each) for each in _listed(fields.get("plugins", []))]
    return fields | {name: beside(fields[name]) for name in ("data_dir", "cache_dir", "out") if name in fields}
