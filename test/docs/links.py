"""Checks that a page's links lead to files of the project, and to headings that exist."""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

from page import Prose, read_page

CODE_SPAN = re.compile(r"(`+).+?\1")
TARGET = re.compile(r"""\]\(([^)\s]+)[^)]*\)|\b(?:href|src)="([^"]+)"|^\[[^]]+\]: +(\S+)""")
HEADING = re.compile(r"#+ +(.*)")


def list_anchors(page: Path) -> Iterator[str]:
    """Yields the names that git hosts, and the site, give to the headings."""
    for part in read_page(page):
        if isinstance(part, Prose) and (heading := HEADING.fullmatch(part.text)):
            text = re.sub(r"\]\([^)]*\)", "", heading[1])
            yield re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-")


def list_targets(text: str) -> list[str]:
    return ["".join(groups) for groups in TARGET.findall(CODE_SPAN.sub("", text))]


def check_link(root: Path, page: Path, target: str) -> str | None:
    """Returns what is wrong with the link, if anything. Other sites are not asked."""
    url = urlsplit(target)
    if url.scheme:
        return None
    file = (page.parent / unquote(url.path)).resolve() if url.path else page
    if not file.exists() or not file.is_relative_to(root):
        return f"the link {target} leads to no file of the project"
    if url.fragment and (file.suffix != ".md" or url.fragment not in list_anchors(file)):
        return f"the link {target} leads to no heading"
    return None
