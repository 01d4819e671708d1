"""Times each workload on toyc and on its peers, in turns, and judges the targets."""

import ctypes
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import numpy
from measure import Benchmark, check_result, judge

HERE = Path(__file__).parent
# How many times as fast as the fastest of the named peers toyc should be.
TARGETS: dict[str, list[tuple[float, list[str]]]] = {
    "chain": [(4, ["NumPy"]), (1.2, ["JAX"])],
    "softmax": [(4, ["NumPy"]), (1.8, ["JAX"])],
    "heat": [(4, ["NumPy"]), (8, ["NumPy", "JAX"])],
    "matmul": [(0.9, ["NumPy"])],
    "mlp": [(1.1, ["JAX"])],
    "transpose": [(3, ["JAX"])],
    "sieve": [(1 / 1.5, ["C"])],
}
ENGINES = ["toyc", "NumPy", "JAX", "C"]


@dataclass
class Row:
    """The best milliseconds so far, by engine."""

    step: dict[str, float] = field(default_factory=dict)
    compile: dict[str, float] = field(default_factory=dict)


def keep_best(best: dict[str, float], engine: str, time: float) -> None:
    best[engine] = min(time, best.get(engine, time))


def describe_blas() -> str:
    """OpenBLAS picks its kernels by processor, and a poor pick would flatter toyc."""
    loaded = re.search(r"/\S*/libopenblas\S*", Path("/proc/self/maps").read_text())
    get_config = loaded and getattr(ctypes.CDLL(loaded[0]), "openblas_get_config", None)
    if not get_config:
        return "a BLAS that could not be identified"
    get_config.restype = ctypes.c_char_p
    return str(get_config().decode())


def get_jax_version(python: str) -> str | None:
    probe = [python, "-c", "import jax; print(jax.__version__)"]
    return subprocess.run(probe, capture_output=True, text=True).stdout.strip() or None


def run_peer(benchmark: Benchmark, engine: str, command: list[str | Path]) -> list[float]:
    """A peer prints its result, and then its times."""
    result, *times = map(float, subprocess.check_output([*command, str(benchmark.steps)]).split())
    check_result(f"{benchmark.name} on {engine}", result, benchmark.expected)
    return times


def time_c(benchmark: Benchmark, source: Path) -> float:
    with tempfile.TemporaryDirectory() as directory:
        program = Path(directory, "program")
        compiler = os.environ.get("CC", "cc")
        subprocess.run([compiler, "-O3", "-march=native", source, "-o", program], check=True)
        return run_peer(benchmark, "C", [program])[0]


def take_turn(benchmark: Benchmark, row: Row, toyc: str, jax_python: str | None) -> None:
    ours = benchmark.time_toy([toyc])
    keep_best(row.compile, "toyc", ours.compile)
    totals = {"toyc": ours.run, "NumPy": benchmark.time_arrays(numpy)}
    if jax_python:
        command: list[str | Path] = [jax_python, HERE / "jax_peer.py", benchmark.name]
        compile_time, totals["JAX"] = run_peer(benchmark, "JAX", command)
        keep_best(row.compile, "JAX", compile_time)
    if (source := HERE / f"{benchmark.name}.c").exists():
        totals["C"] = time_c(benchmark, source)
    for engine, total in totals.items():
        keep_best(row.step, engine, total / benchmark.steps)


def judge_targets(name: str, step: dict[str, float]) -> str:
    verdicts = []
    for target, peers in TARGETS[name]:
        if all(peer in step for peer in peers):
            peer = min(peers, key=step.__getitem__)
            ratio = step[peer] / step["toyc"]
            verdicts.append(f"{ratio:.2f}x {peer} ({target:.2g}x: {judge(ratio >= target)})")
    return ", ".join(verdicts)


def format_times(times: dict[str, float], engines: list[str], digits: int) -> str:
    return "".join(f"{times[e]:>8.{digits}f}" if e in times else f"{'-':>8}" for e in engines)


def compare_with_peers(toyc: str, names: list[str], runs: int, python: str) -> dict[str, Row]:
    jax = get_jax_version(python)
    print(f"\nNumPy {numpy.__version__} on {describe_blas()}")
    print(f"JAX {jax}" if jax else "JAX is skipped: see `./toy bench --install-optional`")
    print(f"{'':<10}{'ms a step':<32}compile ms")
    print(f"{'':<9}" + "".join(f"{engine:>8}" for engine in [*ENGINES, "toyc", "JAX"]) + "  speed")
    rows = {name: Row() for name in names}
    for name, row in rows.items():
        for _ in range(runs):
            take_turn(Benchmark(name), row, toyc, python if jax else None)
        times = format_times(row.step, ENGINES, 2) + format_times(row.compile, ["toyc", "JAX"], 0)
        print(f"{name:<9}{times}  {judge_targets(name, row.step)}", flush=True)
    return rows
