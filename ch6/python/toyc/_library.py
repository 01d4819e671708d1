"""toyc.h, as ctypes sees it. ctypes releases the GIL for each call."""

from __future__ import annotations

import codecs
import ctypes
import os
import sys
from collections.abc import Callable
from ctypes import POINTER, c_char_p, c_double, c_int, c_int32, c_int64, c_size_t, c_void_p
from typing import Any

DONE, FAILED, PAUSED = range(3)
DYNAMIC = -1


class Error(Exception):
    """The text is what toyc would print: each error with its line, its caret and its notes."""

    __module__ = "toyc"


class CompileError(Error):
    __module__ = "toyc"


class RunError(Error):
    __module__ = "toyc"


class Type(ctypes.Structure):
    _fields_ = [
        ("element", c_int32),
        ("rank", c_int32),
        ("shape", POINTER(c_int64)),
        ("constant", POINTER(c_double)),
    ]


class Request(ctypes.Structure):
    _fields_ = [("function", c_char_p), ("arguments", POINTER(Type)), ("count", c_size_t)]


library = ctypes.CDLL(os.path.join(os.path.dirname(__file__), "libtoyc.so"))


def declare(name: str, result: Any, *parameters: Any) -> Callable[..., Any]:
    function = library["toyc_" + name]
    function.restype, function.argtypes = result, parameters
    return function


Handle = c_void_p
create_runner = declare("create_runner", Handle)
get_text = declare("get_text", c_void_p, Handle, POINTER(c_size_t))
create_program = declare("create_program", c_int, Handle, c_char_p, c_int64, POINTER(Handle))
destroy_program = declare("destroy_program", None, Handle, Handle)
define = declare("define", c_int, Handle, Handle, c_char_p, c_char_p, c_size_t)
describe = declare("describe", c_int, Handle, Handle, c_char_p)
compile = declare("compile", c_int, Handle, Handle, POINTER(Request), POINTER(Handle))
destroy_entry = declare("destroy_entry", None, Handle, Handle)
get_results = declare("get_results", POINTER(Type), Handle, POINTER(c_size_t))
emit = declare("emit", c_int, Handle, Handle, POINTER(Request), c_char_p)
explore = declare("explore", c_int, Handle, Handle, POINTER(Request), c_char_p)
resume = declare("resume", c_int, Handle)
cancel = declare("cancel", c_int, Handle)
free = declare("free", None, c_void_p)
# Its arguments are ctypes objects already, and declaring them would double the cost of a call.
call = library.toyc_call

# A runner is taken out of this list while it works. Popping and appending need no lock.
idle_runners: list[Handle] = []


def take_runner() -> Handle:
    try:
        return idle_runners.pop()
    except IndexError:
        if address := create_runner():
            return Handle(address)
        raise MemoryError("no room for a stack to run Toy on") from None


def read_bytes(runner: Handle) -> bytes:
    length = c_size_t()
    return ctypes.string_at(get_text(runner, length), length.value)


def read_text(runner: Handle) -> str:
    return read_bytes(runner).decode(errors="backslashreplace")


def ask(step: Callable[..., Any], *arguments: Any) -> str:
    """Runs one step of the compiler, and gives its text."""
    runner = take_runner()
    try:
        if step(runner, *arguments) == FAILED:
            raise CompileError(read_text(runner).rstrip())
        return read_text(runner)
    finally:
        idle_runners.append(runner)


def finish_call(runner: Handle, status: int) -> None:
    """Sees a call through its pauses. In each, Python gets the chance to handle signals."""
    # One character may be printed a byte at a time.
    decoder = codecs.getincrementaldecoder("utf-8")("backslashreplace")
    while status == PAUSED:
        write(decoder.decode(read_bytes(runner)))
        status = resume(runner)
    write(decoder.decode(b"", final=True))
    if status == FAILED:
        raise RunError(read_text(runner).rstrip())


def write(text: str) -> None:
    if text and sys.stdout is not None:
        sys.stdout.write(text)


class Owned:
    """A handle from the library, which is destroyed with this."""

    def __init__(self, destroy: Callable[..., None]) -> None:
        self.handle = Handle()
        self.destroy = destroy

    def __del__(self, is_finalizing: Callable[[], bool] = sys.is_finalizing) -> None:
        if self.handle and not is_finalizing():
            ask(self.destroy, self.handle)
