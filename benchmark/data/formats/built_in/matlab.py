"""MATLAB's MAT files, through mat-io."""

from __future__ import annotations

import math
import re
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ....errors import BenchError
from ....registry import register_format
from ...archives import refuse_many_values
from ...names import matches
from ..reading import kept
from ..samples import Column, Samples, Wanted
from ..variables import Variables, choose
from .hdf5 import hdf5_variables


@register_format("matlab", suffixes=".mat")
def read_matlab(path: Path, wanted: Wanted) -> Samples:
    """Matrices, structs, cell arrays, tables and timetables, from v4 to v7.3. Other objects are passed over."""
    variable = wanted.layout.variable
    if variable is None:
        return choose(path, _variables(path, None), wanted)
    outermost = re.split(r"[./({]", variable.strip("/"))[0]
    return choose(path, kept(_variables, path, outermost), wanted)


def _variables(path: Path, outermost: str | None) -> Variables:
    """All that the file holds; or one variable, with the single numbers and the times beside it."""
    import h5py
    import pandas as pd

    with warnings.catch_warnings(action="ignore"), pd.option_context("future.infer_string", True):
        import matio  # it sets that option for the whole process, and the block puts it back

    if h5py.is_hdf5(path):
        with h5py.File(path) as file:
            _refuse_unsafe(path, file)
            is_matlabs = all("MATLAB_class" in file[name].attrs for name in file if not name.startswith("#"))
        if not is_matlabs:  # Octave and Python programs also write HDF5 under this ending
            return hdf5_variables(path)
    listed = matio.whosmat(path)
    names = list(listed)
    if outermost and (places := matches(outermost, names)):
        beside = [name for name, (shape, kind) in listed.items() if _may_give_the_rate(name, shape, kind or "")]
        names = list(dict.fromkeys([*(names[place] for place in places), *beside]))
    refuse_many_values(path, max((math.prod(listed[name][0]) for name in names), default=0))
    with warnings.catch_warnings(action="ignore"):  # about objects that are passed over
        loaded = matio.load_from_mat(path, variable_names=names)
    return Variables.of({name: _plain(value) for name, value in loaded.items() if not name.startswith("__")})


def _may_give_the_rate(name: str, shape: tuple[int, ...], kind: str) -> bool:
    is_number = math.prod(shape) == 1 and kind.startswith(("double", "single", "int", "uint"))
    return is_number or name.lower() in ("t", "time")


def _refuse_unsafe(path: Path, file: Any) -> None:
    """A v7.3 file is HDF5, which can declare huge arrays inside a struct, and can point into other files."""
    import h5py

    def check(name: str, link: Any) -> None:
        item = file[name] if isinstance(link, h5py.HardLink) else None
        if item is None or (isinstance(item, h5py.Dataset) and (item.external or item.is_virtual)):
            raise BenchError(f"{path}: {name} is a link, which MATLAB does not write. Save the file from MATLAB.")
        if isinstance(item, h5py.Dataset):
            refuse_many_values(path, item.size or 0)

    file.visititems_links(check)


def _plain(value: Any) -> Any:
    """Structs, cell arrays and tables as nested dictionaries. Cells are numbered from 1, as MATLAB does."""
    import pandas as pd

    if isinstance(value, pd.DataFrame):
        table = value.reset_index() if value.index.dtype.kind in "mM" else value  # a timetable's index is its time
        return {str(name): Column.of(str(name), cells) for name, cells in table.items()}
    if isinstance(value, Mapping):
        return {str(name): _plain(item) for name, item in value.items()}
    if type(value) is not np.ndarray:
        return None
    if value.dtype.names:
        items = [{name: _plain(each[name]) for name in value.dtype.names} for each in value.ravel(order="F")]
    elif value.dtype.kind == "O":
        items = [_plain(each) for each in value.ravel(order="F")]
    else:
        return value
    if len(items) == 1 and value.dtype.names:
        return items[0]
    return {str(number): item for number, item in enumerate(items, start=1)}
