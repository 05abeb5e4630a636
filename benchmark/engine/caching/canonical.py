"""Pickles without what differs between two processes, so that the bytes can be a cache key. Not to be loaded."""

from __future__ import annotations

import dis
import inspect
import io
import sys
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from ...cache import digest

# What Python itself keeps in a class: addresses, caches and line numbers.
BOOKKEEPING = {"__dict__", "__weakref__", "__slotnames__", "__firstlineno__", "_abc_impl"}


class CanonicalPickler(cloudpickle.Pickler):  # type: ignore[misc]
    """A function or class that can be imported goes by its name, and any other by its content.

    `modules` gathers the modules that it meets.
    """

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.modules: set[str] = set()

    def reducer_override(self, value: Any) -> Any:
        module = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
        if isinstance(module, str):
            self.modules.add(module)
        if not isinstance(value, FunctionType | type) or module == "builtins" or _has_importable_name(value):
            return super().reducer_override(value)
        # The content is given as state, which may refer back to the object.
        if isinstance(value, type):
            members = {name: member for name, member in vars(value).items() if name not in BOOKKEEPING}
            return list, ([value.__name__, value.__bases__],), members
        if module == "__main__":
            self.modules.update(_compiled_imports(value.__code__))
        return list, ([_code_digest(value.__code__)],), _function_state(value)


def _has_importable_name(value: FunctionType | type) -> bool:
    found: Any = None if value.__module__ == "__main__" else sys.modules.get(value.__module__)
    for name in value.__qualname__.split("."):
        found = getattr(found, name, None)
    return found is value


def _function_state(function: FunctionType) -> tuple[Any, ...]:
    steps = _instructions(function.__code__)
    read = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    used_globals = [(name, function.__globals__[name]) for name in sorted(read & function.__globals__.keys())]
    return used_globals, function.__closure__, function.__defaults__, function.__kwdefaults__, vars(function)


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    """Of a function, and of all that is defined inside it."""
    yield from dis.get_instructions(code)
    for inner in filter(inspect.iscode, code.co_consts):
        yield from _instructions(inner)


def _code_digest(code: CodeType) -> str:
    """Without the file's name, which in a notebook holds the kernel's process number."""

    def stable(constant: Any) -> Any:
        if isinstance(constant, frozenset):
            return sorted(map(repr, constant))
        return _code_digest(constant) if isinstance(constant, CodeType) else constant

    names = (code.co_names, code.co_varnames, code.co_freevars, code.co_argcount, code.co_flags)
    return digest(code.co_code, code.co_exceptiontable, names, [stable(each) for each in code.co_consts])


def _compiled_imports(code: CodeType) -> Iterator[str]:
    """The imports inside a function that has no source file."""
    module = ""
    for step in _instructions(code):
        if step.opname == "IMPORT_NAME":
            module = step.argval
            yield module
        elif step.opname == "IMPORT_FROM":
            yield f"{module}.{step.argval}"
