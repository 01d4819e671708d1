"""repl.py TOYC: how fast the REPL answers, and how its memory behaves over a long session."""

import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

MIB = 2**20


class Repl:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        assert process.stdin and process.stdout
        self.pid, self.input, self.output = process.pid, process.stdin, process.stdout

    def ask(self, text: str, expected: float) -> float:
        """Sends a line that prints one number. Returns the milliseconds until that has come."""
        start = time.perf_counter()
        print(text, file=self.input, flush=True)
        answer = self.output.readline()
        elapsed = (time.perf_counter() - start) * 1e3
        if answer.strip() != f"{expected:f}":
            sys.exit(f"{text} gives {answer!r}, not {expected:f}")
        return elapsed

    def get_peak_bytes(self) -> int:
        status = Path(f"/proc/{self.pid}/status").read_text(encoding="utf-8")
        return int(re.findall(r"VmHWM:\s*(\d+) kB", status)[0]) * 1024


@contextmanager
def start_repl(toyc: str) -> Iterator[Repl]:
    # Errors share the pipe, so that one is taken for a wrong answer and not waited on for ever.
    with subprocess.Popen(
        [toyc, "--repl"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        yield Repl(process)


def make_input(i: int) -> tuple[str, float]:
    """No two are the same: they differ in their numbers, shapes and definitions."""
    return [
        (f"{i} * 2 + 1", i * 2 + 1),
        (f"sum(a * {i})", 6 * i),
        (f"var b = ones({i}); b[-1] + {i}", 1 + i),
        (f"def f(x) {{ return x + {i}; }} f(a)[2]", 3 + i),
        (f"(m @ m + {i})[1, 0]", 15 + i),
    ][i % 5]


def measure_long_session(toyc: str) -> None:
    with start_repl(toyc) as repl:
        repl.ask("var a = [1, 2, 3]; var m = [[1, 2], [3, 4]]; 0", 0)
        times = [repl.ask(*make_input(i)) for i in range(1_000)]
        early = repl.get_peak_bytes()
        times += [repl.ask(*make_input(i)) for i in range(1_000, 10_000)]
        late = repl.get_peak_bytes()
    slow = statistics.quantiles(times, n=20)[-1]
    print(f"latency: median {statistics.median(times):.2f} ms, 95th percentile {slow:.2f} ms")
    print(
        f"peak memory: {early / MIB:.1f} MiB after 1,000 inputs, "
        f"{late / MIB:.1f} MiB after 10,000 ({late / early - 1:+.0%})"
    )


def measure_large_variable(toyc: str) -> None:
    with start_repl(toyc) as repl:
        repl.ask("var big = range(125000000); big[1]", 1)
        before = repl.get_peak_bytes()
        times = [repl.ask(f"big[{i}]", i) for i in range(0, 125_000_000, 1_250_000)]
        growth = repl.get_peak_bytes() - before
    print(
        f"one element of a 1 GB variable: median {statistics.median(times):.2f} ms, "
        f"peak memory {growth / MIB:+.1f} MiB"
    )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    measure_long_session(sys.argv[1])
    measure_large_variable(sys.argv[1])
