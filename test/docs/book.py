#!/usr/bin/env python3
"""Checks the listings, outputs and links of Markdown pages against the code, or refreshes them.

docs/contributing.md describes the directives.
"""

import argparse
import difflib
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from contents import refresh_row
from links import check_link, list_targets
from listings import cut_listing, language_of
from page import DIRECTIVE, Block, PageError, Prose, read_page, render_page
from transcripts import Workspace

CHECK_CASE = Path(__file__).resolve().parent.parent / "lit/support/check_case.py"


def check_case(block: Block, workspace: Workspace) -> None:
    """A program's `# out:` and `# error:` comments must say what toyc does."""
    file = workspace.scratch / "case.toy"
    file.write_text("\n".join(block.body) + "\n")
    command = [sys.executable, str(CHECK_CASE), str(file), "toyc"]
    result = subprocess.run(command, env=workspace.environment, capture_output=True, text=True)
    if result.returncode != 0:
        raise PageError(result.stdout + result.stderr)


def fill_block(block: Block, page: Path, workspace: Workspace) -> None:
    if "-->" in block.argument:
        raise PageError("'-->' would end the comment early, and show the rest on the page")
    match block.directive, block.argument:
        case "listing", request:
            file, block.body = cut_listing(workspace.root, request)
            block.language = block.language or language_of(file)
            name, link = file.relative_to(workspace.root), os.path.relpath(file, page.parent)
            block.caption = f"<sup>From [{name}]({link})</sup>"
        case "run", "" | "fails":
            block.body = workspace.run_commands(block.body, last_fails=block.argument == "fails")
            block.language = block.language or "console"
        case "repl", command if command:
            block.body = workspace.run_repl(command, block.body)
        case "file", name if re.fullmatch(r"\w[\w.-]*", name):
            (workspace.directory / name).write_text("\n".join(block.body) + "\n")
        case "unchecked", reason if reason:
            pass
        case "", _:
            check_plain_block(block, page, workspace)
        case _:
            raise PageError(f"cannot make sense of the directive '{block.directive}'")


def check_plain_block(block: Block, page: Path, workspace: Workspace) -> None:
    if re.match(r"ch\d", page.name) and block.language != "text":
        raise PageError("in a chapter, a block needs a directive unless it is a `text` diagram")
    if block.language == "toy" and any(re.search("# (out|error):", line) for line in block.body):
        check_case(block, workspace)


def check_prose(prose: Prose, following: Prose | Block | None, page: Path, root: Path) -> None:
    if DIRECTIVE.fullmatch(prose.text) and not isinstance(following, Block):
        raise PageError("a directive needs a fenced block on the next line")
    problems = [check_link(root, page, target) for target in list_targets(prose.text)]
    if any(problems):
        raise PageError("; ".join(filter(None, problems)))


def check_page(page: Path, workspace: Workspace, refresh: bool) -> list[str]:
    """Returns the page's problems. When refreshing, a stale block is mended instead."""
    name = page.relative_to(workspace.root)
    try:
        parts = read_page(page)
    except PageError as error:
        return [f"{name}: error: {error}"]
    before = render_page(parts)
    problems = []
    for part, following in zip(parts, [*parts[1:], None]):
        try:
            if isinstance(part, Block):
                fill_block(part, page, workspace)
            else:
                check_prose(part, following, page, workspace.root)
                if name == Path("docs/README.md"):
                    part.text = refresh_row(part.text, page.parent)
        except (PageError, OSError, subprocess.TimeoutExpired) as error:
            problems.append(f"{name}:{part.line}: error: {error}")

    after = render_page(parts)
    if after != before and refresh:
        page.write_text(after)
        print(f"refreshed {name}")
    elif after != before:
        lines = before.splitlines(), after.splitlines()
        problems += difflib.unified_diff(*lines, f"{name}", f"{name}, refreshed", lineterm="")
        problems.append(f"{name}: error: out of date; `./toy docs --refresh` applies this diff")
    return problems


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", type=Path, help="default: README.md and all of docs/")
    parser.add_argument("--refresh", action="store_true", help="rewrite what is out of date")
    parser.add_argument("--root", type=Path, default=Path(__file__).parent / "../..")
    parser.add_argument("--build", type=Path, help="the folder that holds bin/; default: build")
    arguments = parser.parse_args()
    root = arguments.root.resolve()
    build = (arguments.build or root / "build").resolve()

    problems = []
    for page in arguments.pages or [root / "README.md", *sorted(root.glob("docs/**/*.md"))]:
        if not (page.is_file() and page.resolve().is_relative_to(root)):
            parser.error(f"{page} is not a page of {root}")
        with tempfile.TemporaryDirectory() as scratch:
            workspace = Workspace(root, build, Path(scratch))
            problems += check_page(page.resolve(), workspace, arguments.refresh)
    sys.exit("\n".join(problems) or None)


if __name__ == "__main__":
    main()
