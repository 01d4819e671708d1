"""Runs the cases on a GPU, then times workloads there beside CuPy or PyTorch.

It needs a toyc binary, the CUDA driver, libdevice and this `test` folder; no build tools.
"""

import argparse
import os
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from gpu_speed import time_workloads

TESTS = Path(__file__).resolve().parent.parent
EVERYTHING = "--offload-above=0"
# Where these programs' output is not marked, the CPU's is the right one.
UNMARKED = ["schedules", "scatter", "tape", "run-time-sizes"]

Check = Callable[[], bool]


def passes_case(case: Path, command: list[str]) -> bool:
    checker = [sys.executable, str(TESTS / "lit/support/check_case.py"), str(case)]
    return subprocess.call([*checker, *command, *["--repl"] * (case.parent.name == "repl")]) == 0


def agrees_with_cpu(program: Path, command: list[str]) -> bool:
    on_cpu = subprocess.check_output([command[0], program])
    is_same = subprocess.run([*command, program], stdout=subprocess.PIPE).stdout == on_cpu
    if not is_same:
        print(f"{program} gives other output than on the CPU")
    return is_same


def list_checks(toyc: list[str]) -> list[Check]:
    """Each case runs twice: as a user would run it, and with everything offloaded."""
    cases = [*sorted(TESTS.glob("lit/cases/*/*.toy")), TESTS / "lit/ch7/kernels.toy"]
    commands = [toyc, [*toyc, EVERYTHING]]
    return [
        *(partial(passes_case, case, command) for case in cases for command in commands),
        *(partial(agrees_with_cpu, TESTS / f"lit/ch7/{x}.toy", commands[1]) for x in UNMARKED),
    ]


def check_cases(toyc: list[str]) -> bool:
    with ThreadPoolExecutor(os.cpu_count()) as pool:  # Most of a run is the driver starting up.
        runs = [pool.submit(check) for check in list_checks(toyc)]
    passed = [run.result() for run in runs]
    print(f"cases: {sum(passed)} passed, {passed.count(False)} failed", flush=True)
    return all(passed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("toyc", type=Path)
    parser.add_argument("--simulate", action="store_true", help="only the cases, with no GPU")
    arguments = parser.parse_args()
    toyc = [str(arguments.toyc.resolve()), f"--target={'gpu-sim' if arguments.simulate else 'gpu'}"]
    # With no driver or no device, one clear message is better than one for each case.
    if subprocess.run([*toyc, "-"], input="def main() { }", text=True, check=False).returncode:
        sys.exit(1)
    if not check_cases(toyc):
        sys.exit(1)
    if not arguments.simulate:
        time_workloads(toyc)


if __name__ == "__main__":
    main()
