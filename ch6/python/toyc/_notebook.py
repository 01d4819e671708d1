"""`%%toy` cells. They share one program, in which a later definition replaces an earlier one."""

from __future__ import annotations

import importlib
from typing import Any

from ._function import Function
from ._library import Error
from ._program import Program


class Notebook:
    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace
        self.program = Program()
        self.functions: dict[str, Function] = {}
        self.cell_count = 0

    def run_cell(self, line: str, cell: str) -> None:
        """Defines a cell's Toy functions in the notebook, and runs its `main` if it has one.

        %%toy --explore    also shows the explorer for that run
        """
        # Only a notebook has IPython.
        ipython = importlib.import_module("IPython")
        if line.split() not in ([], ["--explore"]):
            raise ipython.core.error.UsageError(f"%%toy takes only --explore, not {line!r}")
        try:
            has_main = "main" in self.define(cell)
            if line.split() and not has_main:
                raise ipython.core.error.UsageError(
                    "%%toy --explore needs a main; for any other function, call f.explore(...)"
                )
            if line.split():
                ipython.display.display(self.functions["main"].explore())
            if has_main:
                self.functions["main"]()
        except Error as error:
            # IPython shows this in place of a traceback, which would be all of our own frames.
            lines = [f"{type(error).__name__}: {error}"]
            setattr(error, "_render_traceback_", lambda: lines)
            raise

    def define(self, cell: str) -> list[str]:
        self.cell_count += 1
        # The blank line stands for `%%toy`, so that lines have the numbers that the editor shows.
        own, _ = self.program.define(f"<cell {self.cell_count}>", "\n" + cell)
        for function in self.functions.values():
            function._version = None  # It may call one that has been replaced.
        for name in own:
            self.namespace[name] = self.functions.setdefault(name, Function(self.program, name))
        return own
