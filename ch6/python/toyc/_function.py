"""A Toy function as a Python one: binds its arguments, and finds the entry for their types."""

from __future__ import annotations

import functools
import os
import tempfile
from typing import Any

import numpy as np

from . import _library
from ._entry import Entry, Key, make_request
from ._page import Page
from ._program import Program, encode_name
from ._values import ELEMENT_TYPES, F64, convert, list_tensors, locate, put_together, take_apart

MAX_ENTRIES = 256  # For each function. The least recently used makes way.
NUMBERS = (float, int, np.integer)
SCALAR = ((), F64)


class Version:
    """A function as the program now defines it. Only a notebook has later versions."""

    def __init__(self, program: Program, name: str) -> None:
        self.name = name
        self.parameters, self.result = program.describe(name)
        self.has_structs = any(each.fields is not None for each in self.parameters)
        self.tensors = [
            (path, each.decides_shape and each.fields is None)
            for each in self.parameters
            for path in list_tensors(each, each.name)
        ]
        self.get_entry = functools.lru_cache(MAX_ENTRIES)(functools.partial(Entry, program, name))

    def bind(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Any]:
        """The value of each tensor, in order."""
        names = [parameter.name for parameter in self.parameters]
        by_name = names[len(args) :]
        if len(args) > len(names) or kwargs.keys() != set(by_name):
            given = ", ".join([f"{len(args)} by position", *map(repr, kwargs)])
            raise TypeError(f"{self.name}({', '.join(names)}) cannot take these arguments: {given}")
        tensors: list[Any] = []
        for value, parameter in zip([*args, *map(kwargs.get, by_name)], self.parameters):
            take_apart(value, parameter, parameter.name, tensors)
        return tensors

    def prepare(self, args: Any, kwargs: dict[str, Any]) -> tuple[Key, list[float], list[Any]]:
        """The key, the values of the slots, and the copies that must outlive the call."""
        if kwargs or self.has_structs or len(args) != len(self.parameters):
            args = self.bind(args, kwargs)
        key: list[Any] = []
        slots, copies = [], []
        for value, (path, decides_shape) in zip(args, self.tensors):
            if type(value) is np.ndarray and value.dtype in ELEMENT_TYPES and value.flags.carray:
                pass  # The usual case, which `convert` would take longer to find.
            elif not isinstance(value, NUMBERS):
                value = convert(value, path)
                copies.append(value)
            elif decides_shape:
                key.append(float(value).hex())
                continue
            else:
                key.append(SCALAR)
                slots.append(float(value))
                continue
            key.append((value.shape, value.dtype))
            slots.append(locate(value) if value.ndim else value.item())
        return tuple(key), slots, copies


class Function:
    """It is compiled at the first call for each set of shapes and element types."""

    def __init__(self, program: Program, name: str) -> None:
        self.__name__ = name
        self._program = program
        self._version: Version | None = None

    def _get_version(self) -> Version:
        self._version = version = self._version or Version(self._program, self.__name__)
        return version

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        version = self._version or self._get_version()
        key, slots, _copies = version.prepare(args, kwargs)
        results = version.get_entry(key).call(slots)
        return version.result and put_together(version.result, iter(results))

    def emit(self, kind: str, /, *args: Any, **kwargs: Any) -> str:
        """What `toyc -opt -emit=KIND` gives for a call with these arguments. It runs nothing."""
        request = self._make_request(args, kwargs)
        return _library.ask(_library.emit, self._program.handle, request, encode_name(kind))

    def explore(self, /, *args: Any, **kwargs: Any) -> Page:
        """The explorer's page for a call with these arguments. It runs nothing."""
        request = self._make_request(args, kwargs)
        with tempfile.TemporaryDirectory() as folder:
            path = os.path.join(folder, "page.html")
            _library.ask(_library.explore, self._program.handle, request, os.fsencode(path))
            with open(path, encoding="utf-8") as file:
                return Page(file.read())

    def _make_request(self, args: Any, kwargs: dict[str, Any]) -> _library.Request:
        return make_request(self.__name__, self._get_version().prepare(args, kwargs)[0])

    def __deepcopy__(self, memo: object) -> Function:
        return self  # As a Python function does. A handle must have one owner.

    def __repr__(self) -> str:
        return f"<toyc.Function {self.__name__}>"
