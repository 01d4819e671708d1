"""Times the tensor workloads on a GPU, beside CuPy or PyTorch."""

import ctypes
import importlib
import importlib.util
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import ModuleType

from measure import TOLERANCE, Benchmark, check_result
from workloads import random

TENSOR_WORKLOADS = ["chain", "softmax", "heat", "transpose", "matmul", "mlp"]
CHAIN_BYTES = 4096 * 4096 * 8
# Each row of `b` adds up to 1, so the mean of `a` stays 1.
LARGE_PRODUCT = """def main() {
  var steps = 8;
  var a = TYPE(random(1, SIZE, SIZE));
  var b = TYPE(random(2, SIZE, SIZE));
  a /= mean(a);
  b /= reshape(sum(b, 1), SIZE, 1);
  for i in range(steps) { a = a @ b; }
  print(mean(a));
}
"""


@dataclass
class Peer:
    xp: ModuleType
    wait: Callable[[], None]


def find_peer() -> Peer | None:
    # TF32 would round each factor of a product to 11 bits. This rules it out, for any library.
    os.environ["NVIDIA_TF32_OVERRIDE"] = "0"
    if importlib.util.find_spec("cupy"):
        cupy = importlib.import_module("cupy")
        return Peer(cupy, cupy.cuda.Device().synchronize)
    if importlib.util.find_spec("torch"):
        torch = importlib.import_module("torch")
        torch.set_default_dtype(torch.float64)
        torch.set_default_device("cuda")
        return Peer(torch, torch.cuda.synchronize)
    return None


def run_steps(toyc: list[str], source: str, steps: int) -> tuple[float, float]:
    """The result, and the milliseconds that the compiled program ran for."""
    with tempfile.NamedTemporaryFile("w", suffix=".toy") as file:
        file.write(re.sub(r"var steps = \d+;", f"var steps = {steps};", source))
        file.flush()
        run = subprocess.run([*toyc, "--time", file.name], capture_output=True, text=True)
    if run.returncode != 0:
        sys.exit(run.stderr)
    return float(run.stdout), float(re.findall(r"([\d.]+) ms +run", run.stderr)[0])


def time_toy_step(
    toyc: list[str], source: str, steps: int, expected: float, tolerance: float = TOLERANCE
) -> float:
    """On a GPU, setting up takes as long as the steps. Two lengths of run cancel it out."""
    short = [run_steps(toyc, source, steps) for _ in range(3)]
    check_result("toyc", short[0][0], expected, tolerance)
    long = [run_steps(toyc, source, 5 * steps) for _ in range(3)]
    return (min(ms for _, ms in long) - min(ms for _, ms in short)) / (4 * steps)


def time_calls(call: Callable[[], object], wait: Callable[[], object], count: int) -> float:
    """Milliseconds a call, after one to warm up."""
    call()
    wait()
    start = time.perf_counter()
    for _ in range(count):
        call()
    wait()
    return (time.perf_counter() - start) * 1e3 / count


@contextmanager
def open_driver() -> Iterator[Callable[..., None]]:
    driver = ctypes.CDLL("libcuda.so.1")

    def call(name: str, *arguments: object) -> None:
        if status := getattr(driver, name)(*arguments):
            sys.exit(f"{name} fails with CUDA error {status}")

    context = ctypes.c_void_p()
    call("cuInit", 0)
    call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
    call("cuCtxSetCurrent", context)
    yield call
    call("cuDevicePrimaryCtxRelease_v2", 0)


def measure_copy_bandwidth() -> float:
    """Names the GPU, and gives the bytes that a copy on it reads and writes in a millisecond."""
    with open_driver() as call:
        name = ctypes.create_string_buffer(256)
        call("cuDeviceGetName", name, len(name), 0)
        print(f"GPU: {name.value.decode()}")
        size = ctypes.c_size_t(2 * CHAIN_BYTES)
        buffers = [ctypes.c_uint64(), ctypes.c_uint64()]
        for buffer in buffers:
            call("cuMemAlloc_v2", ctypes.byref(buffer), size)
        copy = time_calls(
            lambda: call("cuMemcpyDtoD_v2", *buffers, size), lambda: call("cuCtxSynchronize"), 100
        )
    return 2 * size.value / copy


def report(name: str, toy: float, peer: float | None) -> None:
    row = f"{name:<16} {toy:>9.4f}"
    if peer is not None:
        row += f" {peer:>9.4f} {peer / toy:>7.2f}x"
    print(row, flush=True)


def time_products(toyc: list[str], peer: Peer | None, size: int) -> None:
    for element, dtype, tolerance in [("f64", "float64", TOLERANCE), ("f32", "float32", 1e-4)]:
        theirs = None
        if peer:
            matrix = peer.xp.asarray(random(peer.xp, 1, size, size), dtype=getattr(peer.xp, dtype))
            theirs = time_calls(lambda: matrix @ matrix, peer.wait, 32)
        source = LARGE_PRODUCT.replace("TYPE", element).replace("SIZE", str(size))
        report(f"matmul {size} {element}", time_toy_step(toyc, source, 8, 1.0, tolerance), theirs)


def time_torch_transformer(benchmark: Benchmark, device: str) -> float:
    """Eagerly, and with TF32 off. The first run warms up."""
    peer = importlib.import_module("torch_peer")
    peer.torch.backends.cuda.matmul.allow_tf32 = False
    learner = peer.LEARNERS[benchmark.name]()
    with peer.torch.device(device):
        runs = [peer.train(learner, learner.loss, benchmark.steps) for _ in range(4)]
    for loss, _ in runs:
        check_result("transformer on PyTorch", loss, benchmark.expected, benchmark.tolerance)
    return float(min(taken for _, taken in runs[1:]) / benchmark.steps)


def time_transformer(toyc: list[str], device: str) -> None:
    benchmark = Benchmark("transformer")
    source = benchmark.source.read_text(encoding="utf-8")
    ours = time_toy_step(toyc, source, benchmark.steps, benchmark.expected, benchmark.tolerance)
    has_torch = importlib.util.find_spec("torch")
    print(f"ms a step             toyc {'torch' if has_torch else '(no PyTorch)':>9}")
    report(benchmark.name, ours, time_torch_transformer(benchmark, device) if has_torch else None)


def time_workloads(toyc: list[str]) -> None:
    bandwidth = measure_copy_bandwidth()
    peer = find_peer()
    print(f"ms a step             toyc {peer.xp.__name__ if peer else '(no CuPy or PyTorch)':>9}")
    times = {}
    for benchmark in map(Benchmark, TENSOR_WORKLOADS):
        lines = benchmark.source.read_text(encoding="utf-8").splitlines(keepends=True)
        source = "".join(line for line in lines if "diverged" not in line)  # See `look_at`.
        times[benchmark.name] = time_toy_step(toyc, source, benchmark.steps, benchmark.expected)
        theirs = min(benchmark.time_arrays(peer.xp, peer.wait) for _ in range(3)) if peer else None
        report(benchmark.name, times[benchmark.name], theirs and theirs / benchmark.steps)

    time_products(toyc, peer, 4096)
    # A step of chain reads three tensors and writes one.
    share = 4 * CHAIN_BYTES / times["chain"] / bandwidth
    print(f"chain moves {share:.0%} of a copy's {bandwidth / 1e6:.0f} GB/s")
    time_transformer(toyc, "cuda")
