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
    "promote-to-stack",
    "parallelize",
    "fuse-rows",
    "tile",
    "jam-rows",
    "pack-products",
]


def get_loops(toyc: str, benchmark: Benchmark, *options: str) -> bytes:
    return subprocess.check_output([toyc, benchmark.source, "-emit=loops", "-opt", *options])


def time_without_each_pass(toyc: str, runs: int) -> None:
    def time(benchmark: Benchmark, *options: str) -> float:
        return min(benchmark.time_toy([toyc, *options]).run for _ in range(runs))

    benchmarks = list(map(Benchmark, WORKLOADS))
    with_all = [time(benchmark) for benchmark in benchmarks]
    print("\nTime without a pass, as a multiple of that with it; '=' if the loops are the same")
    print(f"{'':<17}" + "".join(f"{benchmark.name:>10}" for benchmark in benchmarks))
    for name in OPTIMIZATIONS:
        option = f"--disable-pass={name}"
        cells = [
            f"{time(benchmark, option) / usual:.2f}"
            if get_loops(toyc, benchmark, option) != get_loops(toyc, benchmark)
            else "="
            for benchmark, usual in zip(benchmarks, with_all)
        ]
        print(f"{name:<17}" + "".join(f"{cell:>10}" for cell in cells), flush=True)
