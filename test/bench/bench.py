"""Times toyc beside NumPy, then on large programs, then the IR and the REPL.

A wrong result stops the run with an error. A missed target is only reported.
"""

import argparse
import ctypes
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy
from measure import Benchmark, time_toy
from scale import PROGRAMS
from workloads import WORKLOADS

SPEEDUP_TARGETS = {"chain": 4.0, "softmax": 4.0, "heat": 4.0, "matmul": 0.6}
SCALE_TARGET_SECONDS = 3.0
PARTS = [*WORKLOADS, *PROGRAMS, "ir", "repl"]


def describe_blas() -> str:
    """OpenBLAS picks its kernels by processor, and a poor pick would flatter toyc."""
    loaded = re.search(r"/\S*/libopenblas\S*", Path("/proc/self/maps").read_text())
    get_config = loaded and getattr(ctypes.CDLL(loaded[0]), "openblas_get_config", None)
    if not get_config:
        return "a BLAS that could not be identified"
    get_config.restype = ctypes.c_char_p
    return str(get_config().decode())


def judge(is_met: bool) -> str:
    return "met" if is_met else "MISSED"


def compare_with_numpy(toyc: str, names: list[str], runs: int) -> None:
    print(f"\nNumPy {numpy.__version__} on {describe_blas()}")
    print("workload   steps  compile ms  toyc ms/step  NumPy ms/step  speed-up  target")
    for benchmark in map(Benchmark, names):
        # The two take turns, so that a busy spell of the machine meets both.
        turns = [(benchmark.time_toy([toyc]), benchmark.time_arrays(numpy)) for _ in range(runs)]
        compile_time = min(times.compile for times, _ in turns)
        ours = min(times.run for times, _ in turns) / benchmark.steps
        theirs = min(time for _, time in turns) / benchmark.steps
        target = SPEEDUP_TARGETS.get(benchmark.name)
        print(
            f"{benchmark.name:<10} {benchmark.steps:>5} {compile_time:>11.0f} {ours:>13.2f}"
            f" {theirs:>14.2f} {theirs / ours:>8.2f}x"
            + (f"  {target:g}x: {judge(theirs / ours >= target)}" if target else "")
        )


def time_large_programs(toyc: str, names: list[str], runs: int) -> None:
    print("\nprogram     whole process s  target")
    for name in names:
        text, expected = PROGRAMS[name]()
        with tempfile.TemporaryDirectory() as directory:
            source = Path(directory, f"{name}.toy")
            source.write_text(text, encoding="utf-8")
            seconds = min(time_toy([toyc], source, expected).process for _ in range(runs)) / 1e3
        verdict = judge(seconds < SCALE_TARGET_SECONDS)
        print(f"{name:<11} {seconds:>15.2f}  under {SCALE_TARGET_SECONDS:g} s: {verdict}")


def run_other_benchmark(*command: str | Path) -> None:
    print(flush=True)
    if status := subprocess.run(command).returncode:
        sys.exit(status)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bin", type=Path, help="the folder that holds toyc")
    parser.add_argument("parts", nargs="*", help=f"default: all of {', '.join(PARTS)}")
    parser.add_argument("--runs", type=int, default=3, help="how many to take the best of")
    arguments = parser.parse_intermixed_args()
    parts = arguments.parts or PARTS
    if unknown := [part for part in parts if part not in PARTS]:
        parser.error(f"there is no '{unknown[0]}'; there are {', '.join(PARTS)}")
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")

    toyc = str(arguments.bin / "toyc")
    print(f"Best of {arguments.runs}, on {len(os.sched_getaffinity(0))} cores")
    if names := [part for part in parts if part in WORKLOADS]:
        compare_with_numpy(toyc, names, arguments.runs)
    if names := [part for part in parts if part in PROGRAMS]:
        time_large_programs(toyc, names, arguments.runs)
    if "ir" in parts:
        run_other_benchmark(arguments.bin / "toy-ir-bench")
    if "repl" in parts:
        run_other_benchmark(sys.executable, Path(__file__).with_name("repl.py"), toyc)


if __name__ == "__main__":
    main()
