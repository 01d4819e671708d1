"""Configures lit: where the tools are, what a RUN line may say, and what a test may require.

Run one test with `lit -v test/lit/cases/core/math.toy`; `-Dbuild=DIR` picks another build.
"""

import importlib.util
import os
import shlex
import shutil
import sys
from pathlib import Path
from typing import Any

import lit.formats

# lit defines these two before it runs this file.
config: Any = globals()["config"]
lit_config: Any = globals()["lit_config"]

here = Path(__file__).resolve().parent
root = here.parent.parent
build = Path(lit_config.params.get("build", root / "build")).resolve()
cuda = Path(os.environ.get("CUDA_PATH", "/usr/local/cuda"))

config.name = "Toy"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".toy", ".mlir", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(here)
config.test_exec_root = str(build / "test" / "lit")

# lit lives among LLVM's tools. Directories given with --path are in the environment already.
tools = [build / "bin", Path(sys.argv[0]).resolve().parent]
path = os.pathsep.join(map(str, [*tools, config.environment["PATH"], cuda / "bin"]))
config.environment["PATH"] = path
config.environment["CUDA_PATH"] = str(cuda)
# A sanitizer's usual exit status is 1, which a test would take for an error that it expects.
asan_options = ["abort_on_error=1", "allocator_may_return_null=1", os.getenv("ASAN_OPTIONS", "")]
config.environment["ASAN_OPTIONS"] = ":".join(asan_options)
config.environment["UBSAN_OPTIONS"] = "abort_on_error=1:print_stacktrace=1"

python = shlex.quote(sys.executable)
for script in ["check-case", "check-engines", "check-layout", "check-loops", "check-messages"]:
    file = here / "support" / f"{script.replace('-', '_')}.py"
    config.substitutions.append((f"%{script}", f"{python} {shlex.quote(str(file))}"))
config.substitutions += [
    ("%python", python),
    ("%root", shlex.quote(str(root))),
    ("%build", shlex.quote(str(build))),
]

# These two run a file of tests that use support/browser.py.
support = shlex.quote(str(here / "support"))
for name, programs in {"chromium": ["chromedriver"], "firefox": ["firefox-esr", "firefox"]}.items():
    command = f"env TOY_BROWSER={name} PYTHONPATH={support} {python} -B"
    config.substitutions.append((f"%in-{name}", command))
    is_installed = any(shutil.which(program, path=path) for program in programs)
    if is_installed or os.environ.get("TOY_REQUIRE_ALL") == "1":
        config.available_features.add(name)

features = {
    **{tool: shutil.which(tool, path=path) for tool in ["mlir-opt", "ptxas", "gdb"]},
    "numpy": importlib.util.find_spec("numpy"),
    "cuda.h": (cuda / "include/cuda.h").exists(),
    "libdevice": (cuda / "nvvm/libdevice/libdevice.10.bc").exists(),
    "namespaces": os.system("unshare --mount --pid --fork true 2>/dev/null") == 0,
    "two-cores": len(os.sched_getaffinity(0)) > 1,
    "sanitizers": lit_config.params.get("sanitize"),
}
config.available_features.update(name for name, found in features.items() if found)
