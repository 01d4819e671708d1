"""Gives toyc the IR of each `IR => MESSAGE` line of a file, and checks for that error."""

import re
import subprocess
import sys
from pathlib import Path

cases = re.findall(r"^  (.*?) +=> (.*)$", Path(sys.argv[1]).read_text("utf-8"), re.MULTILINE)
assert cases
for text, message in cases:
    if not text.startswith(("module", "func.func", "toy.func")):
        text = f"toy.func @f(%a: T, %s: S) {{ {text}\n toy.return }}"
        text += 'toy.func private @k() attributes {target = "kernel"} { toy.return }'
    text = re.sub(r"\bT\b", "tensor<*xf64>", re.sub(r"\bS\b", "!toy.struct<T>", text))
    command = ["toyc", "-x", "mlir", "-emit=mlir"]
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    is_reported = re.match(rf"<stdin>:\d+:\d+: error: .*{re.escape(message)}", done.stderr)
    assert done.returncode == 1 and is_reported, f"{text}\n{done.stderr}"
