"""Fails unless some test expects each message of the compiler: `check_messages.py ROOT`.

A message is a string, or several joined by `+`, in a statement that reports something. A test
expects it if it has three words in a row that are in no other message, or else the whole of it.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from case import exit_with

STRING = r'R"\(.*?\)"|"(?:\\.|[^"\\\n])*"'
TOKEN = re.compile(
    rf"""(?://|#include)[^\n]*|'(?:\\.|[^'\\])'|((?:(?:{STRING})\s*)+)|[^"'/#;R]+|.""", re.DOTALL
)
REPORTS = re.compile(
    r"\b(error|note|report|refuse|fail\w*|require\w*|takeError)\(|"
    r"\b(LocatedError|SiteError|Diagnostic)\b|"
    r"\b(hint|message|problem) \+?=|\breturn [^{]*\.str\(\)",
    re.DOTALL,
)
# Only a broken compiler gives these. The loop level is never read, so no input can break its rules.
INTERNAL = re.compile(r"\b(\w*assert|failInternally)\(|internal error|left invalid IR")
INTERNAL_FILES = ["ch5/dialect/LoopOps.cpp", "ch5/dialect/NestOps.cpp"]
# These need a damaged copy of LLVM or of CUDA.
UNTESTED = [
    "the JIT failed",
    "LLVM cannot write",
    "libdevice lacks",
    "too old to have",
]

Message = tuple[str, ...]  # Its fixed pieces, each as words with one space between them.


def normalise(text: str) -> str:
    return " ".join(re.findall(r"\w+|[^\w\s'.,:;\\]+", text))


def unquote(strings: str) -> str:
    parts = [s[3:-2] if s[0] == "R" else s[1:-1] for s in re.findall(STRING, strings)]
    return "".join(parts)


def find_messages(source: str) -> Iterator[tuple[int, Message]]:
    """Yields each with its offset."""
    code = ""
    found: list[tuple[int, list[str]]] = []
    for token in TOKEN.finditer(source):
        if token[1]:
            if not found or not code.rstrip().endswith("+"):
                found.append((token.start(), []))
            found[-1][1].append(unquote(token[1]))
        if token[0] != ";":
            code += "" if token[0].startswith(("//", "#include")) else token[0]
            continue
        for offset, pieces in found:
            is_reported = REPORTS.search(code) or pieces[0].startswith("; ")
            message = tuple(map(normalise, pieces))
            is_prose = any(piece.strip().count(" ") > 1 for piece in pieces)
            if is_reported and is_prose and not INTERNAL.search(code):
                yield offset, message
        code, found = "", []


def get_runs(message: Message) -> set[str]:
    pieces = [piece.split() for piece in message]
    return {" ".join(words[i : i + 3]) for words in pieces for i in range(len(words) - 2)}


def read_expectations(root: Path) -> str:
    """The lines of the tests that check for something, and not those that only explain."""
    texts = []
    for path in [*root.glob("test/lit/**/*.*"), *root.glob("test/unit/*.cpp")]:
        if path.parent.name != "support" and path.suffix != ".pyc" and path.is_file():
            check = r'"' if path.suffix in (".py", ".cpp") else r"[A-Z0-9]: |error:|note:|=>"
            for line in path.read_text(encoding="utf-8", errors="replace").splitlines():
                if re.search(check, line):
                    texts.append(normalise(line))
    return "\n".join(texts)


def check(root: Path) -> Iterator[str]:
    places: dict[Message, str] = {}
    for path in sorted([*root.glob("common/**/*.cpp"), *root.glob("ch[0-9]/**/*.cpp")]):
        name = path.relative_to(root).as_posix()
        source = "" if name in INTERNAL_FILES else path.read_text(encoding="utf-8")
        for offset, message in find_messages(source):
            line = source.count("\n", 0, offset) + 1
            places.setdefault(message, f"{name}:{line}")

    expected = read_expectations(root)
    owners = Counter(run for message in places for run in get_runs(message))
    for message, place in places.items():
        marks = [run for run in get_runs(message) if owners[run] == 1] or [max(message, key=len)]
        is_excused = any(words in message[0] for words in UNTESTED)
        if not is_excused and not any(mark in expected for mark in marks):
            yield f"{place}: no test expects '{' ... '.join(message)}'"
    print(f"{len(places)} messages")


if __name__ == "__main__":
    exit_with(check(Path(sys.argv[1])))
