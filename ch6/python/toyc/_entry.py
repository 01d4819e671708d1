"""One compiled version of a function: passes slots in, and makes arrays of those that come out."""

from __future__ import annotations

import ctypes
import functools
import math
import struct
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _library
from ._library import DYNAMIC, call, idle_runners, take_runner
from ._program import Program
from ._values import ELEMENT_TYPES, F32, F64

# What an entry is compiled for. Each argument has its shape and its dtype, or else is a static
# scalar, spelled by `float.hex` so that NaN equals itself and -0 differs from 0.
TensorType = tuple[tuple[int, ...], "np.dtype[Any]"]
Key = tuple[TensorType | str, ...]


def make_request(function: str, key: Key) -> _library.Request:
    types = (_library.Type * len(key))()
    for made, argument in zip(types, key):
        if isinstance(argument, str):
            made.constant = ctypes.pointer(ctypes.c_double(float.fromhex(argument)))
        else:
            shape, dtype = argument
            made.element, made.rank = ELEMENT_TYPES.index(dtype), len(shape)
            made.shape = (ctypes.c_int64 * len(shape))(*shape)
    return _library.Request(function.encode(), types, len(key))


def describe_slots(types: Sequence[TensorType]) -> struct.Struct:
    scalars = {F64: "d", F32: "f4x"}
    codes = [
        "q" * (1 + shape.count(DYNAMIC)) if shape else scalars[dtype] for shape, dtype in types
    ]
    return struct.Struct("=" + "".join(codes))


def free_buffer(buffer: Any, free: Any = _library.free, locate: Any = ctypes.addressof) -> None:
    """It brings its own functions, since an array may outlive this module's names."""
    if not buffer._b_needsfree_:  # A copy of it has memory of its own.
        free(locate(buffer))


@functools.lru_cache(maxsize=1024)
def get_buffer_class(shape: tuple[int, ...], dtype: np.dtype[Any]) -> Any:
    """For the base of a result's array: bytes that lie in the library, and are freed with it."""
    size = math.prod(shape) * dtype.itemsize
    members = {"_type_": ctypes.c_char, "_length_": size, "__del__": free_buffer}
    return type("Buffer", (ctypes.Array,), members)


class Entry(_library.Owned):
    def __init__(self, program: Program, function: str, key: Key) -> None:
        super().__init__(_library.destroy_entry)
        _library.ask(_library.compile, program.handle, make_request(function, key), self.handle)
        count = ctypes.c_size_t()
        found = _library.get_results(self.handle, count)
        results = [
            (tuple(result.shape[: result.rank]), ELEMENT_TYPES[result.element])
            for result in found[: count.value]
        ]
        self.pack = describe_slots([each for each in key if not isinstance(each, str)]).pack
        slots = describe_slots(results)
        self.unpack, self.make_slots = slots.unpack, ctypes.c_char * slots.size
        self.layouts = [
            (shape, dtype, None if DYNAMIC in shape else get_buffer_class(shape, dtype))
            for shape, dtype in results
        ]

    def call(self, arguments: list[float]) -> list[Any]:
        """Takes each scalar's value, and each array's address."""
        slots = self.make_slots()
        runner = take_runner()
        try:
            if status := call(runner, self.handle, self.pack(*arguments), slots):
                _library.finish_call(runner, status)
        except BaseException:
            _library.cancel(runner)
            if any(slots.raw):  # Ctrl-C came just as it got done. Dropping the results frees them.
                self.take_results(slots)
            raise
        finally:
            idle_runners.append(runner)
        return self.take_results(slots)

    def take_results(self, slots: Any) -> list[Any]:
        values, results = iter(self.unpack(slots)), []
        for shape, dtype, buffer_class in self.layouts:
            value = next(values)
            if not shape:
                results.append(dtype.type(value))
                continue
            if not buffer_class:
                shape = tuple([next(values) if size == DYNAMIC else size for size in shape])
                buffer_class = get_buffer_class(shape, dtype)
            results.append(np.ndarray(shape, dtype, buffer_class.from_address(value)))
        return results
