"""Runs the benchmarks, each beside a peer measured in the same run.

A wrong result stops the run with an error. A missed target is only reported.
"""

import argparse
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from awkward import time_awkward_sizes
from chart import draw_chart
from floats import time_element_types
from gradients import time_gradients
from growth import measure_memory, time_growth, time_start_up
from ladder import time_ladders
from learners import LEARNERS
from passes import time_without_each_pass
from peers import compare_with_peers
from workloads import WORKLOADS


def run_other_benchmark(*command: str | Path) -> None:
    print(flush=True)
    if status := subprocess.run(command).returncode:
        sys.exit(status)


# Each takes the compiler, and the number of runs.
OTHER_PARTS: dict[str, Callable[[str, int], None]] = {
    "sizes": time_awkward_sizes,
    "floats": time_element_types,
    "gradients": time_gradients,
    "passes": time_without_each_pass,
    "ladder": time_ladders,
    "start-up": time_start_up,
    "growth": time_growth,
    "memory": lambda toyc, _: measure_memory(toyc),
    "ir": lambda toyc, _: run_other_benchmark(Path(toyc).with_name("toy-ir-bench")),
    "repl": lambda toyc, _: run_other_benchmark(
        sys.executable, Path(__file__).with_name("repl.py"), toyc
    ),
}
PARTS = [*WORKLOADS, *LEARNERS, *OTHER_PARTS, "python"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bin", type=Path, help="the folder that holds toyc")
    parser.add_argument("parts", nargs="*", help=f"default: all of {', '.join(PARTS)}")
    parser.add_argument("--runs", type=int, default=3, help="how many to take the best of")
    parser.add_argument(
        "--peer-python", default=sys.executable, help="one with JAX, Numba and PyTorch"
    )
    parser.add_argument("--chart", type=Path, help="draw the workloads' times in this SVG file")
    arguments = parser.parse_intermixed_args()
    parts = arguments.parts or PARTS
    if unknown := [part for part in parts if part not in PARTS]:
        parser.error(f"there is no '{unknown[0]}'; there are {', '.join(PARTS)}")
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")

    toyc = str(arguments.bin / "toyc")
    print(f"Best of {arguments.runs}, on {len(os.sched_getaffinity(0))} cores")
    if names := [part for part in parts if part in WORKLOADS or part in LEARNERS]:
        rows = compare_with_peers(toyc, names, arguments.runs, arguments.peer_python)
        if arguments.chart:
            arguments.chart.write_text(draw_chart(rows), encoding="utf-8")
    for part in filter(OTHER_PARTS.__contains__, parts):
        OTHER_PARTS[part](toyc, arguments.runs)
    if "python" in parts:
        script = Path(__file__).with_name("python_calls.py")
        run_other_benchmark(arguments.peer_python, script, arguments.bin.parent)


if __name__ == "__main__":
    main()
