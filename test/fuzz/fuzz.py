#!/usr/bin/env python3
"""Runs generated programs on every engine, and fails unless each has one answer."""

import argparse
import difflib
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from generate import generate
from pipelines import generate_pipeline
from sizes import generate_sizes
from smooth import generate_smooth

# The first of each list is the judge: it changes the program least. From chapter 5 on, a run
# fails if it ends with a buffer that the program has not freed.
ENGINES = [
    "toyc-ch3",
    "toyc-ch4 --verify-each -opt",
    "toyc-ch5 --verify-each",
    "toyc-ch5 --verify-each -opt",
    "toyc-ch6 --verify-each -emit=jit --threads=2",
    "toyc-ch6 --verify-each -emit=jit -opt --threads=1",
    "toyc-ch6 --verify-each -emit=jit -opt --threads=2",
    "toyc-ch7 --verify-each --target=gpu-sim --offload-above=0",
    "toyc-ch7 --verify-each --target=gpu-sim --offload-above=5",
]
KERNEL_ENGINES = [
    "toyc-ch7 --verify-each -emit=interp",
    "toyc-ch7 --verify-each -emit=interp -opt",
    "toyc-ch7 --verify-each -emit=jit --threads=2",
    "toyc-ch7 --verify-each -emit=jit -opt --threads=1",
    "toyc-ch7 --verify-each -emit=jit -opt --threads=2",
    "toyc-ch7 --verify-each --target=gpu-sim",
    "toyc-ch7 --verify-each --target=gpu-sim --offload-above=0",
]
# These programs are slow to compile, and too small for threads.
GRADIENT_ENGINES = [
    "toyc-ch4 --verify-each",
    "toyc-ch5 --verify-each -opt",
    "toyc-ch6 -emit=jit -opt",
    "toyc-ch7 -emit=jit --target=gpu-sim --offload-above=0",
]
# These draw each nest's schedule at random.
DICE_ENGINES = [
    "toyc-dice --verify-each -opt -emit=interp",
    "toyc-dice --verify-each -opt -emit=jit --threads=2",
    "toyc-dice --verify-each --target=gpu-sim --offload-above=0",
]
# The simulator reverses the order of the threads at each block, so one block more reverses all.
ONE_BLOCK = "def main() { if max(random(1, 2)) > 1 { print(0); }"
HANG_SECONDS = 300
GENERATORS = {
    "generate": generate,
    "pipelines": generate_pipeline,
    "sizes": generate_sizes,
    "smooth": generate_smooth,
}


def run(binaries: Path, engine: str, source: str) -> list[str]:
    """All that can be seen of a run, as lines."""
    name, *options = engine.split()
    try:
        # In an empty folder, so that no engine can load a file that another has saved.
        with tempfile.TemporaryDirectory() as scratch:
            done = subprocess.run(
                [binaries.resolve() / name, *options],
                input=source,
                cwd=scratch,
                capture_output=True,
                text=True,
                timeout=HANG_SECONDS,
                check=False,
            )
    except subprocess.TimeoutExpired:
        return ["it did not end"]
    # A sanitizer build says this when the simulator first starts a fiber. It reports no fault.
    notice = "ASan doesn't fully support makecontext"
    errors = [line for line in done.stderr.splitlines() if notice not in line]
    return [*done.stdout.splitlines(), *errors, f"status {done.returncode}"]


def is_planned_error(lines: list[str]) -> bool:
    """The generators plan a bad index into this literal, and errors on lines that say so."""
    is_reported = re.search(r"error: (index .*\n.*\[1, 2\]\[|.*\n.*# planned)", "\n".join(lines))
    return bool(is_reported) and lines[-1] == "status 1"


def find_fault(binaries: Path, source: str, dice: int | None) -> str | None:
    judge, *others = KERNEL_ENGINES if "kernel def" in source else ENGINES
    if "grad(" in source:
        judge, *others = GRADIENT_ENGINES
    if "# planned" in source:
        judge = "toyc-ch4"  # An earlier chapter cannot tell a `?`, and words its errors without.
    runs = [(engine, source) for engine in others]
    if dice is not None:
        runs = [(f"{engine} --seed={dice}", source) for engine in DICE_ENGINES]
        runs.append((runs[-1][0], source.replace("def main() {", ONE_BLOCK)))
    expected = run(binaries, judge, source)
    if expected[-1] != "status 0" and not is_planned_error(expected):
        return "\n".join([f"{judge} refused it:", *expected[-6:]])
    if wrong := [line for line in expected if "WRONG" in line]:
        return "\n".join([f"on {judge}:", *wrong])
    for engine, text in runs:
        actual = run(binaries, engine, text)
        if actual != expected:
            difference = difflib.unified_diff(expected, actual, judge, engine, n=0, lineterm="")
            return "\n".join(list(difference)[:12])
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binaries", type=Path, help="the folder that holds toyc-chN")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=100, help="how many programs to try")
    parser.add_argument("--schedules", action="store_true", help="try random legal schedules")
    parser.add_argument("--generator", choices=GENERATORS, help="take all programs from this one")
    options = parser.parse_args()
    scripts = ["generate", "sizes", "smooth"] + ["pipelines"] * 2 * options.schedules

    faults = 0
    for seed in range(options.first, options.first + options.count):
        script = options.generator or scripts[seed % len(scripts)]
        source = GENERATORS[script](seed)
        if fault := find_fault(options.binaries, source, seed if options.schedules else None):
            faults += 1
            print(f"seed {seed} (`{script}.py {seed}` prints it):\n{fault}", flush=True)
    print(f"{options.count} programs, {faults} with a fault")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
