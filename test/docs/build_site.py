"""Builds docs/ as a site with search, in BUILD/site, with MkDocs Material.

The pages link to source files by relative paths, which is right on a git host. A site holds only
its own folder, so each file or folder that a link reaches becomes a page under source/.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path
from urllib.parse import unquote, urlsplit

from links import replace_targets
from listings import language_of
from page import Block, Prose, read_page, render_page
from transcripts import PROMPTS

ROOT = Path(__file__).resolve().parent.parent.parent
DOCS = ROOT / "docs"
PICTURES = (".svg", ".png")


def place(file: Path) -> Path:
    """Where a file or folder of the checkout stands among the site's pages."""
    if file.is_relative_to(DOCS) and file.suffix in (".md", *PICTURES):
        return file.relative_to(DOCS)
    # MkDocs passes over names that start with a dot.
    name = f"source/{file.relative_to(ROOT)}".replace("/.", "/dot-")
    return Path(name if file.suffix in PICTURES else f"{name}.md")


def mark_typed_lines(block: Block) -> None:
    """Left to itself, Pygments would take the % that starts a line of IR for a shell's prompt."""
    typed = [str(i) for i, line in enumerate(block.body, 1) if line.startswith(("$ ", *PROMPTS))]
    if typed:
        block.language = f'text hl_lines="{" ".join(typed)}"'


class Pages:
    """The folder that MkDocs reads. Adding a page adds all that it links to."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.added: set[Path] = set()

    def add(self, file: Path) -> None:
        if file in self.added:
            return
        self.added.add(file)
        copy = self.folder / place(file)
        copy.parent.mkdir(parents=True, exist_ok=True)
        if file.suffix in PICTURES:
            shutil.copyfile(file, copy)
        else:
            copy.write_text(self.to_markdown(file))

    def link(self, origin: Path, file: Path) -> str:
        self.add(file)
        return os.path.relpath(place(file), place(origin).parent)

    def relink(self, page: Path, target: str) -> str:
        url = urlsplit(target)
        if url.scheme or not url.path:
            return target
        file = (page.parent / unquote(url.path)).resolve()
        if not file.exists():
            sys.exit(f"{page}: error: the link {target} leads to no file")
        return url._replace(path=self.link(page, file)).geturl()

    def to_markdown(self, file: Path) -> str:
        title = f"# `{file.relative_to(ROOT)}`\n\n"
        if file.is_dir():
            children = sorted(child for child in file.iterdir() if child.name != "__pycache__")
            return title + "".join(f"- [`{c.name}`]({self.link(file, c)})\n" for c in children)
        if file.suffix != ".md":
            fence = "`" * 8
            return f'{title}{fence}{language_of(file)} linenums="1"\n{file.read_text()}{fence}\n'
        parts = read_page(file)
        relink = partial(self.relink, file)
        for part in parts:
            if isinstance(part, Prose):
                part.text = replace_targets(part.text, relink)
            else:
                part.caption = replace_targets(part.caption, relink)
                mark_typed_lines(part)
        return render_page(parts)


def read_navigation() -> list[object]:
    """A section for each heading of docs/README.md, with the page that starts each table row."""
    sections: dict[str, list[dict[str, str]]] = {}
    unlisted = {page.name for page in DOCS.glob("*.md")} - {"README.md"}
    for line in (DOCS / "README.md").read_text().splitlines():
        if line.startswith("## "):
            heading = line.removeprefix("## ")
        elif row := re.match(r"\| \[(.*?)\]\(([^/]*?\.md)\)", line):
            sections.setdefault(heading, []).append({row[1]: row[2]})
            unlisted.discard(row[2])
    if unlisted:
        sys.exit(f"docs/README.md: error: no row lists {', '.join(sorted(unlisted))}")
    return [{"Contents": "README.md"}, *({name: rows} for name, rows in sections.items())]


def pack_search(site: Path) -> None:
    """Writes what search-from-disk.js needs. Source files would crowd the book out of results."""
    index = json.loads((site / "search/search_index.json").read_text())
    index["docs"] = [
        entry for entry in index["docs"] if not entry["location"].startswith("source/")
    ]
    (site / "search/search_index.json").write_text(json.dumps(index))
    [worker] = site.glob("assets/javascripts/workers/search.*.js")
    (site / "search/search_index.js").write_text(
        f"var __index = {json.dumps(index)};\n"
        f"var __searchWorker = {json.dumps(worker.read_text())};\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    build = parser.parse_args().build.resolve()
    staging, site = build / "site-source", build / "site"

    shutil.rmtree(staging, ignore_errors=True)
    Pages(staging / "pages").add(DOCS / "README.md")
    # JSON is YAML too.
    config = {
        "INHERIT": str(DOCS / "site/mkdocs.yml"),
        "docs_dir": "pages",
        "site_dir": str(site),
        "theme": {"custom_dir": str(DOCS / "site/theme")},
        "nav": read_navigation(),
    }
    (staging / "mkdocs.yml").write_text(json.dumps(config))
    # Strict mode counts warnings, and --quiet would hide them from it.
    result = subprocess.run(["mkdocs", "build"], cwd=staging, capture_output=True, text=True)
    if result.returncode != 0:
        sys.exit(result.stdout + result.stderr)
    pack_search(site)
    print(f"Open {(site / 'index.html').as_uri()}")


if __name__ == "__main__":
    main()
