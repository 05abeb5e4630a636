"""The card: a YAML file that says what a user's table and recordings mean."""

from __future__ import annotations

import codecs
import shlex
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import pydantic
import yaml
from pydantic import AfterValidator, BeforeValidator, Field

from ...errors import BenchError, did_you_mean
from ..formats.layout import DateOrder, Layout
from ..formats.reading import reading
from ..formats.text.delimited import decode

MAX_BYTES = 256_000
MAX_DEPTH = 10
PLACEHOLDER = "FILL_IN"  # what `bench init` leaves for the user


def _listed(value: Any) -> Any:
    if value is None:
        return ()
    return (value,) if isinstance(value, str | int | float) else value


def _header(value: Any) -> Any:
    words = {"false": (), "no": (), "true": None, "yes": None}
    return words.get(value.lower(), (value,)) if isinstance(value, str) else value


def _time(value: Any) -> Any:
    words = {"false": False, "no": False, "true": True, "yes": True}
    return words.get(value.lower(), value) if isinstance(value, str) else True


def _dates(value: Any) -> Any:
    return "-".join(value.lower().replace("_", " ").split()) if isinstance(value, str) else value


def _delimiter(value: Any) -> Any:
    return {"tab": "\t", "\\t": "\t", "space": " "}.get(value, value) if isinstance(value, str) else value


def _codec(name: str) -> str:
    try:
        return codecs.lookup(name).name
    except LookupError:
        raise ValueError("should be an encoding, such as utf-8 or cp1250") from None


