"""%check-layout ROOT: includes lead only to earlier chapters, and no lesson includes a tool."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from case import exit_with

LAYERS = ["common", "ch1", "ch2", "ch3", "ch4", "ch5", "ch6", "ch7", "test"]
OPENINGS = {".h": "//", ".cpp": "//", ".py": '"""'}
INCLUDE = re.compile(r'^\s*#\s*include\s*["<](.*?)[">]', re.MULTILINE)


def is_lesson(name: Path) -> bool:
    return name.parts[0] != "test" and name.parts[1] not in ("tools", "main.cpp", "library.cpp")


def check_file(name: Path, text: str) -> Iterator[str]:
    if not re.sub(r"\A#!.*\n", "", text).startswith(OPENINGS[name.suffix]):
        yield f"{name}: no opening comment"
    later_layers = LAYERS[LAYERS.index(name.parts[0]) + 1 :]
    for include in INCLUDE.findall(text):
        layer = include.split("/")[0]
        if layer in later_layers:
            yield f"{name}: includes {include}, from a later layer"
        elif "/tools/" in include and is_lesson(name):
            yield f"{name}: includes {include}, which is a tool"
        elif layer in (".", ".."):
            yield f"{name}: includes {include}, which is not written from the root"


def check_tree(root: Path) -> Iterator[str]:
    files = [
        f for layer in LAYERS for f in sorted(root.glob(f"{layer}/**/*")) if f.suffix in OPENINGS
    ]
    if not files:
        yield f"{root} has no source files"
    for file in files:
        yield from check_file(file.relative_to(root), file.read_text(encoding="utf-8"))


if __name__ == "__main__":
    exit_with(check_tree(Path(sys.argv[1])))
