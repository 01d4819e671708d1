"""Python's values as Toy's, and back: a struct is its tensors, one after another."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

F64, F32 = np.dtype(np.float64), np.dtype(np.float32)
ELEMENT_TYPES = [F64, F32]  # In the order of toyc_element.


class Layout(NamedTuple):
    """Of a parameter, a field or a result."""

    name: str
    fields: list[Layout] | None  # None for a tensor.
    decides_shape: bool = False


def list_tensors(layout: Layout, path: str) -> Iterator[str]:
    """A name such as `net.w` for each."""
    if layout.fields is None:
        yield path
    for field in layout.fields or []:
        yield from list_tensors(field, f"{path}.{field.name}")


def take_apart(value: Any, layout: Layout, path: str, tensors: list[Any]) -> None:
    if layout.fields is None:
        return tensors.append(value)
    names = [field.name for field in layout.fields]
    if isinstance(value, tuple) and set(getattr(value, "_fields", [""])) == set(names):
        value = [getattr(value, name) for name in names]  # Its own order may be another.
    elif isinstance(value, Mapping) and value.keys() == set(names):
        value = [value[name] for name in names]
    elif not isinstance(value, tuple) or len(value) != len(names):
        raise TypeError(
            f"'{path}' is a struct: it takes a dict or a tuple of {', '.join(names) or 'nothing'}, "
            f"not {describe_value(value)}"
        )
    for part, field in zip(value, layout.fields):
        take_apart(part, field, f"{path}.{field.name}", tensors)


def describe_value(value: Any) -> str:
    if isinstance(value, Mapping):
        return f"a dict of {', '.join(map(str, value)) or 'nothing'}"
    return f"a tuple of {len(value)}" if isinstance(value, tuple) else type(value).__name__


def put_together(layout: Layout, tensors: Iterator[Any]) -> Any:
    if layout.fields is None:
        return next(tensors)
    if layout.fields and layout.fields[0].name:
        return {field.name: put_together(field, tensors) for field in layout.fields}
    return tuple([put_together(field, tensors) for field in layout.fields])


def convert(value: Any, path: str) -> NDArray[Any]:
    """An array that compiled code can read. It is a copy only if it has to be."""
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"'{path}' is not a tensor: {error}") from None
    if array.dtype.kind not in "biuf":
        found = type(value).__name__ if array.dtype.kind == "O" else array.dtype
        raise TypeError(f"'{path}' takes real numbers, not {found}")
    is_narrow = array.dtype.kind == "f" and array.dtype.itemsize <= 4
    return np.require(array, F32 if is_narrow else F64, ["C", "ALIGNED"])


def locate(array: Any) -> int:
    """The address of the elements."""
    try:
        return ctypes.addressof(ctypes.c_char.from_buffer(array))
    except (TypeError, ValueError):  # It is read-only or empty. This way takes three times as long.
        return int(array.ctypes.data)
