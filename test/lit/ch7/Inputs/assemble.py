"""Gives the PTX of each program that compiles to ptxas, with all of its work offloaded."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path


def count_assembled_kernels(program: Path, arch: str) -> int:
    with tempfile.NamedTemporaryFile(suffix=".ptx") as file:
        ptx = Path(file.name)
        options = ["-emit=ptx", "-opt", "--offload-above=0", f"--gpu-arch={arch}"]
        status = subprocess.run(["toyc", program, *options], stdout=file, check=False).returncode
        if status == 1 and "# error:" in program.read_text():
            return 0
        if status != 0:
            sys.exit(f"{program} gives no PTX")
        subprocess.run(["ptxas", f"-arch={arch}", ptx, "-o", os.devnull], check=True)
        return ptx.read_text().count(".entry")


for architecture in ("sm_75", "sm_90"):
    kernels = sum(count_assembled_kernels(Path(name), architecture) for name in sys.argv[1:])
    print(f"{kernels} kernels for {architecture}")
    if kernels == 0:
        sys.exit("there was nothing to assemble")
