"""Names with options, as they are typed: `forest:depth=4:inputs=sensors+settings`."""

from __future__ import annotations

import inspect
import os
import re
import sys
import typing
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from .errors import BenchError, did_you_mean
from .kinds import Refers

# A colon before a slash belongs to a Windows path or an address.
_SEPARATOR = r":(?![\\/])"
# A value in double quotes is plain text, whatever it holds. As in CSV, a quote inside it is doubled.
_QUOTED = r'"(?:[^"]|"")*"'
_WORDS = {"true": True, "false": False, "none": None}


@dataclass(frozen=True)
class Spec:
    """A name, and the options that follow it, still as text."""

    name: str
    options: Mapping[str, str]
    text: str


def parse(text: str) -> Spec:
    card = _card_of(text.strip())
    name, *pairs = split_unquoted(text.strip().removeprefix(card), _SEPARATOR)
    options: dict[str, str] = {}
    for pair in pairs:
        key, _, value = pair.partition("=")
        key = key.strip().replace("-", "_")
        if not key or not value.strip():
            colon = " A value that holds a colon needs double quotes." if options else ""
            raise BenchError(f'{text}: "{pair}" is not an option. Write it as name=value.{colon}')
        if key in options:
            raise BenchError(f'{text}: the option "{typed(key)}" is set twice.')
        options[key] = value.strip()
    return Spec(card + name, options, text.strip())


def split_list(items: Iterable[Any]) -> list[Any]:
    """Items of a list that was typed with commas, spaces or both. Anything that is not text passes through."""
    found = []
    for item in items:
        if isinstance(item, str):
            pieces = [item] if _card_of(item) else split_unquoted(item, ",")
            found += [piece.strip() for piece in pieces if piece.strip()]
        else:
            found.append(item)
    return found


def split_unquoted(text: str, separator: str) -> list[str]:
    """The pieces between the matches of a pattern, passing over those inside a quoted value."""
    pieces = []
    start = 0
    for found in re.finditer(f"={_QUOTED}|(?P<separator>{separator})", text):
        if found["separator"]:
            pieces.append(text[start : found.start()])
            start = found.end()
    return [*pieces, text[start:]]


def quote(value: str) -> str:
    """Any text, as an option's value."""
    return '"' + value.replace('"', '""') + '"'


def is_quoted(value: str) -> bool:
    return re.fullmatch(_QUOTED, value.strip()) is not None


def unquoted(value: str) -> str:
    """The text that an option's value stands for."""
    return value.strip()[1:-1].replace('""', '"') if is_quoted(value) else value


def _card_of(text: str) -> str:
    """The file that the text starts with, whose path may hold commas and colons; otherwise empty."""
    found = re.match(r".*?\.(ya?ml|py)(?=:[^,]*$|$)", text, re.IGNORECASE)
    return found[0] if found and os.path.isfile(found[0]) else ""  # noqa: PTH113  (pathlib raises on a long name)


def typed(option: str) -> str:
    """An option's name as users type it. A parameter such as `with_` ends in an underscore only to suit Python."""
    return option.removesuffix("_").replace("_", "-")


