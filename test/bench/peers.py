"""Times each workload on toyc and on its peers, in turns, and judges the targets."""

import ctypes
import os
import re
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import numpy
from learners import LEARNERS
from measure import Benchmark, check_result, judge

HERE = Path(__file__).parent
# How many times as fast as the fastest peer toyc should be.
TARGETS = {
    "chain": 1.5,
    "softmax": 2,
    "heat": 8,
    "transpose": 3,
    "matmul": 0.95,
    "mlp": 1.8,
    "sieve": 0.9,
    "edges": 3,
    "thin": 1.2,
    "planes": 1.5,
    "brackets": 1,
    "lu": 1,
    "cholesky": 1,
    "solve": 1,
    "decode": 1,
    "transformer": 1.5,
    "logdet": 1,
    "pendulum": 0.8,
    "recurrent": 0.8,
    "mixture": 0.8,
    "convolution": 0.8,
}
# For a workload that memory bounds, the elements that a step must read and write.
TRAFFIC = {
    "chain": 4 * 4096**2,
    "softmax": 3 * 2048**2,
    "transpose": 3 * 2048**2,
    "thin": 3000**2,
}
ENGINES = ["toyc", "NumPy", "JAX", "Numba", "Torch", "C"]
# Each is a module, and has a script here, that runs in a Python of its own.
COMPILERS = ["JAX", "Numba", "Torch"]
# For these workloads, a peer also runs with this in its environment, and the better counts.
BOTH_WAYS = [*LEARNERS, "lu", "decode"]
SMALL_LOOPS = "xla_cpu_small_while_loop_byte_threshold=1000000000"
OTHER_WAYS = {
    "JAX": {"XLA_FLAGS": f"--xla_backend_extra_options={SMALL_LOOPS}"},
    "Torch": {"PEER_COMPILES": "1"},
}


@dataclass
class Row:
    """The best milliseconds so far, by engine."""

    step: dict[str, float] = field(default_factory=dict)
    compile: dict[str, float] = field(default_factory=dict)


def keep_best(best: dict[str, float], engine: str, taken: float) -> None:
    best[engine] = min(taken, best.get(engine, taken))


def describe_blas() -> str:
    """OpenBLAS picks its kernels by processor, and a poor pick would flatter toyc."""
    loaded = re.search(r"/\S*/libopenblas\S*", Path("/proc/self/maps").read_text())
    get_config = loaded and getattr(ctypes.CDLL(loaded[0]), "openblas_get_config", None)
    if not get_config:
        return "a BLAS that could not be identified"
    get_config.restype = ctypes.c_char_p
    return str(get_config().decode())


def get_version(python: str, peer: str) -> str | None:
    probe = [python, "-c", f"import {peer.lower()} as peer; print(peer.__version__)"]
    return subprocess.run(probe, capture_output=True, text=True).stdout.strip() or None


def run_peer(
    benchmark: Benchmark, engine: str, command: list[str | Path], settings: dict[str, str]
) -> list[float]:
    """A peer prints its result, and then its times. One that lacks the workload prints nothing."""
    output = subprocess.check_output([*command, str(benchmark.steps)], env=os.environ | settings)
    numbers = list(map(float, output.split()))
    if numbers:
        who = f"{benchmark.name} on {engine}"
        check_result(who, numbers[0], benchmark.expected, benchmark.tolerance)
    return numbers[1:]


def measure_bandwidth() -> float:
    """The most elements that a copy reads and writes in a millisecond, on all cores."""
    pairs = [numpy.ones((2, 1 << 24)) for _ in os.sched_getaffinity(0)]
    times = []
    with ThreadPoolExecutor(len(pairs)) as pool:
        for _ in range(9):
            start = time.perf_counter()
            list(pool.map(lambda pair: numpy.copyto(pair[0], pair[1]), pairs))
            times.append((time.perf_counter() - start) * 1e3)
    return sum(pair.size for pair in pairs) / min(times)


def time_c(benchmark: Benchmark, source: Path) -> float:
    with tempfile.TemporaryDirectory() as directory:
        program = Path(directory, "program")
        compiler = os.environ.get("CC", "cc")
        subprocess.run([compiler, "-O3", "-march=native", source, "-o", program, "-lm"], check=True)
        return run_peer(benchmark, "C", [program], {})[0]


def take_turn(benchmark: Benchmark, row: Row, toyc: str, python: str, peers: list[str]) -> None:
    ours = benchmark.time_toy([toyc])
    keep_best(row.compile, "toyc", ours.compile)
    totals = {"toyc": ours.run}
    learns, runs_both_ways = benchmark.name in LEARNERS, benchmark.name in BOTH_WAYS
    if not learns:
        totals["NumPy"] = benchmark.time_arrays(numpy)
    for peer in peers:
        if (peer == "Numba" and learns) or (peer == "Torch" and not runs_both_ways):
            continue
        command: list[str | Path] = [python, HERE / f"{peer.lower()}_peer.py", benchmark.name]
        ways: list[dict[str, str]] = [{}]
        if runs_both_ways and peer in OTHER_WAYS:
            ways.append(OTHER_WAYS[peer])
        for settings in ways:
            if times := run_peer(benchmark, peer, command, settings):
                keep_best(row.compile, peer, times[0])
                keep_best(totals, peer, times[1])
    if (source := HERE / f"{benchmark.name}.c").exists():
        totals["C"] = time_c(benchmark, source)
    for engine, total in totals.items():
        keep_best(row.step, engine, total / benchmark.steps)


def judge_target(name: str, step: dict[str, float]) -> str:
    peer = min(step.keys() - {"toyc"}, key=step.__getitem__)
    ratio = step[peer] / step["toyc"]
    return f"{ratio:.2f}x {peer} ({TARGETS[name]}x: {judge(ratio >= TARGETS[name])})"


def format_times(times: dict[str, float], engines: list[str], digits: int) -> str:
    return "".join(f"{times[e]:>8.{digits}f}" if e in times else f"{'-':>8}" for e in engines)


def compare_with_peers(toyc: str, names: list[str], runs: int, python: str) -> dict[str, Row]:
    versions = {peer: get_version(python, peer) for peer in COMPILERS}
    print(f"\nNumPy {numpy.__version__} on {describe_blas()}")
    for peer, version in versions.items():
        print(peer, version or "is skipped: see `./toy bench --install-optional`")
    print(f"{'':<13}{'ms a step':<48}compile ms")
    print(f"{'':<12}" + "".join(f"{engine:>8}" for engine in [*ENGINES, "toyc", "JAX"]) + "  speed")
    rows = {name: Row() for name in names}
    for name, row in rows.items():
        for _ in range(runs):
            take_turn(Benchmark(name), row, toyc, python, list(filter(versions.get, versions)))
        times = format_times(row.step, ENGINES, 2) + format_times(row.compile, ["toyc", "JAX"], 0)
        print(f"{name:<12}{times}  {judge_target(name, row.step)}", flush=True)
    if bound := [name for name in names if name in TRAFFIC]:
        copy = measure_bandwidth()
        shares = [f"{name} {TRAFFIC[name] / rows[name].step['toyc'] / copy:.0%}" for name in bound]
        print(f"Share of a copy's {copy * 8 / 1e6:.0f} GB/s: {', '.join(shares)}")
    return rows
