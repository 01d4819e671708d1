"""Shows what each optimisation buys, by turning it off."""

import subprocess

from measure import Benchmark
from workloads import WORKLOADS

OPTIMIZATIONS = [
    "inline",
    "canonicalize",
    "cse",
    "fuse",
    "reuse-inputs",
    "pass-views",
    "promote-to-stack",
    "version-loops",
    "pack-products",
    "jam-rows",
    "tile",
    "vectorize",
    "fuse-rows",
    "interleave-rows",
    "parallelize",
]


def get_loops(toyc: str, benchmark: Benchmark, *options: str) -> bytes:
    return subprocess.check_output([toyc, benchmark.source, "-emit=loops", "-opt", *options])


def compare_without(toyc: str, benchmark: Benchmark, name: str, runs: int) -> str:
    option = f"--disable-pass={name}"
    if get_loops(toyc, benchmark, option) == get_loops(toyc, benchmark):
        return "="
    usual, without = [], []
    for _ in range(runs):  # In turns, so that a busy moment of the machine hits both.
        usual.append(benchmark.time_toy([toyc]).run)
        without.append(benchmark.time_toy([toyc, option]).run)
    return f"{min(without) / min(usual):.2f}"


def time_without_each_pass(toyc: str, runs: int) -> None:
    benchmarks = list(map(Benchmark, WORKLOADS))
    print("\nTime without a pass, as a multiple of that with it; '=' if the loops are the same")
    print(f"{'':<17}" + "".join(f"{benchmark.name:>10}" for benchmark in benchmarks))
    for name in OPTIMIZATIONS:
        cells = [compare_without(toyc, benchmark, name, runs) for benchmark in benchmarks]
        print(f"{name:<17}" + "".join(f"{cell:>10}" for cell in cells), flush=True)
