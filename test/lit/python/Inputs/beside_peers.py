"""beside_peers.py NAME...: imports and uses these in turn, and then each of them again."""

import importlib
import sys
from typing import Any

import numpy as np

x = np.arange(300_000, dtype=np.float32) % 7


def double(name: str) -> Any:
    module = importlib.import_module(name)
    if name == "toyc":
        program = module.compile("def twice(x, i) { return x * 2 + x[i]; }")
        try:
            program.twice(x, -1e6)
        except module.RunError:  # Exceptions still find their way through compiled code.
            return program.twice(x, 0)
        sys.exit("a wrong index went unnoticed")
    if name == "torch":
        return module.from_numpy(x) * 2
    return module.jit(lambda x: x * 2)(x)


for name in sys.argv[1:] * 2:
    np.testing.assert_array_equal(np.asarray(double(name)), x + x, err_msg=name)
