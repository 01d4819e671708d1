"""Runs the cases on a GPU, then times workloads there beside CuPy or PyTorch.

It needs a toyc binary, the CUDA driver, libdevice and this `test` folder; no build tools.
"""

import argparse
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from gpu_speed import time_workloads

TESTS = Path(__file__).resolve().parent.parent


def check_cases(toyc: list[str]) -> bool:
    """Each case runs twice: as a user would run it, and with everything offloaded."""
    groups = ["core", "structs", "owned", "targets"]
    cases = [case for group in groups for case in sorted(TESTS.glob(f"lit/cases/{group}/*.toy"))]
    checker = [sys.executable, str(TESTS / "lit/support/check_case.py")]
    thresholds: list[list[str]] = [[], ["--offload-above=0"]]
    commands = [
        [*checker, str(case), *toyc, *options]
        for case in [*cases, TESTS / "lit/ch7/kernels.toy"]
        for options in thresholds
    ]
    with ThreadPoolExecutor(8) as pool:  # Most of a run is the driver starting up.
        passed = [status == 0 for status in pool.map(subprocess.call, commands)]
    for program in [str(TESTS / f"lit/ch7/{name}.toy") for name in ["schedules", "scatter"]]:
        on_cpu = subprocess.check_output([toyc[0], program])
        passed.append(subprocess.check_output([*toyc, "--offload-above=0", program]) == on_cpu)
    print(f"cases: {sum(passed)} passed, {passed.count(False)} failed")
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
