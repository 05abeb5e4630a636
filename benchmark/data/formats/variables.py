"""Finds the samples among the named arrays of a MAT, HDF5, NumPy or TDMS file."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...arrays import Array
from ...errors import BenchError, did_you_mean
from ..archives import MAX_VALUES, refuse_many_values
from ..names import is_pattern, matches, words
from ..wording import some
from .rates import Rate, rate_in_setting
from .samples import Column, NoSamples, Samples, Wanted
from .timing import is_named_as_time

_QUANTITIES = ("force", "torque", "current", "power", "temp", "sound", "pressure", "speed", "acc|vib")


@dataclass(frozen=True)
class Variables:
    """A file's variables by their paths, such as `run/force`."""

    arrays: dict[str, Any] = field(default_factory=dict)  # of two or more numbers: each a Column, or like an array
    beside: dict[str, Column] = field(default_factory=dict)  # columns of text or dates
    rates: dict[str, Rate] = field(default_factory=dict)  # single numbers whose names say that they are one

    @classmethod
    def of(cls, tree: Mapping[str, Any]) -> Variables:
        """From nested mappings. Whatever is neither an array nor a Column is passed over."""
        found = cls()
        for path, item in _leaves(tree):
            if isinstance(item, Column):
                is_signal = item.values is not None and not item.is_date
                if len(item) > 1:
                    (found.arrays if is_signal else found.beside)[path] = item
            elif item.dtype.kind in "mM" and item.size > 1:
                found.beside[path] = Column.of(_name(path), item)
            elif item.dtype.kind in "fiub" and item.size > 1:
                found.arrays[path] = item
            elif rate := _rate_in(_name(path), item):
                found.rates[path] = rate
        return found


def choose(path: Path, variables: Variables, wanted: Wanted) -> Samples:
    """The vectors, as channels by name; or else the one matrix, as channels by position."""
    variable = wanted.layout.variable
    found = variables.arrays if variable is None else _under(path, variable, variables.arrays)
    vectors = {name: item for name, item in found.items() if math.prod(_shape(item)) == max(_shape(item))}
    longest_vector = max((max(_shape(item)) for item in vectors.values()), default=0)
    # A small matrix beside long vectors is a calibration or the like.
    matrices = [name for name in found if name not in vectors and max(_shape(found[name])) > longest_vector / 10]
    leaves = list(map(_name, vectors))
    names = leaves if len(set(leaves)) == len(leaves) else list(vectors)
    all_are_named = wanted.names and all(matches(name, names) for name in wanted.names)
    has_named_column = any(isinstance(item, Column) for item in vectors.values())
    if all_are_named or (not matrices and (len(vectors) > 1 or (has_named_column and not variable))):
        columns = [_column(path, name, item) for name, item in zip(names, vectors.values(), strict=True)]
        first = next(iter(vectors))
        columns += [column for name, column in variables.beside.items() if _group(name) == _group(first)]
        return Samples(columns, _rate_for(first, variables))

    candidates = matrices or list(vectors)
    if not candidates:
        raise NoSamples(f"{path} holds no array or table of numbers. Save the samples as a plain matrix.")
    if len(candidates) > 1:
        raise BenchError(
            f"{path} holds {some(found)}. Name the one with the samples in the card's signals, "
            f"as in variable: {candidates[0]}. If each is a recording, put the table's column that names it in braces."
        )
    (name,) = candidates
    if variable is None and not matrices and len(wanted.names) == 1:
        _refuse_another_quantity(path, name, wanted.names[0])
    if isinstance(found[name], Column):
        columns = [replace(found[name], name="")]
    else:
        columns = [Column("", values) for values in _by_channel(path, _values(path, found[name]), len(wanted.channels))]
    return Samples(columns, _rate_for(name, variables), time=_time_beside(path, name, variables, len(columns[0])))


