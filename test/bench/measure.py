"""Times one run of a workload, on toyc or on an array module, and checks its result."""

import math
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from workloads import WORKLOADS


@dataclass
class ToyTimes:
    """In milliseconds; and the peak memory in bytes, if the command began with UNDER_TIME."""

    compile: float
    run: float
    process: float
    peak: int


# A child's own figure would start from this process's, which holds large arrays.
UNDER_TIME = ["time", "--format=%M KiB at the peak"]


def judge(is_met: bool) -> str:
    return "met" if is_met else "MISSED"


TOLERANCE = 1e-9


def check_result(who: str, actual: float, expected: float, tolerance: float = TOLERANCE) -> None:
    if not math.isclose(actual, expected, rel_tol=tolerance, abs_tol=2e-6):
        sys.exit(f"{who} gives {actual:.6f}, not {expected:.6f}")


def time_toy(
    command: Sequence[str], source: Path, expected: float, tolerance: float = TOLERANCE
) -> ToyTimes:
    """Runs a program that prints one number."""
    start = time.perf_counter()
    result = subprocess.run([*command, "--time", source], capture_output=True, text=True)
    process = (time.perf_counter() - start) * 1e3
    if result.returncode != 0:
        sys.exit(f"{source.name} ends with status {result.returncode}\n{result.stderr}")
    check_result(source.name, float(result.stdout), expected, tolerance)
    phases = {name: float(ms) for ms, name in re.findall(r"([\d.]+) ms +(\S+)", result.stderr)}
    peak = sum(int(kib) << 10 for kib in re.findall(r"(\d+) KiB at the peak", result.stderr))
    return ToyTimes(phases["total"] - phases["run"], phases["run"], process, peak)


def time_source(
    command: Sequence[str], text: str, expected: float, tolerance: float = TOLERANCE
) -> ToyTimes:
    with tempfile.TemporaryDirectory() as directory:
        source = Path(directory, "generated.toy")
        source.write_text(text, encoding="utf-8")
        return time_toy(command, source, expected, tolerance)


class Benchmark:
    """A workload. Its .toy file gives the number of steps and the right result to both sides."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.source = Path(__file__).with_name(f"{name}.toy")
        text = self.source.read_text(encoding="utf-8")
        self.steps = int(re.findall(r"var steps = (\d+);", text)[0])
        self.expected = float(re.findall(r"# out: (\S+)", text)[0])
        self.tolerance = float([*re.findall(r"# tolerance: (\S+)", text), TOLERANCE][0])

    def time_toy(self, command: Sequence[str]) -> ToyTimes:
        return time_toy(command, self.source, self.expected, self.tolerance)

    def time_arrays(self, xp: ModuleType, wait: Callable[[], None] = lambda: None) -> float:
        """The milliseconds of all steps. `wait` returns once a device has finished its work."""
        instants = []

        @contextmanager
        def timed() -> Iterator[None]:
            wait()
            instants.append(time.perf_counter())
            yield
            wait()
            instants.append(time.perf_counter())

        result = WORKLOADS[self.name](xp, self.steps, timed())
        check_result(f"{self.name} on {xp.__name__}", result, self.expected, self.tolerance)
        start, end = instants
        return (end - start) * 1e3
