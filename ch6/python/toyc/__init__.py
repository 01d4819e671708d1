"""Toy, a tensor compiler, for NumPy arrays.

    nn = toyc.compile("def twice(x) { return x * 2; }")
    y = nn.twice(numpy.ones((2, 3), numpy.float32))

In a notebook, `%load_ext toyc` adds `%%toy` cells.
"""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from ._function import Function
from ._library import CompileError, Error, RunError
from ._page import Page
from ._program import Program

__all__ = ["CompileError", "Error", "Function", "Module", "Page", "RunError", "compile", "load"]


class Module:
    """A program. Each of its host functions is an attribute, and it has no others."""

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Function:
            raise AttributeError(name)

    def __repr__(self) -> str:
        return f"<toyc.Module with {', '.join(vars(self)) or 'no functions'}>"


def _create_module(name: str, source: str | None, target: str, threads: int | None) -> Module:
    program = Program(target, threads)
    own, imported = program.define(name, source)
    module = Module()
    vars(module).update((function, Function(program, function)) for function in own + imported)
    return module


def compile(source: str, *, target: str = "cpu", threads: int | None = None) -> Module:
    """Checks a program. Each function is compiled when it is called, for those arguments."""
    if not isinstance(source, str):
        raise TypeError(f"compile() takes a program's text, not {type(source).__name__}")
    return _create_module("<source>", source, target, threads)


def load(
    path: str | os.PathLike[str], *, target: str = "cpu", threads: int | None = None
) -> Module:
    """The same for a file."""
    return _create_module(os.fsdecode(path), None, target, threads)


def load_ipython_extension(shell: Any) -> None:
    """What `%load_ext toyc` calls."""
    from ._notebook import Notebook

    shell.register_magic_function(Notebook(shell.user_ns).run_cell, "cell", "toy")
