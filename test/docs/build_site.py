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

from contents import Row, read_row
from links import replace_targets
from listings import find_listing, language_of
from page import Block, PageError, Prose, read_page, render_page
from search_index import Entry, describe_file, write_search_index
from transcripts import PROMPTS, split_commands

ROOT = Path(__file__).resolve().parent.parent.parent
DOCS = ROOT / "docs"
# What is copied as it is, and not made into a page.
DATA = (".svg", ".png", ".npy")


def place(file: Path) -> Path:
    """Where a file or folder of the checkout stands among the site's pages."""
    if file.is_relative_to(DOCS) and file.suffix in (".md", *DATA):
        return file.relative_to(DOCS)
    # MkDocs passes over names that start with a dot.
    name = f"source/{file.relative_to(ROOT)}".replace("/.", "/dot-")
    return Path(name if file.suffix in DATA else f"{name}.md")


def list_typed_lines(block: Block) -> list[int]:
    """The lines of a transcript that the reader types, counted from 1."""
    typed: list[int] = []
    for index, line in enumerate(block.body):
        if line.startswith("$ "):
            command = split_commands(block.body[index:])[0]
            typed += range(index + 1, index + 1 + len(command))
        elif (line + " ").startswith((*PROMPTS, ">>> ")):
            typed.append(index + 1)
    return typed


def name_listed_lines(block: Block) -> str:
    """The end of the link to a listing's file. Kept in the page, it would go stale at each edit."""
    try:
        _file, span = find_listing(ROOT, block.argument)
    except PageError:
        # book.py reports that. A reader who has changed the source still gets a site.
        return ""
    return f"#L{span.start + 1}-L{span.stop}"


def adapt_block(block: Block) -> None:
    if block.directive == "listing":
        lines = name_listed_lines(block)
        caption = replace_targets(block.caption, lambda target: target + lines)
        # With no empty line between them, the block would land inside the caption's paragraph.
        block.caption = f"\n{block.indent}{caption}"
    elif typed := list_typed_lines(block):
        # Left to itself, Pygments would take the % that starts a line of IR for a shell's prompt.
        block.language = f'text hl_lines="{" ".join(map(str, typed))}"'
    elif block.language == "text" and not block.directive:
        block.language = "{ .text .diagram }"


def adapt_prose(prose: Prose) -> None:
    r"""In a table a git host needs `\|` for `|` even in code, where MkDocs would show the `\`."""
    if prose.text.lstrip().startswith("|"):
        prose.text = re.sub(r"(`+).+?\1", lambda code: code[0].replace(r"\|", "|"), prose.text)


class Pages:
    """The folder that MkDocs reads. Adding a page adds all that it links to."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.added: set[Path] = set()
        self.sources: list[Entry] = []

    def add(self, file: Path) -> None:
        if file in self.added:
            return
        self.added.add(file)
        copy = self.folder / place(file)
        copy.parent.mkdir(parents=True, exist_ok=True)
        if file.suffix in DATA:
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
        name = file.relative_to(ROOT)
        title = f'---\ntitle: "{name}"\n---\n# `{name}`\n\n'
        if file.is_dir():
            children = sorted(child for child in file.iterdir() if child.name != "__pycache__")
            return title + "".join(f"- [`{c.name}`]({self.link(file, c)})\n" for c in children)
        if file.suffix != ".md":
            fence, text = "`" * 8, file.read_text().removesuffix("\n")
            url = place(file).with_suffix(".html")
            self.sources.append(describe_file(str(url), name, text))
            return f"{title}{fence}{{ .{language_of(file)} .file }}\n{text}\n{fence}\n"
        parts = read_page(file)
        relink = partial(self.relink, file)
        for part in parts:
            if isinstance(part, Prose):
                adapt_prose(part)
                part.text = replace_targets(part.text, relink)
            else:
                adapt_block(part)
                part.caption = replace_targets(part.caption, relink)
        return render_page(parts)


def read_contents() -> dict[str, list[Row]]:
    """For each heading of docs/README.md, the rows of its table."""
    sections: dict[str, list[Row]] = {}
    unlisted = {page.name for page in DOCS.glob("*.md")} - {"README.md"}
    for line in (DOCS / "README.md").read_text().splitlines():
        if line.startswith("## "):
            heading = line.removeprefix("## ")
        elif row := read_row(line):
            sections.setdefault(heading, []).append(row)
            unlisted.discard(row.page)
    if unlisted:
        sys.exit(f"docs/README.md: error: no row lists {', '.join(sorted(unlisted))}")
    return sections


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    build = parser.parse_args().build.resolve()
    staging, site = build / "site-source", build / "site"

    shutil.rmtree(staging, ignore_errors=True)
    pages = Pages(staging / "pages")
    # Search should find any file of the compiler, linked or not.
    for start in [DOCS / "README.md", ROOT / "common", *sorted(ROOT.glob("ch[0-9]"))]:
        pages.add(start)
    contents = read_contents()
    sections = [{name: [{row.title: row.page} for row in rows]} for name, rows in contents.items()]
    # JSON is YAML too.
    config = {
        "INHERIT": str(DOCS / "site/mkdocs.yml"),
        "docs_dir": "pages",
        "site_dir": str(site),
        "theme": {"custom_dir": str(DOCS / "site/theme")},
        "nav": [{"Contents": "README.md"}, *sections],
    }
    (staging / "mkdocs.yml").write_text(json.dumps(config))
    # Strict mode counts warnings, and --quiet would hide them from it.
    result = subprocess.run(["mkdocs", "build"], cwd=staging, capture_output=True, text=True)
    if result.returncode != 0:
        sys.exit(result.stdout + result.stderr)
    urls = [row.page.removesuffix(".md") + ".html" for rows in contents.values() for row in rows]
    write_search_index(site, [*urls, "index.html"], pages.sources)
    print(f"Open {(site / 'index.html').as_uri()}")


if __name__ == "__main__":
    main()
