"""Reads a Markdown page as a row of prose lines and fenced blocks, and writes it back."""

import re
from dataclasses import dataclass
from pathlib import Path

FENCE = re.compile(r"( *)(`{3,})(.*)")
DIRECTIVE = re.compile(r" *<!-- *([a-z]+)(?:: *(.*?))? *--> *")
CAPTION = re.compile(r" *<sup>From \[.*</sup>")


class PageError(Exception):
    """A mistake that refreshing the page cannot mend."""


@dataclass
class Prose:
    line: int
    text: str

    def render(self) -> list[str]:
        return [self.text]


@dataclass
class Block:
    """A fenced block. `directive` and `argument` come from the comment on the line above it."""

    line: int
    indent: str
    fence: str
    language: str
    body: list[str]
    directive: str = ""
    argument: str = ""
    caption: str = ""

    def render(self) -> list[str]:
        lines = [self.fence + self.language, *self.body, self.fence]
        lines += [self.caption] if self.caption else []
        return [(self.indent + line).rstrip() for line in lines]


def read_block(lines: list[str], start: int, opening: re.Match[str]) -> tuple[Block, int]:
    """Returns the block that opens at lines[start], and the index of the line after it."""
    indent, fence, language = opening.groups()
    end = next((i for i in range(start + 1, len(lines)) if lines[i].strip() == fence), None)
    if end is None:
        raise PageError(f"the block on line {start + 1} is never closed")
    body = [line.removeprefix(indent) for line in lines[start + 1 : end]]
    block = Block(start + 1, indent, fence, language, body)
    if start > 0 and (comment := DIRECTIVE.fullmatch(lines[start - 1])):
        block.directive, block.argument = comment[1], comment[2] or ""
    if end + 1 < len(lines) and CAPTION.fullmatch(lines[end + 1]):
        end += 1
        block.caption = lines[end].strip()
    return block, end + 1


def read_page(path: Path) -> list[Prose | Block]:
    lines = path.read_text().splitlines()
    parts: list[Prose | Block] = []
    index = 0
    while index < len(lines):
        if opening := FENCE.fullmatch(lines[index]):
            block, index = read_block(lines, index, opening)
            parts.append(block)
        else:
            parts.append(Prose(index + 1, lines[index]))
            index += 1
    return parts


def render_page(parts: list[Prose | Block]) -> str:
    return "".join(line + "\n" for part in parts for line in part.render())
