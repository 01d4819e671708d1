"""Cuts a listing out of a source file, by the text of its lines, so the source needs no marks."""

import re
import textwrap
from pathlib import Path

from page import PageError

REQUEST = re.compile(r'(\S+)(?: from "(.+?)"(?: (to|until) "(.+)")?)?')
NOT_CPP_CODE = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'|//.*|/\*.*?\*/""")
NOT_TOY_CODE = re.compile(r'"[^"]*"|#.*')
LANGUAGES = {
    ".h": "cpp",
    ".ll": "llvm",
    ".py": "python",
    ".txt": "cmake",
    ".test": "text",
    ".patch": "diff",
}


def find_only(lines: list[str], anchor: str) -> int:
    found = [index for index, line in enumerate(lines) if anchor in line]
    if not found:
        raise PageError(f'no line holds "{anchor}"')
    if len(found) > 1:
        raise PageError(f'"{anchor}" is ambiguous: it is on lines {[i + 1 for i in found]}')
    return found[0]


def find_next(lines: list[str], anchor: str, start: int) -> int:
    for index in range(start, len(lines)):
        if anchor in lines[index]:
            return index
    raise PageError(f'no line from {start + 1} on holds "{anchor}"')


def find_definition(lines: list[str], start: int, not_code: re.Pattern[str]) -> range:
    """The definition or statement that opens at lines[start], with the comment above it."""
    first = start
    while first > 0 and lines[first - 1].lstrip().startswith(("//", "# ", "template <")):
        first -= 1
    depth = 0
    for last in range(start, len(lines)):
        code = not_code.sub("", lines[last]).rstrip()
        depth += sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))
        if depth <= 0 and code.endswith(("}", ";")):
            return range(first, last + 1)
    raise PageError(f"the definition on line {start + 1} has no end")


def find_listing(root: Path, request: str) -> tuple[Path, range]:
    """Returns the file that a `listing` directive names, and which lines, counted from 0."""
    if not (match := REQUEST.fullmatch(request)):
        raise PageError('expected FILE, FILE from "TEXT", or FILE from "TEXT" to "TEXT"')
    name, first, word, last = match.groups()
    file = root / name
    if not file.is_file():
        raise PageError(f"there is no file {name}")
    lines = file.read_text().splitlines()
    if not first:
        return file, range(len(lines))
    start = find_only(lines, first)
    if not last:
        not_code = NOT_TOY_CODE if file.suffix == ".toy" else NOT_CPP_CODE
        return file, find_definition(lines, start, not_code)
    end = find_next(lines, last, start) + 1 if word == "to" else find_next(lines, last, start + 1)
    while not lines[end - 1].strip():
        end -= 1
    return file, range(start, end)


def cut_listing(root: Path, request: str) -> tuple[Path, list[str]]:
    file, span = find_listing(root, request)
    lines = file.read_text().splitlines()[span.start : span.stop]
    return file, textwrap.dedent("\n".join(lines)).rstrip().splitlines()


def language_of(file: Path) -> str:
    return LANGUAGES.get(file.suffix, file.suffix.removeprefix(".") or "text")
