"""A set of definitions in the library, and what it says of each function."""

from __future__ import annotations

import json
import operator
import os
import sys
from typing import Any

from . import _library
from ._values import Layout


def encode_name(name: str) -> bytes:
    if "\0" in name:
        raise ValueError(f"{name!r} has a NUL in it")
    return os.fsencode(name)


class Program(_library.Owned):
    def __init__(self, target: str = "cpu", threads: int | None = None) -> None:
        super().__init__(_library.destroy_program)
        if threads is not None and not 0 < operator.index(threads) < 2**63:
            raise ValueError(f"threads must be 1 or more, not {threads}")
        try:
            _library.ask(_library.create_program, encode_name(target), threads or 0, self.handle)
        except _library.CompileError as error:
            raise ValueError(str(error)) from None

    def define(self, name: str, source: str | None) -> tuple[list[str], list[str]]:
        """With no source, reads the file. Gives its own host functions, and those it imports."""
        text = None if source is None else source.encode(errors="surrogatepass")
        answer = json.loads(
            _library.ask(_library.define, self.handle, encode_name(name), text, len(text or b""))
        )
        if answer["warnings"]:
            print(answer["warnings"], end="", file=sys.stderr)
        return answer["functions"], answer["imported"]

    def describe(self, function: str) -> tuple[list[Layout], Layout | None]:
        """The parameters, and the result if there is one."""
        answer = json.loads(_library.ask(_library.describe, self.handle, function.encode()))
        result = read_layout(answer["result"]) if "result" in answer else None
        return [read_layout(parameter) for parameter in answer["parameters"]], result


def read_layout(entry: dict[str, Any]) -> Layout:
    fields = [read_layout(field) for field in entry["fields"]] if "fields" in entry else None
    return Layout(entry["name"], fields, entry.get("decidesShape", False))
