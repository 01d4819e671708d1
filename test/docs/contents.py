"""Reads the rows of docs/README.md, and copies each part's title and time from its page."""

import re
from dataclasses import dataclass
from pathlib import Path

from page import PageError

ROW = re.compile(r"\| \[(.*?)\]\(([^/]*?\.md)\) \|(.*)\|")
PART = re.compile(r"# (.*)\n+\*About (\d+) minutes")


@dataclass
class Row:
    title: str
    page: str
    cells: list[str]


def read_row(line: str) -> Row | None:
    row = ROW.fullmatch(line)
    return Row(row[1], row[2], [cell.strip() for cell in row[3].split("|")]) if row else None


def refresh_row(line: str, folder: Path) -> str:
    """A part's row ends in its minutes. Any other line stays as it is."""
    row = read_row(line)
    if not row or not row.cells[-1].isdigit():
        return line
    if not (part := PART.match((folder / row.page).read_text())):
        raise PageError(f"{row.page} does not open with a title and *About N minutes.*")
    return f"| [{part[1]}]({row.page}) | {row.cells[0]} | {part[2]} |"
