"""%check-engines FILE --from=N: checks a case's marks on every engine from chapter N on.

A valid case must also survive the trip through the IR's text.
"""

import argparse
import difflib
from collections.abc import Iterator
from pathlib import Path

from case import Case, describe, exit_with, run

LAST_CHAPTER = 7
FIRST_CHAPTER_WITH_PASSES = 4
OPTIMIZATIONS: list[list[str]] = [[], ["-opt"]]
INTERPRETERS = [["-emit=interp", *optimization] for optimization in OPTIMIZATIONS]
JITS = [
    ["-emit=jit", *optimization, f"--threads={threads}"]
    for optimization in OPTIMIZATIONS
    for threads in (1, 2)
]
SIMULATORS = [["--target=gpu-sim"], ["--target=gpu-sim", "--offload-above=0"]]
ENGINES: dict[int, list[list[str]]] = {
    2: [[]],
    3: [[]],
    4: INTERPRETERS,
    5: INTERPRETERS,
    6: JITS,
    7: [[], ["-emit=jit"], ["-emit=interp", "-opt"], *SIMULATORS],
}


def get_compiler(chapter: int) -> list[str]:
    verifies = ["--verify-each"] if chapter >= FIRST_CHAPTER_WITH_PASSES else []
    return [f"toyc-ch{chapter}", *verifies]


def check_round_trip(case: Case, options: list[str]) -> Iterator[str]:
    """The IR, read back, must print the same text and compute the same results."""
    compiler = get_compiler(LAST_CHAPTER)
    first = run([*compiler, *options, "-emit=mlir", str(case.path)])
    if first.returncode != 0:
        yield describe(first, "the IR does not print")
        return
    second = run([*compiler, "-x", "mlir", "-emit=mlir"], first.stdout)
    if second.returncode != 0 or second.stdout != first.stdout:
        lines = difflib.unified_diff(first.stdout.splitlines(), second.stdout.splitlines())
        yield describe(second, f"the IR of {options} reads back differently\n" + "\n".join(lines))
    yield from case.judge(run([*compiler, "-x", "mlir"], first.stdout))


def check_engines(case: Case, first_chapter: int) -> Iterator[str]:
    for chapter in range(first_chapter, LAST_CHAPTER + 1):
        for options in ENGINES[chapter]:
            yield from case.check([*get_compiler(chapter), *options])
    yield from case.check(["toyc-bare"])  # The compiler needs none of its tools.
    if case.is_valid():
        yield from check_round_trip(case, [])
        yield from check_round_trip(case, ["-opt"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--from", dest="first", type=int, choices=ENGINES, default=2)
    arguments = parser.parse_args()
    exit_with(check_engines(Case(arguments.file), arguments.first))


if __name__ == "__main__":
    main()
