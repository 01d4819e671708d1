"""A case is a Toy program whose comments say what must happen when it runs.

    # out: TEXT       the next line of standard output; numbers may differ in the last digit
    # error: A ; B    an error on this line, whose message or notes contain A and B
    # note: A         a note on this line, whose message contains A

The exit status must be 1 if an error is marked, and 0 otherwise. No other error may appear.
"""

import math
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

OUTPUT_MARK = re.compile(r"^# out:(.*)$", re.MULTILINE)
DIAGNOSTIC_MARK = re.compile(r"# (error|note):(.*)")
DIAGNOSTIC = re.compile(r"^\S.*?:(\d+):\d+: (error|note): (.*)$", re.MULTILINE)

Result = subprocess.CompletedProcess[str]


@dataclass
class Diagnostic:
    line: int
    kind: str
    text: str


def run(command: Sequence[str], stdin: str = "", directory: Path | None = None) -> Result:
    """Runs in `directory`, or else in an empty one, so that saved files never meet."""
    with tempfile.TemporaryDirectory() as scratch:
        return subprocess.run(
            command,
            input=stdin,
            cwd=directory or scratch,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            check=False,
        )


def is_same_word(actual: str, expected: str) -> bool:
    """Sums may be reordered, which can move the sixth decimal."""
    if actual == expected:
        return True
    try:
        return math.isclose(float(actual), float(expected), rel_tol=1e-9, abs_tol=2e-6)
    except ValueError:
        return False


def is_same_line(actual: str | None, expected: str | None) -> bool:
    if actual is None or expected is None:
        return False
    pairs = zip_longest(actual.split(), expected.split(), fillvalue="")
    return all(is_same_word(*pair) for pair in pairs)


def parse_diagnostics(stderr: str) -> list[Diagnostic]:
    """The text of an error takes in that of the notes after it."""
    found: list[Diagnostic] = []
    error = Diagnostic(0, "error", "")
    for line, kind, text in DIAGNOSTIC.findall(stderr):
        found.append(Diagnostic(int(line), kind, text))
        if kind == "error":
            error = found[-1]
        else:
            error.text += "\n" + text
    return found


def list_error_lines(diagnostics: Iterable[Diagnostic]) -> list[int]:
    return [diagnostic.line for diagnostic in diagnostics if diagnostic.kind == "error"]


class Case:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.text = path.read_text(encoding="utf-8", errors="surrogateescape")
        self.output: list[str] = [line.strip() for line in OUTPUT_MARK.findall(self.text)]
        self.marks = [
            Diagnostic(number, mark[1], mark[2])
            for number, line in enumerate(self.text.split("\n"), 1)
            if (mark := DIAGNOSTIC_MARK.search(line))
        ]

    def is_valid(self) -> bool:
        return not self.marks

    def check(self, command: Sequence[str], directory: Path | None = None) -> Iterator[str]:
        """Gives the program to `command`, and yields a report if it does the wrong thing."""
        if "--repl" in command:
            return self.judge(run(command, self.text, directory))
        return self.judge(run([*command, str(self.path)], "", directory))

    def judge(self, result: Result) -> Iterator[str]:
        faults = [*self.compare_diagnostics(result), *self.compare_output(result.stdout)]
        if faults:
            yield describe(result, "\n  ".join(faults))

    def compare_diagnostics(self, result: Result) -> Iterator[str]:
        status = 0 if self.is_valid() else 1
        if result.returncode != status:
            yield f"the exit status is {result.returncode}, not {status}"
        said = parse_diagnostics(result.stderr)
        actual, expected = list_error_lines(said), list_error_lines(self.marks)
        if actual != expected:
            yield f"the errors are on lines {actual}, not {expected}"
        for mark in self.marks:
            words = [word.strip() for word in mark.text.split(" ; ")]
            texts = [d.text for d in said if (d.line, d.kind) == (mark.line, mark.kind)]
            if not any(all(word in text for word in words) for text in texts):
                yield f"line {mark.line} has no {mark.kind} that says {words}"

    def compare_output(self, stdout: str) -> Iterator[str]:
        pairs = zip_longest(stdout.splitlines(), self.output)
        for number, (actual, expected) in enumerate(pairs, 1):
            if not is_same_line(actual, expected):
                yield f"line {number} of the output is {actual!r}, not {expected!r}"
                return


def describe(result: Result, fault: str) -> str:
    return f"{shlex.join(result.args)}\n  {fault}\n{result.stderr}"


def exit_with(faults: Iterable[str]) -> None:
    """Any fault goes to standard error and makes the exit status 1."""
    sys.exit("\n".join(faults) or 0)
