"""Writes what docs/site/theme/search.js searches: the site's sections, and the source files.

Beside its text, an entry has the names that it goes by. They tell the place that explains a word
from the places that only use it.
"""

import json
import re
from dataclasses import asdict, dataclass, field
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import urljoin

HEADINGS = ("h1", "h2", "h3", "h4")
GLOSSARY = "glossary.html"


@dataclass
class Entry:
    url: str
    page: str
    title: str
    prose: str = ""
    code: str = ""
    # The glossary's terms that it explains, or the name of its file.
    terms: list[str] = field(default_factory=list)
    # What it puts in italics, and the code that starts the rows of a reference's tables.
    defines: list[str] = field(default_factory=list)
    # The texts of the links that lead to it.
    called: list[str] = field(default_factory=list)


class PageReader(HTMLParser):
    """Cuts the article of a built page into one entry for each heading."""

    def __init__(self, url: str, html: str) -> None:
        super().__init__()
        self.url = url
        self.entries: list[Entry] = []
        self.links: list[tuple[Entry, str, str]] = []
        self.texts: dict[str, str] = {}  # Of each element that is open, so far.
        self.target = ""
        self.is_in_row_name = False
        self.feed(html[html.index("<h1") : html.index("</article>")])

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = dict(attrs)
        if tag in HEADINGS:
            anchor = f"#{attributes['id']}" if self.entries else ""
            page = self.entries[0].title if self.entries else ""
            self.entries.append(Entry(self.url + anchor, page, ""))
        elif tag == "a":
            self.target = urljoin(self.url, attributes.get("href"))
        elif tag == "tr":
            # The reference explains things in tables. Those of the chapters mostly compare them.
            self.is_in_row_name = not re.match(r"ch\d", self.url)
        if tag in (*HEADINGS, "a", "code", "em", "pre", "sup"):
            self.texts[tag] = ""

    def handle_data(self, data: str) -> None:
        if data == "¶":
            return
        for tag in self.texts:
            self.texts[tag] += data
        if "code" not in self.texts and re.search(r"\w", data):
            self.is_in_row_name = False
        if "pre" in self.texts:
            self.entries[-1].code += data
        elif self.texts.keys().isdisjoint((*HEADINGS, "sup")):
            self.entries[-1].prose += data

    def handle_endtag(self, tag: str) -> None:
        entry, text = self.entries[-1], self.texts.pop(tag, "")
        if tag in HEADINGS:
            entry.title = text
        elif tag == "em" or (tag == "code" and self.is_in_row_name):
            entry.defines.append(text)
        elif tag == "a" and text:
            self.links.append((entry, self.target, text))
        elif tag in ("td", "th"):
            self.is_in_row_name = False


def list_sections(site: Path, urls: list[str]) -> list[Entry]:
    pages = [PageReader(url, (site / url).read_text()) for url in urls]
    sections = {entry.url: entry for page in pages for entry in page.entries}
    explained = set()
    for origin, target, text in (link for page in pages for link in page.links):
        if target not in sections or target.startswith(GLOSSARY):
            continue
        if not origin.url.startswith(f"{GLOSSARY}#"):
            sections[target].called.append(text)
        elif origin.url not in explained:
            # A term's first link is to its explanation. "Term (synonym, synonym)" has three names.
            explained.add(origin.url)
            sections[target].terms += re.split(r", | \(", origin.title.removesuffix(")"))
    for entry in sections.values():
        entry.prose = " ".join(entry.prose.split())
    return list(sections.values())


def describe_file(url: str, name: Path, text: str) -> Entry:
    return Entry(url, "Source", str(name), code=text, terms=[str(name), name.name])


def write_search_index(site: Path, urls: list[str], files: list[Entry]) -> None:
    """`urls` are the pages, in reading order."""
    index = {
        "sections": [asdict(entry) for entry in list_sections(site, urls)],
        "files": [asdict(entry) for entry in files],
    }
    # It is a script, because a page that is opened from the disk may not fetch data.
    (site / "search-index.js").write_text(f"const searchIndex = {json.dumps(index)};\n")
