"""Checks that a page's links lead to files of the project, and to headings that exist."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

from page import Prose, read_page

# What looks like a link inside a code span is none, so code spans are matched too, and passed over.
LINK = re.compile(r"""(`+).+?\1|(?P<opening>\]\(|\bhref="|\bsrc=")(?P<target>[^)"\s]+)""")
HEADING = re.compile(r"#+ +(.*)")


def list_anchors(page: Path) -> Iterator[str]:
    """Yields the names that git hosts, and the site, give to the headings."""
    for part in read_page(page):
        if isinstance(part, Prose) and (heading := HEADING.fullmatch(part.text)):
            text = re.sub(r"\]\([^)]*\)", "", heading[1])
            yield re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-")


def list_targets(text: str) -> list[str]:
    return [link["target"] for link in LINK.finditer(text) if link["target"]]


def replace_targets(text: str, replace: Callable[[str], str]) -> str:
    def rewrite(link: re.Match[str]) -> str:
        return link["opening"] + replace(link["target"]) if link["target"] else link[0]

    return LINK.sub(rewrite, text)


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
