"""%check-case [--in DIR] FILE COMMAND...: checks a case's marks against one command."""

import argparse
from pathlib import Path

from case import Case, exit_with


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--in", dest="directory", type=Path, help="default: an empty directory")
    parser.add_argument("file", type=Path)
    parser.add_argument("command", nargs=argparse.REMAINDER)
    arguments = parser.parse_args()
    exit_with(Case(arguments.file).check(arguments.command, arguments.directory))


if __name__ == "__main__":
    main()