def _leaves(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, item in tree.items():
        dtype = getattr(item, "dtype", None)
        if isinstance(item, Mapping):
            yield from _leaves(item, f"{prefix}{name}/")
        elif dtype is not None and dtype.names and item.size <= MAX_VALUES:
            yield from _leaves({each: item[each] for each in dtype.names}, f"{prefix}{name}/")
        elif dtype is not None or isinstance(item, Column):
            yield prefix + name, item


def _rate_in(name: str, item: Any) -> Rate | None:
    is_number = item.dtype.kind in "fiu" and item.size == 1
    if not is_number or rate_in_setting(name, 1.0) is None:  # so that no other number is fetched from the file
        return None
    return rate_in_setting(name, float(np.asarray(item).item()))


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def _group(path: str) -> str:
    return path.removesuffix(_name(path))


def _shape(item: Any) -> tuple[int, ...]:
    return (len(item),) if isinstance(item, Column) else tuple(item.shape)


def _under(path: Path, variable: str, found: dict[str, Any]) -> dict[str, Any]:
    """The arrays in a variable or group. MATLAB's `run.force`, `passes{2}` and `runs(2)` are paths too."""
    names = list(found)
    for spelling in (variable.strip("/"), re.sub(r"[)}]", "", re.sub(r"[.({]", "/", variable))):
        if spelling in found:
            return {spelling: found[spelling]}
        inside = [] if is_pattern(spelling) else [name for name in names if name.startswith(f"{spelling}/")]
        if chosen := inside or [names[place] for place in matches(spelling, names) or matches(f"{spelling}/*", names)]:
            return {name: found[name] for name in chosen}
    holds = some(names) or "no array or table of numbers"
    near = "" if re.search(r"\d", variable) else did_you_mean(variable, names)  # another number is another recording
    raise BenchError(f'{path}: no variable "{variable}".{near} It holds {holds}.')


def _values(path: Path, item: Any) -> Array:
    refuse_many_values(path, item.size)
    return np.array(item, dtype=float)


def _column(path: Path, name: str, item: Any) -> Column:
    return replace(item, name=name) if isinstance(item, Column) else Column(name, _values(path, item).ravel())


def _by_channel(path: Path, values: Array, count: int) -> Array:
    """Channels × samples. The card's number of channels tells which way round it lies, or else the longer side does."""
    matrix = np.atleast_2d(values.squeeze())
    if matrix.ndim > 2:
        raise BenchError(f"{path} holds an array of shape {matrix.shape}. Save one recording in each, as a matrix.")
    rows, columns = matrix.shape
    if columns == count:
        return matrix.T
    return matrix if rows == count or rows < columns else matrix.T


def _rate_for(array: str, variables: Variables) -> Rate | None:
    """The rate in the array's own group, or else in the nearest that holds it; or the only one in the file."""
    around = [path for path in variables.rates if f"{array}/".startswith(_group(path))]
    if around:
        return variables.rates[max(around, key=lambda path: len(_group(path)))]
    return next(iter(variables.rates.values())) if len(variables.rates) == 1 else None


def _time_beside(path: Path, matrix: str, variables: Variables, length: int) -> Column | None:
    for name, item in (variables.arrays | variables.beside).items():
        if name == matrix or _group(name) != _group(matrix) or math.prod(_shape(item)) != length:
            continue
        if _name(name) == "t" or is_named_as_time(_name(name)):
            return _column(path, _name(name), item)
    return None


def _refuse_another_quantity(path: Path, variable: str, channel: str) -> None:
    """A file's only vector is read under any name, such as `data`, unless that says it is something else."""

    def quantities(name: str) -> set[str]:
        return {each for each in _QUANTITIES if re.search(rf"\b({each})", words(name))}

    held, asked = quantities(_name(variable)), quantities(channel)
    if held and asked and not held & asked:
        raise BenchError(
            f'{path}: no channel "{channel}". It has {variable}. '
            f"If that is the channel, set variable: {variable} in the card's signals."
        )