Names = Annotated[tuple[Annotated[str, Field(min_length=1)], ...], BeforeValidator(_listed)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Row = Annotated[int, Field(ge=1)]


class Section(pydantic.BaseModel, extra="forbid", frozen=True):
    """A part of a card, in which an unknown key is an error."""


class Columns(Section, frozen=True):
    """The role of each column. Several columns together can name a tool, a case or a condition."""

    tool: Names  # none: all rows are of one tool
    case: Names = ()
    condition: Names = ()
    recording: Names = ()
    capture: Names = ()
    order: str | None = None
    clock: str | None = None
    settings: Names = ()
    categories: Names = ()  # settings that are names, even where they look like numbers
    wear: Names = ()
    label: str | None = None
    rul: str | None = None
    failed: str | None = None
    features: Names = ()

    @property
    def targets(self) -> list[str]:
        """The columns that say what is to be predicted."""
        return [*self.wear, *filter(None, [self.label, self.rul, self.failed])]

    def without_targets(self) -> Columns:
        return self.model_copy(update={"wear": (), "label": None, "rul": None, "failed": None})

    @property
    def named(self) -> list[str]:
        return [name for _, names in self for name in _listed(names)]


class Meaning(Section, frozen=True):
    """What the labels mean."""

    name: str | None = None
    unit: str | None = None
    states: Annotated[tuple[Positive, ...], BeforeValidator(_listed)] = ()
    classes: Names = ()
    blank: str | None = None  # the class of rows with a blank label, or "unknown"
    limit: Positive | None = None
    cap: Positive | None = None
    failed: bool = False


class FileSettings(Section, frozen=True):
    """See `Layout`."""

    sheet: str | None = None
    header: Annotated[tuple[Row, ...] | None, BeforeValidator(_header)] = None
    first_row: Row | None = None
    last_row: Row | None = None
    delimiter: Annotated[Annotated[str, Field(pattern=r"^[\t -~]$")] | None, BeforeValidator(_delimiter)] = None
    decimal: Literal[".", ","] | None = None
    encoding: Annotated[str, AfterValidator(_codec)] | None = None
    dates: Annotated[DateOrder | None, BeforeValidator(_dates)] = None

    @property
    def layout(self) -> Layout:
        return Layout(**self.model_dump(include={each.name for each in fields(Layout)}))


class SignalFiles(FileSettings, frozen=True):
    files: str
    format: str | None = None
    variable: str | None = None
    rate: str | None = None  # in Hz, or the column that gives it
    time: Annotated[bool | str, BeforeValidator(_time)] = True
    resample: Positive | None = None
    channels: Annotated[tuple[str | None, ...], BeforeValidator(_listed)] = ()
    window: Annotated[int, Field(ge=2)] = 1024
    stride: Row | None = None
    steady: bool | None = None  # by default, unless the table gives each cut's start or end
    start: str | None = None
    end: str | None = None
    by: Names = ()
    speed: str | None = None  # in revolutions a minute, or the column that gives it
    orders: dict[str, str] = {}  # events per revolution, or the columns that give them


class Card(Meaning, FileSettings, frozen=True):
    table: str
    tool_columns: Names = ()  # each has one tool's wear
    columns: Columns
    signals: SignalFiles | None = None
    simulated: bool = False
    licence: str | None = None
    citation: str | None = None


AnySection = TypeVar("AnySection", bound=Section)


def read_card(path: Path) -> Card:
    content = read_yaml(path)
    if not isinstance(content, dict):
        raise BenchError(f"{path} is not a card, which has table: and columns:. `bench init TABLE` writes one.")
    if "table" not in content and {"datasets", "methods", "parts"} & set(content):
        raise BenchError(
            f"{path} is a study, not a card. To check it, run: bench run {shlex.quote(str(path))} --dry-run"
        )
    if content.get("tool_columns") and isinstance(content.get("columns") or {}, dict):
        content["columns"] = {"tool": "tool", "wear": "wear"} | (content.get("columns") or {})
    card = validated(Card, content, str(path))
    for role, names in card.columns:
        if PLACEHOLDER in _listed(names):
            raise BenchError(f"{path}: {role}: is still {PLACEHOLDER}. Name the column, as the comment beside it says.")
    if card.failed and card.columns.failed:
        raise BenchError(f"{path}: failed: is both true for all tools, and a column. Keep one.")
    if card.signals and card.columns.features:
        raise BenchError(f"{path} has both signals and features. Keep one, or write a card for each.")
    if card.signals and card.signals.orders and not card.signals.speed:
        raise BenchError(f"{path}: orders: needs speed: under signals. Give the revolutions a minute, or their column.")
    return card


def read_yaml(path: Path) -> Any:
    """The content of a card or a study file, as dictionaries, lists and text."""
    with reading(path):
        if path.stat().st_size > MAX_BYTES:
            raise BenchError(
                f"{path} is over the limit of {MAX_BYTES // 1000} kB. Shorten its lists with patterns or grids."
            )
        text = decode(path)
    try:
        _refuse_intricate(path, text)
        return _plain(path, yaml.compose(text, yaml.SafeLoader))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise BenchError(
            f"{path}{f', line {mark.line + 1}' if mark else ''}: {getattr(error, 'problem', 'this is not YAML')}. "
            "Indent with spaces, and put single quotes around a value with any of * { } [ ] : # \\ in it."
        ) from error


def validated(section: type[AnySection], content: dict[str, Any], where: str) -> AnySection:
    try:
        return section.model_validate(content)
    except pydantic.ValidationError as error:
        problem = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")  # a typo causes the others
        *parents, key = [part for part in problem["loc"] if isinstance(part, str)]
        place = f" under {parents[-1]}:" if parents else ""
        if problem["type"] == "extra_forbidden":
            sections: dict[str, type[Section]] = {"columns": Columns, "signals": SignalFiles}
            known = (sections[parents[0]] if parents else section).model_fields
            said = f'unknown key "{key}"{place}.{did_you_mean(key, known)} The keys are {", ".join(known)}.'
        elif problem["type"] == "missing" or problem["input"] is None:
            said = f'"{key}"{place} is missing. Add it.'
        else:
            needs_keys = problem["type"] in ("model_type", "dict_type")
            wrong = "should have keys indented below it" if needs_keys else problem["msg"]
            quote = " Put quotes around a value in braces." if isinstance(problem["input"], dict) else ""
            if key == "failed" and not parents:
                wrong = "should be true or false. To name a column, put failed: under columns"
            wrong = wrong.removeprefix("Input ").removeprefix("Value error, ")
            said = f'"{key}"{place} is {str(problem["input"])[:60]}, and {wrong}.{quote}'
        raise BenchError(f"{where}: {said.replace(':.', '.')}") from None


def _refuse_intricate(path: Path, text: str) -> None:
    depth = 0
    for event in yaml.parse(text, yaml.SafeLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            depth += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            depth -= 1
        if depth > MAX_DEPTH:
            raise BenchError(f"{path} is nested more than {MAX_DEPTH} deep. Check its brackets and indentation.")
        if isinstance(event, yaml.AliasEvent):  # a few aliases can stand for billions of values
            raise BenchError(
                f"{path}: YAML aliases are not read. Write out what *{event.anchor} stands for or, if it is a pattern, "
                "put it in quotes."
            )


def _plain(path: Path, node: yaml.Node | None) -> Any:
    """Values stay text until the card's types are applied, so that a column may be called `No` or `007`."""
    if isinstance(node, yaml.SequenceNode):
        return [_plain(path, item) for item in node.value]
    if not isinstance(node, yaml.MappingNode):
        return None if node is None or node.tag.endswith(":null") else node.value
    content = {}
    for key, value in node.value:
        name = str(_plain(path, key)).strip().lower().replace("-", "_")
        if name in content:
            raise BenchError(f'{path}, line {key.start_mark.line + 1}: "{name}" is set twice. Keep one.')
        content[name] = _plain(path, value)
    return content
