"""Turns on one optimisation after another, prints the time at each rung, and draws a chart.

docs/ch5-product.md explains the rungs.
"""

import os
import re
import subprocess
from dataclasses import dataclass
from html import escape
from pathlib import Path

from measure import time_source

BENCH = Path(__file__).resolve().parent
BOOK = BENCH.parent.parent / "docs/book/ch5"
STEPS = 10  # Of a workload. The lowest rungs would take too long over all of them.


@dataclass
class Ladder:
    title: str
    source: Path
    passes: list[str]  # In the order in which they are turned on.
    by_hand: Path | None = None  # The same computation, as loops in Toy.


LADDERS = [
    Ladder(
        "A product of 1024 x 1024 matrices",
        BOOK / "product.toy",
        ["vectorize", "jam-rows", "pack-products", "parallelize"],
        by_hand=BOOK / "product-by-hand.toy",
    ),
    Ladder(
        f"Transposes of 2048 x 2048, {STEPS} steps",
        BENCH / "transpose.toy",
        ["fuse", "vectorize", "tile", "parallelize"],
    ),
    Ladder(
        f"Stencils on 1536 x 1536, {STEPS} steps",
        BENCH / "edges.toy",
        ["fuse", "reuse-inputs", "vectorize", "fuse-rows", "parallelize"],
    ),
]
# No ladder has a rung for interleave-rows, so it stays off, and cannot flatter another.
ALL_PASSES = {"interleave-rows", *(name for ladder in LADDERS for name in ladder.passes)}

# For each rung's label, its milliseconds.
Times = dict[str, float]


def read_program(source: Path) -> str:
    return re.sub(r"var steps = \d+;", f"var steps = {STEPS};", source.read_text(encoding="utf-8"))


def list_rungs(toyc: str, ladder: Ladder) -> dict[str, tuple[list[str], str]]:
    """For each label, a command and a program."""

    def allowing(passes: list[str]) -> list[str]:
        return [toyc, *(f"--disable-pass={name}" for name in sorted(ALL_PASSES - set(passes)))]

    program = read_program(ladder.source)
    rungs = {"by hand": (allowing([]), read_program(ladder.by_hand))} if ladder.by_hand else {}
    rungs["plain loops"] = allowing([]), program
    for count, name in enumerate(ladder.passes, start=1):
        rungs[f"+ {name}"] = allowing(ladder.passes[:count]), program
    return rungs


def climb(toyc: str, ladder: Ladder, runs: int) -> Times:
    """Every rung must print what the program prints with all the passes on."""
    expected = float(subprocess.check_output([toyc], input=read_program(ladder.source), text=True))
    rungs = list_rungs(toyc, ladder)
    # In turns, so that a busy moment of the machine does not spoil every run of one rung.
    rounds = [
        {label: time_source(*rung, expected).run for label, rung in rungs.items()}
        for _ in range(runs)
    ]
    return {label: min(times[label] for times in rounds) for label in rungs}


def get_speeds(times: Times) -> dict[str, float]:
    """As multiples of the speed of the first rung."""
    first = next(iter(times.values()))
    return {label: first / time for label, time in times.items()}


def describe_processor() -> str:
    info = Path("/proc/cpuinfo").read_text(encoding="utf-8")
    model = [*re.findall(r"model name\s*: (.+)", info), "an unknown processor"][0]
    vectors = " (AVX-512)" if " avx512f" in info else " (AVX2)" if " avx2" in info else ""
    return f"{len(os.sched_getaffinity(0))} cores of {model}{vectors}"


def draw_ladders(results: dict[str, Times], caption: str) -> str:
    """A bar's length is its speed. Each ladder has a scale of its own."""
    width, left, longest_bar, line = 520, 150, 215, 24
    parts = []
    y = 30
    for title, times in results.items():
        parts.append(f'<text x="14" y="{y}" font-weight="bold">{title}</text>')
        speeds = get_speeds(times)
        for label, speed in speeds.items():
            y += line
            length = longest_bar * speed / max(speeds.values())
            parts += [
                f'<text x="{left - 8}" y="{y}" text-anchor="end">{label}</text>',
                f'<rect x="{left}" y="{y - 14}" width="{length:.1f}" height="18" fill="#5468c4"/>',
                f'<text x="{left + length + 8:.1f}" y="{y}">'
                f"{speed:.1f}x, {times[label]:,.0f} ms</text>",
            ]
        y += line + 16
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {y + 16}"'
            f' width="{width}" height="{y + 16}" role="img" font-family="sans-serif"'
            ' font-size="15" fill="#1f2430">',
            "<title>The speed of each program, as one pass after another is turned on</title>",
            f'<rect x=".5" y=".5" width="{width - 1}" height="{y + 15}" rx="8" fill="#fbfbfd"'
            ' stroke="#c9cedb"/>',
            *parts,
            f'<text x="14" y="{y}" fill="#56607a">{escape(caption)}</text>',
            "</svg>\n",
        ]
    )


def time_ladders(toyc: str, runs: int) -> None:
    results = {}
    for ladder in LADDERS:
        print(f"\n{ladder.title}", flush=True)
        times = results[ladder.title] = climb(toyc, ladder, runs)
        for label, speed in get_speeds(times).items():
            print(f"  {label:<17}{times[label]:>7,.0f} ms{speed:>7.1f}x")
    chart = Path(toyc).parent.parent / "ladder.svg"
    caption = f"Best of {runs}, on {describe_processor()}"
    chart.write_text(draw_ladders(results, caption), encoding="utf-8")
    print(f"\nThe chart is in {chart}")
