"""Measures start-up, how the compiler grows with the program, and the memory that programs take."""

import subprocess
import sys
import time

from measure import UNDER_TIME, ToyTimes, judge, time_source
from scale import PROGRAMS, Program

TEN_LINES = """def normalize(x) {
  return x / sqrt(sum(x * x));
}
def main() {
  var a = [[2, 1, 0], [1, 3, 1], [0, 1, 4]];
  var v = ones(3);
  for i in range(100) {
    v = normalize(a @ v);
  }
  print(v @ a @ v); }
"""
LARGEST_EIGENVALUE = 3 + 3**0.5
MIB = 1 << 20


def run_best(command: list[str], program: Program, runs: int) -> ToyTimes:
    return min((time_source(command, *program) for _ in range(runs)), key=lambda run: run.process)


def time_import() -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", "import numpy"], check=True)
    return (time.perf_counter() - start) * 1e3


def time_start_up(toyc: str, runs: int) -> None:
    ours = run_best([toyc], (TEN_LINES, LARGEST_EIGENVALUE), 5 * runs).process
    theirs = min(time_import() for _ in range(5 * runs))
    print(f"\nA ten-line program takes {ours:.1f} ms, and `import numpy` {theirs:.1f} ms:", end=" ")
    print(f"{ours / theirs:.2f}x (under 0.3x: {judge(ours < 0.3 * theirs)})")


def time_growth(toyc: str, runs: int) -> None:
    print(f"\n{'program':<11}{'size':>7}{'s':>7}{'MiB':>6}   ten times the size{'s':>5}{'MiB':>6}")
    for name, (make, size) in PROGRAMS.items():
        small, large = (
            run_best([*UNDER_TIME, toyc], make(count), runs) for count in (size, 10 * size)
        )
        growth = max(large.process / small.process, large.peak / small.peak)
        print(
            f"{name:<11}{size:>7}{small.process / 1e3:>7.2f}{small.peak / MIB:>6.0f}"
            f"   under 3 s: {judge(small.process < 3e3):<6}"
            f"{large.process / 1e3:>6.2f}{large.peak / MIB:>6.0f}"
            f"   {growth:.1f}x, under 13x and 10 s: {judge(growth <= 13 and large.process < 1e4)}",
            flush=True,
        )


def measure_memory(toyc: str) -> None:
    def get_peak(size: int, steps: int) -> int:
        """A transpose cannot be done in place, so three tensors must be live."""
        source = f"""def main() {{
          var a = ones({size}, {size});
          var b = random(1, {size}, {size}) < 2;
          for i in range({steps}) {{ a = transpose(a) * b; a = a * 0.5 + b / 2; }}
          print(mean(a));
        }}"""
        return time_source([*UNDER_TIME, toyc], source, 1.0).peak

    # A much shorter run would skip LLVM's optimiser, and so take less memory to compile.
    compiler, long_run = get_peak(24, 100_000), get_peak(24, 1_000_000)
    live = 3 * 4000 * 4000 * 8
    ratio = (get_peak(4000, 10) - compiler) / live
    print(f"\nPeak memory, less the compiler's, is {ratio:.2f}x the {live // MIB} MiB", end=" ")
    print(f"that must be live (1.25x: {judge(ratio <= 1.25)})")
    print(f"After 100,000 loop steps it is {compiler / MIB:.1f} MiB, and after a million", end=" ")
    print(f"{long_run / MIB:.1f} MiB (flat: {judge(long_run < 1.02 * compiler)})")
