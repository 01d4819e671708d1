"""Writes one C++ file that holds many exercises, and runs the one that the program is named for.

Most of the time to build an exercise goes to its headers and to linking LLVM. Joined, the exercises
pay for those once. Usage: join.py OUTPUT NAME=SOURCE...
"""

import re
import sys
from pathlib import Path

INCLUDE = re.compile(r"^#include .*", re.MULTILINE)
MAIN = """
int main(int argc, char **argv) {{
  std::map<std::string, int (*)(int, char **)> mains = {{{rows}}};
  return mains.at(std::filesystem::path(argv[0]).filename())(argc, argv);
}}
"""


def join(sources: dict[str, Path]) -> str:
    # Every header comes first, so that inside a namespace its guard leaves it out.
    lines = ["#include <filesystem>", "#include <map>"]
    rows = []
    for source in sources.values():
        lines += INCLUDE.findall(source.read_text(encoding="utf-8"))
    for name, source in sources.items():
        namespace = name.replace("-", "_")
        lines += [f"namespace {namespace} {{", f'#include "{source}"', "}"]
        rows.append(f'{{"{name}", {namespace}::main}}')
    return "\n".join(lines) + MAIN.format(rows=", ".join(rows))


if __name__ == "__main__":
    pairs = (argument.split("=", 1) for argument in sys.argv[2:])
    Path(sys.argv[1]).write_text(join({name: Path(file) for name, file in pairs}), encoding="utf-8")