def parameters(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    """A function's options: its parameters with defaults."""
    found = inspect.signature(function).parameters
    return {name: parameter for name, parameter in found.items() if parameter.default is not parameter.empty}


def bind(text: str, given: Mapping[str, Any], *functions: Callable[..., Any]) -> list[dict[str, Any]]:
    """For each function, its share of the given options, checked and converted. The first that has one takes it."""
    takers: dict[str, tuple[int, inspect.Parameter]] = {}
    for index, function in enumerate(functions):
        for name, parameter in parameters(function).items():
            takers.setdefault(typed(name), (index, parameter))
    for key in map(typed, given):
        if key not in takers:
            listed = f"Its options are {', '.join(sorted(takers))}." if takers else "It has no options."
            raise BenchError(f'{text}: no option "{key}".{did_you_mean(key, takers)} {listed}')
    shares: list[dict[str, Any]] = [{} for _ in functions]
    for key, value in given.items():
        index, parameter = takers[typed(key)]
        shares[index][parameter.name] = _convert(text, functions[index], parameter, value)
    return shares


def referring(functions: Iterable[Callable[..., Any]], to: Refers) -> list[str]:
    """The options of these functions whose annotation says that they name such a thing."""
    return [
        name
        for function in functions
        for name, parameter in parameters(function).items()
        if _refers(_annotation(function, parameter), to)
    ]


def rewritten(text: str, changes: Mapping[str, str | None]) -> str:
    """A name with options, where some options have other values. None leaves one out."""
    spec = parse(text)
    options = {typed(key): value for key, value in spec.options.items()}
    options |= {typed(key): value or "" for key, value in changes.items()}
    return ":".join([spec.name, *(f"{key}={value}" for key, value in options.items() if value)])


def describe(function: Callable[..., Any]) -> list[tuple[str, str, str]]:
    """The name, the kind of value and the default of each option, as users type them."""
    return [
        (typed(name), _kind(_annotation(function, parameter)), show(parameter.default))
        for name, parameter in parameters(function).items()
    ]


def show(value: Any) -> str:
    """A value as users type it."""
    if isinstance(value, tuple | list):
        return "+".join(map(show, value))
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def _annotation(function: Callable[..., Any], parameter: inspect.Parameter) -> Any:
    """The parameter's type; Any where it has none, or one that only a type checker can resolve."""
    if parameter.annotation is parameter.empty:
        return Any
    holder = type("Holder", (), {"__annotations__": {"value": parameter.annotation}})
    scope = vars(sys.modules.get(function.__module__, typing))
    try:
        return typing.get_type_hints(holder, scope, scope, include_extras=True)["value"]
    except NameError:
        return Any


def _refers(annotation: Any, to: Refers) -> bool:
    return annotation is to or any(_refers(part, to) for part in typing.get_args(annotation))


def _convert(text: str, function: Callable[..., Any], parameter: inspect.Parameter, value: Any) -> Any:
    """The first reading of a typed value that the parameter's type accepts."""
    import pydantic

    annotation = _annotation(function, parameter)
    readings = [value]
    if isinstance(value, str) and is_quoted(value):
        value = unquoted(value)
        readings = [value, (value,)]
    elif isinstance(value, str):
        parts = tuple(value.split("+"))
        readings = [_literal(value), value, parts, tuple(map(_literal, parts))]
    if isinstance(value, str) and annotation is Any and isinstance(parameter.default, tuple | list):
        return readings[-1]
    config = pydantic.ConfigDict(arbitrary_types_allowed=True, allow_inf_nan=False)
    adapter: pydantic.TypeAdapter[Any] = pydantic.TypeAdapter(annotation, config=config)
    for reading in readings:
        try:
            return adapter.validate_python(reading)
        except pydantic.ValidationError:
            continue
    choices = _choices(annotation)
    wrong = next((part for part in str(value).split("+") if part not in choices), str(value))
    raise BenchError(
        f'{text}: "{value}" does not suit the option "{typed(parameter.name)}".{did_you_mean(wrong, choices)}'
        f" It takes {_kind(annotation)}."
    )


def _literal(text: str) -> Any:
    for number in (int, float):
        try:
            return number(text)
        except ValueError:
            continue
    return _WORDS.get(text.casefold(), text)


def _choices(annotation: Any) -> list[str]:
    if typing.get_origin(annotation) is typing.Literal:
        return [show(choice) for choice in typing.get_args(annotation)]
    return [choice for part in typing.get_args(annotation) for choice in _choices(part)]


def _kind(annotation: Any) -> str:
    """A type in words."""
    origin, parts = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is typing.Literal:
        return " | ".join(_choices(annotation))
    if origin is typing.Annotated and isinstance(parts[1], Refers):
        return str(parts[1].value)
    if origin is typing.Annotated:
        bounds = [bound for limit in parts[1:] for bound in _bounds(limit)]
        return f"{_kind(parts[0])} {' and '.join(bounds)}".strip()
    if origin in (tuple, list):
        return f"{_kind(parts[0])}, joined by +"
    if parts:
        return " | ".join(map(_kind, parts))
    words = {int: "a whole number", float: "a number", bool: "true | false", str: "text", type(None): "none"}
    return words.get(annotation, "any value")


def _bounds(limit: Any) -> list[str]:
    """Such as ">= 1"."""
    signs = {"gt": ">", "ge": ">=", "lt": "<", "le": "<="}
    edges = {sign: getattr(limit, name, None) for name, sign in signs.items()}
    return [f"{sign} {edge}" for sign, edge in edges.items() if edge is not None]
