"""%check-loops FILE...: mlir-opt, with no flags, must accept the loops of each valid case."""

import sys
from collections.abc import Iterator
from pathlib import Path

from case import Case, describe, exit_with, run


def check_loops(cases: list[Case]) -> Iterator[str]:
    if not cases:
        yield "there is no valid case to check"
    for case in cases:
        for options in (["-emit=loops"], ["-emit=loops", "-opt"]):
            loops = run(["toyc", *options, str(case.path)])
            if loops.returncode != 0:
                yield describe(loops, "the loops do not print")
            elif (verdict := run(["mlir-opt"], loops.stdout)).returncode != 0:
                yield describe(loops, "mlir-opt refuses the loops\n" + verdict.stderr)


if __name__ == "__main__":
    exit_with(check_loops([case for name in sys.argv[1:] if (case := Case(Path(name))).is_valid()]))
