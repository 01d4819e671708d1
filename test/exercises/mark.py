"""Builds the compiler of an exercise in docs/exercises, and marks it by the exercise's checks."""

import argparse
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import textwrap
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

EXERCISES = Path(__file__).resolve().parents[2] / "docs" / "exercises"
SECONDS_FOR_A_CHECK = 60
LINES_SHOWN = 40

Result = subprocess.CompletedProcess[str]


@dataclass
class Check:
    """One [[check]] of a checks.toml."""

    name: str
    hint: str
    program: str = ""  # Saved as `file`, beside copies of the exercise's own programs.
    file: str = "program.toy"
    command: str = "toyc program.toy"  # For bash. Here `toyc` is the compiler being marked.
    status: int = 0
    prints: str | None = None  # All of standard output.
    says: list[str] = field(default_factory=list)  # Pieces of standard error.

    def run(self, compiler: Path, exercise: Path) -> Result:
        with tempfile.TemporaryDirectory() as scratch:
            for program in exercise.glob("*.toy"):
                shutil.copy(program, scratch)
            Path(scratch, self.file).write_text(self.program, encoding="utf-8")
            Path(scratch, "toyc").symlink_to(compiler)
            shell = ["bash", "-o", "pipefail", "-c", self.command]
            return subprocess.run(
                ["timeout", str(SECONDS_FOR_A_CHECK), *shell],
                cwd=scratch,
                env={**os.environ, "PATH": scratch + os.pathsep + os.environ["PATH"]},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                check=False,
            )

    def find_faults(self, result: Result) -> Iterator[str]:
        if result.returncode != self.status:
            yield f"It should exit with status {self.status}, but {describe_end(result)}."
        if self.prints is not None and result.stdout != self.prints:
            yield quote("It should print", self.prints)
            yield quote("It printed", result.stdout)
        if missing := [piece for piece in self.says if piece not in result.stderr]:
            yield quote("Standard error should contain", "\n".join(missing))


class Exercise:
    def __init__(self, name: str) -> None:
        self.name = name
        self.source = EXERCISES / name / "Exercise.cpp"
        table = tomllib.loads((EXERCISES / name / "checks.toml").read_text(encoding="utf-8"))
        self.chapter: int = table["chapter"]
        self.task: str = table["task"]
        self.first_failure: str = table["handed_out_fails"]
        self.checks = [Check(**entry) for entry in table["check"]]

    def find_failure(self, compiler: Path) -> Check | None:
        """Runs the checks in order, and explains the first that fails."""
        for check in self.checks:
            result = check.run(compiler, self.source.parent)
            faults = list(check.find_faults(result))
            print("  no " if faults else "  ok ", check.name)
            if not faults:
                continue
            if result.stderr:
                faults.append(quote("On standard error it said", result.stderr))
            command = check.command.strip().replace("toyc ", f"{compiler.name} ")
            parts = [quote(check.file, check.program)] if check.program else []
            parts += [quote("The command", command), *faults]
            print("", *parts, "", textwrap.fill("Hint: " + check.hint, 100), "", sep="\n")
            return check
        return None


def quote(title: str, text: str) -> str:
    lines = text.splitlines() or ["(nothing)"]
    if len(lines) > LINES_SHOWN:
        lines[LINES_SHOWN:] = ["..."]
    return "\n    ".join([title + ":", *lines])


def describe_end(result: Result) -> str:
    status = result.returncode
    if status == 124:
        return f"it was stopped after {SECONDS_FOR_A_CHECK} seconds"
    # A signal shows as a negative status, or, through a pipeline, as one above 128.
    number = -status if status < 0 else status - 128
    if number in signal.valid_signals():
        return f"it crashed ({signal.strsignal(number)})"
    return f"its status was {status}"


def build(folder: Path, *targets: str) -> bool:
    """The C++ compiler's messages go straight to the user."""
    return subprocess.run(["ninja", "-C", folder, *targets], check=False).returncode == 0


def mark(exercise: Exercise, folder: Path) -> bool:
    compiler = folder / "bin" / f"toyc-{exercise.name}"
    source = os.path.relpath(exercise.source)
    if not build(folder, compiler.name):
        print(f"\nFAIL: {source} does not build. Start with the first error above.")
        return False
    if exercise.find_failure(compiler):
        print(f"FAIL: edit {source}, and try again.")
        print(f"To run your compiler yourself: {os.path.relpath(compiler)}")
        return False
    print(f"PASS: {exercise.name}. Your compiler is {os.path.relpath(compiler)}.")
    return True


def self_test(exercise: Exercise, folder: Path) -> bool:
    attempt = folder / "bin" / f"toyc-{exercise.name}"
    solution = attempt.with_name(f"{attempt.name}-solution")
    print("This test is of the exercise as handed out. It fails once you have worked on it.")
    if not build(folder, attempt.name, solution.name):
        return False
    print(f"As handed out, it must first fail this check: {exercise.first_failure}")
    failure = exercise.find_failure(attempt)
    if not failure or failure.name != exercise.first_failure:
        return False
    print("With its solution, it must pass:")
    return exercise.find_failure(solution) is None


def list_exercises(names: list[str]) -> None:
    print("chapter  name                task")
    for exercise in sorted(map(Exercise, names), key=lambda exercise: exercise.chapter):
        print(f"{exercise.chapter:<9}{exercise.name:<20}{exercise.task}")
    print("\nEdit docs/exercises/NAME/Exercise.cpp, then run: ./toy exercise NAME")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("name", nargs="?", help="without one, list the exercises")
    parser.add_argument(
        "--self-test",
        action="store_true",
        help="show that it fails as handed out, and passes with its solution",
    )
    arguments = parser.parse_args()
    names = sorted(path.parent.name for path in EXERCISES.glob("*/checks.toml"))
    if arguments.name in names:
        action = self_test if arguments.self_test else mark
        return 0 if action(Exercise(arguments.name), arguments.build.resolve()) else 1
    if arguments.name is not None:
        print(f"toy: there is no exercise '{arguments.name}'", file=sys.stderr)
    list_exercises(names)
    return 0 if arguments.name is None else 2


if __name__ == "__main__":
    sys.exit(main())
